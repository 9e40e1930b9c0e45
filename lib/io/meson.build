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
  'description.c',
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
  'png.c',
  'png_decode.c',
  'png_encode.c',
  'png_filter.c',
  'png_pack.c',
  'png_recipe.c',
  'pnm.c',
  'raster.c',
  'reader.c',
  'samples.c',
  'source.c',
  'stb.c',
  'text.c',
  'volume/calibration.c',
  'volume/cube.c',
  'volume/folder.c',
  'volume/lattice.c',
  'volume/nrrd.c',
  'volume/nrrd_axes.c',
  'volume/nrrd_header.c',
  'volume/scan.c',
  'volume/stack.c',
  'volume/volume.c',
  'writer.c',
)

libtiff = dependency('libtiff-4', required: get_option('tiff'))
lib_arguments += '-DGI_HAVE_TIFF=@0@'.format(libtiff.found().to_int())
if libtiff.found()
  has_options = cc.has_function('TIFFOpenOptionsAlloc', dependencies: libtiff)
  lib_arguments += '-DGI_HAVE_TIFF_OPTIONS=@0@'.format(has_options.to_int())
  lib_dependencies += libtiff
  lib_sources += files('tiff_file.c', 'tiff_read.c', 'tiff_tags.c', 'tiff_write.c')
endif
