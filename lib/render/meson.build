lib_sources += files(
  'box_axes.c',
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
