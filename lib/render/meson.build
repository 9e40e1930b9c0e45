lib_sources += files('colormap.c', 'legend.c', 'pen.c', 'schemes.c', 'view.c')
