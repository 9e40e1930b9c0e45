lib_sources += files(
  'compact.c',
  'convert.c',
  'grid.c',
  'histogram.c',
  'label.c',
  'partials.c',
  'reduce.c',
  'samples.c',
  'scan.c',
)
