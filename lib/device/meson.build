opencl = dependency('OpenCL')
lib_dependencies += opencl

lib_sources += files(
  'array.c',
  'cache.c',
  'capacity.c',
  'choose.c',
  'device.c',
  'discover.c',
  'evict.c',
  'launch.c',
  'opencl.c',
  'pinned.c',
  'pocl.c',
  'pool.c',
  'program.c',
  'work.c',
)
