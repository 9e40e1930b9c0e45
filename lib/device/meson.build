opencl = dependency('OpenCL')
lib_dependencies += opencl

lib_sources += files(
  'array.c',
  'cache.c',
  'choose.c',
  'device.c',
  'discover.c',
  'launch.c',
  'opencl.c',
  'pinned.c',
  'pool.c',
  'program.c',
  'room.c',
  'work.c',
)
