lib_sources += files(
  'distance.c',
  'flood.c',
  'labels.c',
  'levels.c',
  'measure.c',
  'overlay.c',
  'rank.c',
  'threshold.c',
)
