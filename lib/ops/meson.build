lib_sources += files(
  'job.c',
  'operation.c',
  'run.c',
  'setting.c',
  'table.c',
)

# The operations.
lib_sources += files(
  'morphology.c',
  'stats.c',
)
