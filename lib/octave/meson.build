# Octave 10 changed how a MEX file is linked.
octave = dependency(
  'octinterp',
  version: ['>=7', '<10'],
  required: get_option('octave'),
  include_type: 'system',
)
if not octave.found()
  subdir_done()
endif

# Compiled once, so that the tests can link the same code with operations of their own.
octave_code = static_library(
  'gpuimg-octave',
  files(
    'device.c',
    'gateway.c',
    'handle.c',
    'help.c',
    'key.c',
    'matrix.c',
    'pipeline.c',
    'request.c',
    'results.c',
    'run.c',
    'structs.c',
    'support.c',
    'transpose.c',
  ),
  c_args: '-fexceptions', # Octave's errors unwind through this code: see SCOPED
  dependencies: octave.partial_dependency(compile_args: true, includes: true),
  include_directories: public_include,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

mex_file = {
  'name_prefix': '',
  'name_suffix': 'mex',
  'link_whole': octave_code,
  # Unloading the file would unload the OpenCL driver under its own threads.
  'link_args': cc.get_supported_link_arguments('-Wl,-z,nodelete'),
  'dependencies': gpuimg_dep,
}

octave_dir = get_option('octave_dir')
if octave_dir == ''
  octave_dir = get_option('libdir') / 'gpuimg/octave'
  meson.add_install_script(
    'echo',
    'To use gpuimg in Octave, add this to ~/.octaverc: addpath("@0@")'.format(
      get_option('prefix') / octave_dir,
    ),
  )
endif

octave_binding = [shared_module('gpuimg', kwargs: mex_file, install: true, install_dir: octave_dir)]
foreach script : ['gpuimg.m', 'gpuimg_array.m']
  octave_binding += import('fs').copyfile(script, install: true, install_dir: octave_dir)
endforeach
octave_build_dir = meson.current_build_dir()
