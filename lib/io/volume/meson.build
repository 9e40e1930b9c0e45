lib_sources += files(
  'atoms.c',
  'binary.c',
  'calibration.c',
  'cube/read.c',
  'cube/write.c',
  'folder.c',
  'formats.c',
  'hyperstack.c',
  'lattice.c',
  'mrc.c',
  'nifti.c',
  'opendx.c',
  'reading.c',
  'scan.c',
  'slices.c',
  'stack.c',
  'vasp.c',
  'volume.c',
  'write.c',
  'xsf.c',
)

subdir('nrrd')
