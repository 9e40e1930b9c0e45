lib_sources += files(
  'convert.c',
  'image.c',
  'memory.c',
  'metadata.c',
  'number.c',
  'record.c',
  'status.c',
)
