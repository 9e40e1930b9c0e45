lib_sources += files(
  'compact.c',
  'histogram.c',
  'reduce.c',
  'samples.c',
  'scan.c',
)
