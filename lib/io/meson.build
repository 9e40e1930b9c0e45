isal = dependency('libisal', required: get_option('isal'))
libdeflate = dependency('libdeflate', required: get_option('libdeflate'))
zlib = dependency('zlib')
libpng = dependency('libpng', version: '>=1.6')

lib_dependencies += [libpng, zlib, isal, libdeflate, dependency('stb', include_type: 'system')]
lib_arguments += '-DGI_HAVE_ISAL=@0@'.format(isal.found().to_int())
lib_arguments += '-DGI_HAVE_LIBDEFLATE=@0@'.format(libdeflate.found().to_int())

lib_sources += files(
  'bmp.c',
  'deflate.c',
  'deflate_thorough.c',
  'exif.c',
  'formats.c',
  'grid.c',
  'gzip.c',
  'inflate.c',
  'jpeg.c',
  'jpeg_grey.c',
  'mesh/glb.c',
  'mesh/mesh.c',
  'mesh/obj.c',
  'mesh/ply.c',
  'mesh/sink.c',
  'mesh/stl.c',
  'npy.c',
  'orient.c',
  'output.c',
  'png/decode.c',
  'png/encode.c',
  'png/filter.c',
  'png/pack.c',
  'png/png.c',
  'png/recipe.c',
  'pnm.c',
  'raster.c',
  'reader.c',
  'samples.c',
  'source.c',
  'stb.c',
  'text.c',
  'writer.c',
)

subdir('tiff')
subdir('volume')
