lib_sources += files(
  'blocks.c',
  'colour.c',
  'curve.c',
  'estimate.c',
  'floor.c',
  'history.c',
  'model.c',
  'spectrum.c',
  'totals.c',
)
