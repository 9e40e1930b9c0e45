lib_sources += files(
  'cg.c',
  'channel.c',
  'choose.c',
  'evolve.c',
  'multigrid.c',
  'plane.c',
  'plate.c',
  'relax.c',
  'solver.c',
  'spectrum.c',
  'stencil.c',
  'system.c',
)
