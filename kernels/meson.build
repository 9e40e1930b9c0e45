# Each of these is a program; the other .cl files are included by them.
programs = [
  'diffuse/colour.cl',
  'diffuse/noise.cl',
  'diffuse/tensor.cl',
  'iris/blobs.cl',
  'iris/lids.cl',
  'iris/pictures.cl',
  'iris/pyramid.cl',
  'iris/rings.cl',
  'iris/stages.cl',
  'iris/usable.cl',
  'iris/vote.cl',
  'moments/centred.cl',
  'moments/sliding.cl',
  'morph/box.cl',
  'morph/boxes.cl',
  'morph/points.cl',
  'morph/strips.cl',
  'ops/morphology.cl',
  'parallel/compact.cl',
  'parallel/histogram.cl',
  'parallel/label.cl',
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
  'iris/eye.cl',
  'iris/grid.cl',
  'iris/levels.cl',
  'iris/oval.cl',
  'iris/paint.cl',
  'moments/window.cl',
  'morph/column.cl',
  'morph/step.cl',
  'morph/tile.cl',
  'parallel/group.cl',
  'parallel/lanes.cl',
  'parallel/samples.cl',
  'solve/conduction.cl',
  'solve/plane.cl',
  'solve/window.cl',
)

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
