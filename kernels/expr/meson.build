programs += ['ops/calc.cl', 'ops/domaincolor.cl']

included += files(
  '../render/schemes.cl',
  'complex.cl',
  'elementary.cl',
  'erf.cl',
  'exponential.cl',
  'gamma.cl',
  'inverse.cl',
  'lambert.cl',
  'lanes.cl',
  'language.cl',
  'pixels.cl',
  'real.cl',
  'zeta.cl',
)
