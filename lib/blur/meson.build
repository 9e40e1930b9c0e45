lib_sources += files(
  'blur.c',
  'gaussian.c',
  'matrix.c',
)
