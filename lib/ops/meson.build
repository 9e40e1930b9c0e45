lib_sources += files(
  'job.c',
  'operation.c',
  'run.c',
  'setting.c',
  'solving.c',
  'table.c',
)

# The operations.
lib_sources += files(
  'denoise.c',
  'heat.c',
  'iris.c',
  'kurtosis.c',
  'morphology.c',
  'solve.c',
  'stats.c',
)
