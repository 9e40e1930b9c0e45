subdir('bench')

cmocka = dependency('cmocka', required: get_option('tests'))
if not cmocka.found()
  subdir_done()
endif

# Suites may include the library's private headers, and each other's helpers.
test_dep = declare_dependency(
  dependencies: [gpuimg_dep, cmocka],
  include_directories: [private_include, include_directories('.')],
)

subdir('io')
subdir('unit')
subdir('cli')
subdir('octave')
subdir('fuzz')
subdir('faults')
