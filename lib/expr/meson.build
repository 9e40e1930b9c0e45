lib_sources += files(
  '../ops/formula.c',
  'fold.c',
  'functions.c',
  'generate.c',
  'launch.c',
  'names.c',
  'parse.c',
  'summary.c',
  'text.c',
  'token.c',
  'tree.c',
)
