# The stand-ins are for the GNU C library's names.
if cc.get_define('__GLIBC__', prefix: '#include <stdlib.h>') == ''
  subdir_done()
endif

# Each line that begins with one of these macros names a function for the linker to wrap.
stand_ins = files('disk.c', 'memory.c', 'opencl.c')
wraps = []
foreach source : stand_ins
  foreach line : import('fs').read(source).split('\n')
    words = line.replace('(', ',').split(',')
    if words[0] in ['WRAP', 'MAKER']
      wraps += '-Wl,--wrap=' + words[2].strip()
    elif words[0] in ['FALLIBLE', 'FINAL']
      wraps += '-Wl,--wrap=' + words[1]
    endif
  endforeach
endforeach

injector = declare_dependency(
  link_whole: static_library('injector', 'inject.c', stand_ins, dependencies: [test_dep, opencl]),
  link_args: wraps,
  dependencies: [test_dep, opencl],
)

foreach name, arguments : {
  'device': [],
  'files': [meson.project_source_root() / 'tests/fuzz/corpus/*/*'],
  'operations': [],
}
  test(
    name,
    executable(f'faults_@name@', f'test_@name@.c', 'trial.c', dependencies: injector, link_with: fixtures),
    args: arguments,
    workdir: meson.project_source_root(),
    suite: 'faults',
    timeout: 1200,
  )
endforeach

faulty_program = executable(
  'gpuimg-faulty',
  'program.c',
  '../cli/named_files.c',
  link_args: ['-Wl,--wrap=_Exit', '-Wl,--wrap=gi_output_open'],
  link_whole: cli_code,
  dependencies: injector,
)

foreach kind : ['memory', 'device', 'disk']
  test(
    f'program, @kind@',
    python,
    args: ['-B', '-m', 'pytest', '-p', 'no:cacheprovider', '-k', kind + '-', files('../cli/test_faults.py')],
    env: {'GPUIMG': gpuimg_program.full_path()},
    depends: faulty_program,
    suite: 'faults',
    timeout: 1200,
  )
endforeach
