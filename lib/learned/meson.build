lib_sources += files(
  'cells.c',
  'convolution.c',
  'inference.c',
  'network.c',
)

lib_sources += custom_target(
  input: 'weights.bin',
  output: 'weights.c',
  command: [find_program('embed.sh'), '@INPUT@'],
  capture: true,
)
