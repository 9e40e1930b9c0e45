lib_sources += files(
  'abi.c',
  'bands.c',
  'job.c',
  'operation.c',
  'run.c',
  'sampling.c',
  'setting.c',
  'slabs.c',
  'tiles.c',
)
