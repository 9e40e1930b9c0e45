lib_sources += files('moments.c')
