# The first python3 on the path may be a private one, without the system's packages.
python = disabler()
foreach name : ['/usr/bin/python3', 'python3']
  candidate = find_program(name, required: false)
  if candidate.found() and run_command(
    candidate,
    ['-c', 'import numpy, pytest, scipy, skimage'],
    check: false,
  ).returncode() == 0
    python = candidate
    break
  endif
endforeach

if is_disabler(python)
  assert(not get_option('tests').enabled(), 'the tests need pytest, NumPy, SciPy and scikit-image')
  warning('without pytest, NumPy, SciPy and scikit-image, the command line goes untested')
  subdir_done()
endif

# The same program with another table of operations, which use all that a descriptor can declare.
probe_program = executable(
  'gpuimg-probe',
  'named_files.c',
  'operations.c',
  link_args: '-Wl,--wrap=gi_output_open',
  link_whole: cli_code,
  dependencies: gpuimg_dep,
  include_directories: private_include,
)

request_seeds = executable(
  'request_seeds',
  'request_seeds.c',
  link_with: cli_code,
  dependencies: gpuimg_dep,
  include_directories: cli_include,
)

# As in ../fuzz: a program that replays the target, and with clang one for libFuzzer.
fuzz_request = declare_dependency(
  sources: files(
    '../fuzz/expressions.c',
    '../fuzz/readers.c',
    '../fuzz/stacks.c',
    '../fuzz/targets.c',
    'fuzz_request.c',
    'operations.c',
  ),
  link_args: '-Wl,--wrap=run_target',
  link_with: cli_code,
  dependencies: test_dep,
  include_directories: cli_include,
)
request_replay = executable('request_replay', '../fuzz/replay.c', dependencies: fuzz_request)
if cc.get_id() == 'clang'
  executable(
    'fuzz_request',
    '../fuzz/libfuzzer.c',
    dependencies: fuzz_request,
    link_args: '-fsanitize=fuzzer',
    build_by_default: false,
  )
endif

released_client = executable(
  'released_client',
  '../released/client.c',
  link_with: libgpuimg.get_shared_lib(),
  include_directories: '../released',
)

empty_driver = shared_module(
  'empty-driver',
  'empty_driver.c',
  dependencies: dependency('OpenCL').partial_dependency(compile_args: true, includes: true),
)

# The further suites by which the sanitizers' runs choose or omit a file.
suites = {
  'batches': ['threads'],
  'chains': ['threads'],
  'install': ['install'],
  'pipeline': ['threads'],
  'resuming': ['threads'],
  'serve': ['threads'],
}

# Each file is a test, so that a run shows its progress. ./setup finds a new file, ninja does not.
list_names = '''
import pathlib, sys
print(*sorted(file.stem[5:] for file in pathlib.Path(sys.argv[1]).glob("test_*.py")))
'''
names = run_command(python, '-c', list_names, meson.current_source_dir(), check: true).stdout().split()

foreach name : names
  if name == 'faults' # which ../faults runs
    continue
  endif
  test(
    name,
    python,
    args: ['-B', '-m', 'pytest', '-p', 'no:cacheprovider', '-rfEs', f'test_@name@.py'],
    workdir: meson.current_source_dir(),
    env: {'GPUIMG': gpuimg_program.full_path()},
    depends: [
      gpuimg_program,
      probe_program,
      request_seeds,
      request_replay,
      released_client,
      empty_driver,
      write_mesh,
      convert_volume,
      libgpuimg.get_shared_lib(),
      completion_scripts,
    ],
    suite: ['cli'] + suites.get(name, []),
    timeout: 1800,
    priority: 10,
  )
endforeach
