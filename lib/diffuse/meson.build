lib_sources += files(
  'diffusion.c',
  'noise.c',
  'picture.c',
  'tensor.c',
)
