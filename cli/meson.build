cli_include = include_directories('.')

# Compiled once, so that the tests can link the same code with operations of their own.
cli_code = static_library(
  'gpuimg-cli',
  files(
    'batch.c',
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
    'serve/content.c',
    'serve/control.c',
    'serve/guest.c',
    'serve/message.c',
    'serve/protocol.c',
    'serve/server.c',
    'serve/session.c',
    'serve/wire.c',
    'sides.c',
    'source.c',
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

gpuimg_program = executable(
  'gpuimg',
  link_whole: cli_code,
  dependencies: gpuimg_dep,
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
