isal = dependency('libisal', required: get_option('isal'))
libdeflate = dependency('libdeflate', required: get_option('libdeflate'))
zlib = dependency('zlib')
libjpeg = dependency('libjpeg', required: get_option('libjpeg'))
libpng = dependency('libpng', version: '>=1.6')

lib_dependencies += [libpng, zlib, isal, libdeflate, libjpeg, dependency('iconv')]
lib_dependencies += dependency('stb', include_type: 'system')
lib_arguments += '-DGI_HAVE_ISAL=@0@'.format(isal.found().to_int())
lib_arguments += '-DGI_HAVE_LIBDEFLATE=@0@'.format(libdeflate.found().to_int())
lib_arguments += '-DGI_HAVE_LIBJPEG=@0@'.format(libjpeg.found().to_int())

lib_sources += files(
  'bmp/header.c',
  'bmp/read.c',
  'bmp/write.c',
  'channel.c',
  'deferred.c',
  'deflate.c',
  'encoded.c',
  'exif.c',
  'formats.c',
  'grid.c',
  'gzip.c',
  'inflate.c',
  'jpeg/frame.c',
  'jpeg/jpeg.c',
  'jpeg/metadata.c',
  'jpeg/parse.c',
  'jpeg/stb.c',
  'mesh/glb.c',
  'mesh/mesh.c',
  'mesh/obj.c',
  'mesh/ply.c',
  'mesh/stl.c',
  'npy.c',
  'numbers.c',
  'orient.c',
  'output.c',
  'png/animation.c',
  'png/chunks.c',
  'png/decode.c',
  'png/encode.c',
  'png/filter.c',
  'png/pack.c',
  'png/read.c',
  'png/recipe.c',
  'png/write.c',
  'pnm.c',
  'raster.c',
  'reader.c',
  'samples.c',
  'sink.c',
  'source.c',
  'stb.c',
  'text.c',
  'unsupported.c',
  'writer.c',
)
if libjpeg.found()
  lib_sources += files('jpeg/libjpeg.c')
endif

subdir('tiff')
subdir('stack')
subdir('volume')
