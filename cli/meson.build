cli_include = include_directories('.')

# Compiled once, so that the tests can link the same code with operations of their own.
cli_code = static_library(
  'gpuimg-cli',
  files(
    'batch.c',
    'cargo.c',
    'chain.c',
    'clerk.c',
    'collisions.c',
    'commands.c',
    'completions.c',
    'console.c',
    'csv.c',
    'devices.c',
    'engine.c',
    'failure.c',
    'help.c',
    'inputs.c',
    'interrupt.c',
    'json.c',
    'ledger.c',
    'lines.c',
    'main.c',
    'names.c',
    'options.c',
    'outlet.c',
    'path.c',
    'pins.c',
    'plan.c',
    'queue.c',
    'report.c',
    'request.c',
    'route.c',
    'run.c',
    'schedule.c',
    'serve/address.c',
    'serve/client.c',
    'serve/control.c',
    'serve/guest.c',
    'serve/message.c',
    'serve/protocol.c',
    'serve/server.c',
    'serve/session.c',
    'serve/wire.c',
    'sides.c',
    'source.c',
    'step.c',
    'suggest.c',
    'support.c',
    'template.c',
    'textfile.c',
    'uses.c',
    'warnings.c',
    'work.c',
  ),
  include_directories: public_include,
)

# late_tiff.c needs the name under which libtiff is loaded, and knows the functions of 4.5 on.
late_tiff = declare_dependency()
if libtiff.found() and libtiff.version().version_compare('>=4.5') and meson.can_run_host_binaries()
  soname = cc.run(
    '''#include <dlfcn.h>
    #include <stdio.h>
    #include <string.h>
    #include <tiffio.h>
    int main(void) {
        Dl_info info;
        return !dladdr(TIFFGetVersion(), &info) || puts(basename(info.dli_fname)) < 0;
    }''',
    args: '-D_GNU_SOURCE',
    dependencies: libtiff,
    name: 'the file of libtiff',
  )
  if soname.compiled() and soname.stdout().startswith('libtiff')
    late_tiff = declare_dependency(
      sources: files('late_tiff.c'),
      compile_args: '-DTIFF_LIBRARY="@0@"'.format(soname.stdout().strip()),
      dependencies: [libtiff.partial_dependency(compile_args: true), dependency('dl')],
    )
  endif
endif

gpuimg_program = executable(
  'gpuimg',
  link_whole: cli_code,
  dependencies: [gpuimg_dep, late_tiff],
  install: true,
)

# The program writes its own completions, which a cross build cannot have it do.
completions = {
  'bash': ['gpuimg.bash', 'bash-completion/completions'],
  'zsh': ['_gpuimg', 'zsh/site-functions'],
  'fish': ['gpuimg.fish', 'fish/vendor_completions.d'],
}
completion_scripts = []
if meson.can_run_host_binaries()
  foreach shell, place : completions
    completion_scripts += custom_target(
      command: [gpuimg_program, 'help', '--completions', shell],
      output: place[0],
      capture: true,
      install: true,
      install_dir: get_option('datadir') / place[1],
    )
  endforeach
endif
