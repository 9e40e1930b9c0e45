lib_sources += files(
  'diffusion.c',
  'exchange.c',
  'schedule.c',
  'tensor.c',
  'volume.c',
)
