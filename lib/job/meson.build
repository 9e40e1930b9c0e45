lib_sources += files(
  'bands.c',
  'job.c',
  'operation.c',
  'run.c',
  'setting.c',
  'tiles.c',
)
