lib_sources += files(
  'bounds.c',
  'fold.c',
  'functions.c',
  'generate.c',
  'launch.c',
  'names.c',
  'parse.c',
  'slopes.c',
  'summary.c',
  'text.c',
  'token.c',
  'tree.c',
)
