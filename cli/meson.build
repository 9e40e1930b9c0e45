# Compiled once, so that the tests can link the same code with operations of their own.
cli_code = static_library(
  'gpuimg-cli',
  files(
    'batch.c',
    'collisions.c',
    'commands.c',
    'console.c',
    'csv.c',
    'devices.c',
    'failure.c',
    'help.c',
    'inputs.c',
    'interrupt.c',
    'json.c',
    'main.c',
    'options.c',
    'outlet.c',
    'path.c',
    'plan.c',
    'report.c',
    'request.c',
    'route.c',
    'source.c',
    'step.c',
    'suggest.c',
    'support.c',
    'template.c',
    'textfile.c',
  ),
  include_directories: public_include,
)

gpuimg_program = executable('gpuimg', link_whole: cli_code, dependencies: gpuimg_dep, install: true)
