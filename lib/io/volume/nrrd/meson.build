lib_sources += files('axes.c', 'header.c', 'nrrd.c')
