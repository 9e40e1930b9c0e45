lib_sources += files(
  'image.c',
  'memory.c',
  'metadata.c',
  'number.c',
  'record.c',
  'status.c',
)
