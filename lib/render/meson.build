lib_sources += files('colormap.c')
