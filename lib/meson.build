lib_sources = []
lib_dependencies = [math, threads]
lib_arguments = ['-DGPUIMG_VERSION="@0@"'.format(meson.project_version())]

# Each folder adds to the three lists above, and includes only the folders before it.
subdir('base')
subdir('io')
subdir('device')
subdir('parallel')
subdir('objects')
subdir('morph')
subdir('blur')
subdir('moments')
subdir('solve')
subdir('noise')
subdir('diffuse')
subdir('learned')
subdir('iris')
subdir('expr')
subdir('render')
subdir('mesh')
subdir('job')
subdir('ops')
subdir('pipeline')

public_include = include_directories('include')
private_include = include_directories('.')

libgpuimg = both_libraries(
  'gpuimg',
  lib_sources,
  kernel_sources,
  c_args: lib_arguments,
  dependencies: lib_dependencies,
  include_directories: [public_include, private_include],
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  install: true,
)

# The program links statically, so that it is one file and starts sooner.
gpuimg_dep = declare_dependency(
  link_with: libgpuimg.get_static_lib(),
  include_directories: public_include,
  dependencies: [math, threads],
)

subdir('octave')

install_subdir('include/gpuimg', install_dir: get_option('includedir'))
import('pkgconfig').generate(libgpuimg, description: 'Image processing on OpenCL devices')
