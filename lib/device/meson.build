opencl = dependency('OpenCL')
lib_dependencies += opencl

lib_sources += files(
  'array.c',
  'cache.c',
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
  'room.c',
  'work.c',
)
