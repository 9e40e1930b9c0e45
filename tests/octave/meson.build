if not octave.found()
  subdir_done()
endif

octave_program = find_program('octave-cli', 'octave', required: get_option('octave'))
if not octave_program.found()
  subdir_done()
endif

# The same binding with another table of operations, which use all that a descriptor can declare.
probe_binding = shared_module(
  'gpuimg',
  '../cli/operations.c',
  kwargs: mex_file,
  include_directories: private_include,
)

runner = files('run_tests.m')
foreach name : [
  'matrices',
  'handles',
  'pipelines',
  'objects',
  'solvers',
  'iris',
  'expressions',
  'descriptors',
  'lifetime',
  'manual',
]
  # The probe comes first on the path, and so hides the real binding.
  folders = (name == 'descriptors' ? [meson.current_build_dir()] : []) + [octave_build_dir]
  test(
    name,
    octave_program,
    args: ['--norc', '--no-history', '--path', ':'.join(folders), runner, files(name + '.tst')],
    env: {
      'GPUIMG_CACHE_DIR': meson.current_build_dir() / 'cache',
      'GPUIMG_MANUAL': meson.project_source_root() / 'man/gpuimg-octave.3',
      'OCTAVE': octave_program.full_path(),
    },
    depends: [octave_binding, probe_binding],
    suite: 'octave',
    timeout: 600,
  )
endforeach
