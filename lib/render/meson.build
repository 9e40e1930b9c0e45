lib_sources += files(
  'camera.c',
  'colormap.c',
  'legend.c',
  'paint.c',
  'pen.c',
  'raster.c',
  'schemes.c',
  'view.c',
)
