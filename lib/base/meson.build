lib_sources += files(
  'convert.c',
  'decimal.c',
  'image.c',
  'memory.c',
  'metadata.c',
  'number.c',
  'record.c',
  'status.c',
  'volume.c',
)
