fuzz_targets = [
  'bmp',
  'cube',
  'element',
  'exif',
  'expression',
  'jpeg',
  'mrc',
  'nifti',
  'npy',
  'nrrd',
  'opendx',
  'png',
  'pnm',
  'stack',
  'stencil',
  'vasp',
  'xsf',
]
if libtiff.found()
  fuzz_targets += ['imagej', 'imagej_tags', 'ome', 'tiff', 'tifffile']
endif

fuzz_code = static_library(
  'fuzz_targets',
  'expressions.c',
  'readers.c',
  'stacks.c',
  'targets.c',
  dependencies: test_dep,
)
fuzz_replay = executable('fuzz_replay', 'replay.c', link_with: fuzz_code, dependencies: test_dep)

foreach name : fuzz_targets
  # With any compiler, a target runs on its corpus and on mutations of that as an ordinary test.
  corpus = meson.current_source_dir() / 'corpus' / name
  test(name, fuzz_replay, args: [name, corpus], suite: 'fuzz', timeout: 300)

  # With clang it is also a libFuzzer program; targets.h says how to run it.
  if cc.get_id() == 'clang'
    executable(
      'fuzz_' + name,
      'libfuzzer.c',
      link_with: fuzz_code,
      dependencies: test_dep,
      link_args: '-fsanitize=fuzzer',
      build_by_default: false,
    )
  endif
endforeach
