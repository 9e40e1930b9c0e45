lib_sources += files(
  'cases.c',
  'colouring.c',
  'elements.c',
  'field.c',
  'level.c',
  'march.c',
  'mesh.c',
  'molecule.c',
  'radial.c',
  'refine.c',
  'surfaces.c',
)
