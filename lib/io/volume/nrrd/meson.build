lib_sources += files('axes.c', 'geometry.c', 'header.c', 'nrrd.c', 'write.c')
