lib_sources += files(
  'formula.c',
  'job.c',
  'operation.c',
  'run.c',
  'setting.c',
  'solving.c',
  'table.c',
  'tiles.c',
)

# The operations.
lib_sources += files(
  'calc.c',
  'denoise.c',
  'domaincolor.c',
  'heat.c',
  'iris.c',
  'kurtosis.c',
  'morphology.c',
  'solve.c',
  'stats.c',
)
