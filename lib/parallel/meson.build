lib_sources += files(
  'compact.c',
  'convert.c',
  'histogram.c',
  'label.c',
  'partials.c',
  'reduce.c',
  'samples.c',
  'scan.c',
)
