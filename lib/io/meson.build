isal = dependency('libisal', required: get_option('isal'))
zlib = dependency('zlib')
libpng = dependency('libpng', version: '>=1.6')

lib_dependencies += [libpng, zlib, isal, dependency('stb', include_type: 'system')]
lib_arguments += '-DGI_HAVE_TIFF=0'

lib_sources += files(
  'bmp.c',
  isal.found() ? 'deflate_isal.c' : 'deflate_zlib.c',
  'exif.c',
  'formats.c',
  'grid.c',
  'jpeg.c',
  'npy.c',
  'orient.c',
  'output.c',
  'png.c',
  'png_decode.c',
  'png_encode.c',
  'png_filter.c',
  'pnm.c',
  'raster.c',
  'reader.c',
  'samples.c',
  'source.c',
  'stb.c',
  'text.c',
  'writer.c',
)
