lib_sources += files(
  'calibration.c',
  'cube.c',
  'folder.c',
  'lattice.c',
  'scan.c',
  'slices.c',
  'stack.c',
  'volume.c',
)

subdir('nrrd')
