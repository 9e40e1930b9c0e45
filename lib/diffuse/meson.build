lib_sources += files(
  'diffusion.c',
  'exchange.c',
  'overlap.c',
  'schedule.c',
  'tensor.c',
  'volume.c',
)
