lib_sources += files(
  'bounds.c',
  'derivatives.c',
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
