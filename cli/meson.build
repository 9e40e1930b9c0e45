cli_include = include_directories('.')

# Only its headers: the program loads the library when it first shows a picture.
chafa = dependency('chafa', version: '>=1.8', include_type: 'system', required: get_option('chafa'))
chafa_headers = chafa.partial_dependency(compile_args: true, includes: true)

server = files('serve/unsupported.c')
if host_machine.system() == 'linux'
  server = files(
    'serve/address.c',
    'serve/client.c',
    'serve/client_state.c',
    'serve/content.c',
    'serve/control.c',
    'serve/listener.c',
    'serve/message.c',
    'serve/protocol.c',
    'serve/server.c',
    'serve/session.c',
    'serve/wire.c',
  )
endif

# Compiled once, so that the tests can link the same code with operations of their own.
cli_code = static_library(
  'gpuimg-cli',
  server,
  files(
    'args/arguments.c',
    'args/commands.c',
    'args/completions.c',
    'args/help.c',
    'args/options.c',
    'args/parser.c',
    'args/request.c',
    'batch/backend.c',
    'batch/batch.c',
    'batch/compute_stage.c',
    'batch/output_file.c',
    'batch/queue.c',
    'batch/read_stage.c',
    'batch/report.c',
    'batch/schedule.c',
    'batch/totals.c',
    'batch/write_stage.c',
    'exec/chain.c',
    'exec/compile.c',
    'exec/compilers.c',
    'exec/devices.c',
    'exec/examples.c',
    'exec/pinned_pool.c',
    'exec/run.c',
    'exec/side_inputs.c',
    'exec/work.c',
    'main.c',
    'plan/collisions.c',
    'plan/file_names.c',
    'plan/file_uses.c',
    'plan/inputs.c',
    'plan/plan.c',
    'plan/planner.c',
    'plan/route.c',
    'plan/side_files.c',
    'plan/template.c',
    'util/console.c',
    'util/csv.c',
    'util/failure.c',
    'util/interrupt.c',
    'util/json.c',
    'util/lines.c',
    'util/path.c',
    'util/quote.c',
    'util/suggest.c',
    'util/support.c',
    'util/textfile.c',
    'util/warnings.c',
    'view/controls.c',
    'view/events.c',
    'view/frame.c',
    'view/graphics.c',
    'view/keys.c',
    'view/libchafa.c',
    'view/navigation.c',
    'view/picture.c',
    'view/screen.c',
    'view/show.c',
    'view/source.c',
    'view/terminal.c',
    'view/viewer.c',
  ),
  c_args: '-DHAVE_CHAFA=@0@'.format(chafa.found().to_int()),
  dependencies: [chafa_headers, cc.find_library('dl', required: false)],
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
