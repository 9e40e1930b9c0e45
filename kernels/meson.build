# Each of these is a program; the other .cl files are included by them.
programs = [
  'morph/strips.cl',
  'morph/tiles.cl',
  'ops/morphology.cl',
  'parallel/compact.cl',
  'parallel/histogram.cl',
  'parallel/reduce.cl',
  'parallel/scan.cl',
]

included = files(
  'device/prelude.cl',
  'morph/step.cl',
  'parallel/group.cl',
  'parallel/samples.cl',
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
