lib_sources += files(
  'abi.c',
  'bands.c',
  'job.c',
  'operation.c',
  'run.c',
  'setting.c',
  'tiles.c',
)
