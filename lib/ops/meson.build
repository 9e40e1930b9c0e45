lib_sources += files(
  'formula.c',
  'job.c',
  'operation.c',
  'run.c',
  'setting.c',
  'showing.c',
  'solving.c',
  'table.c',
  'tiles.c',
)

# The operations.
lib_sources += files(
  'bands.c',
  'calc.c',
  'denoise.c',
  'domaincolor.c',
  'harmonics.c',
  'heat.c',
  'iris.c',
  'isosurface.c',
  'kurtosis.c',
  'morphology.c',
  'solve.c',
  'stats.c',
)
