lib_sources += files(
  'element.c',
  'filter.c',
  'plan.c',
)
