lib_sources += files(
  'camera.c',
  'colorbar.c',
  'colormap.c',
  'colour_names.c',
  'legend.c',
  'pen.c',
  'raster.c',
  'schemes.c',
  'view.c',
)
