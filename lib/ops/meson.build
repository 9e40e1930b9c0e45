lib_sources += files(
  'formula.c',
  'noise.c',
  'solving.c',
  'surface_output.c',
  'table.c',
  'tikhonov.c',
)

# The operations.
lib_sources += files(
  'blur.c',
  'calc.c',
  'denoise.c',
  'domaincolor.c',
  'harmonics.c',
  'heat.c',
  'iris.c',
  'isosurface.c',
  'kurtosis.c',
  'morphology.c',
  'solve.c',
  'stats.c',
)
