# Each of these is a program; the other .cl files are included by them.
programs = [
  'diffuse/colour.cl',
  'diffuse/noise.cl',
  'diffuse/tensor.cl',
  'morph/box.cl',
  'morph/boxes.cl',
  'morph/points.cl',
  'morph/strips.cl',
  'ops/morphology.cl',
  'parallel/compact.cl',
  'parallel/histogram.cl',
  'parallel/reduce.cl',
  'parallel/scan.cl',
  'render/colormap.cl',
  'solve/burst.cl',
  'solve/channel.cl',
  'solve/galerkin.cl',
  'solve/sweep.cl',
  'solve/transfer.cl',
  'solve/vectors.cl',
]

included = files(
  'device/prelude.cl',
  'morph/column.cl',
  'morph/step.cl',
  'morph/tile.cl',
  'parallel/group.cl',
  'parallel/samples.cl',
  'solve/conduction.cl',
  'solve/plane.cl',
  'solve/window.cl',
)

subdir('expr')

embed = find_program('embed.sh')
kernel_sources = []
foreach program : programs
  kernel_sources += custom_target(
    input: program,
    output: program.underscorify() + '.c',
    command: [embed, meson.current_source_dir(), program],
    depend_files: included,
    capture: true,
  )
endforeach
