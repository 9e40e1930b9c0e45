project(
  'gpuimg',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=3'],
)

cc = meson.get_compiler('c')

add_project_arguments(
  '-D_GNU_SOURCE',
  cc.get_supported_arguments(
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wundef',
    '-Wvla',
    '-Wno-missing-field-initializers',
    '-ffp-contract=off',
  ),
  language: 'c',
)

if host_machine.system() == 'darwin'
  add_project_arguments(
    '-D_DARWIN_C_SOURCE',
    ['-include', meson.project_source_root() / 'lib/base/darwin.h'],
    language: 'c',
  )
endif

math = cc.find_library('m', required: false)
threads = dependency('threads')

subdir('kernels')
subdir('lib')
subdir('cli')
subdir('man')
subdir('tests')
