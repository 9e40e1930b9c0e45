lib_sources += files(
  'formula.c',
  'noise.c',
  'segmentation.c',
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
  'distance.c',
  'domaincolor.c',
  'fill.c',
  'harmonics.c',
  'heat.c',
  'iris.c',
  'isosurface.c',
  'kurtosis.c',
  'label.c',
  'measure.c',
  'median.c',
  'morphology.c',
  'project.c',
  'reconstruct.c',
  'solve.c',
  'stats.c',
  'threshold.c',
  'watershed.c',
)
