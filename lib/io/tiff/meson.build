lib_sources += files('../description.c')

libtiff = dependency('libtiff-4', required: get_option('tiff'))
lib_arguments += '-DGI_HAVE_TIFF=@0@'.format(libtiff.found().to_int())
if libtiff.found()
  has_options = cc.has_function('TIFFOpenOptionsAlloc', dependencies: libtiff)
  lib_arguments += '-DGI_HAVE_TIFF_OPTIONS=@0@'.format(has_options.to_int())
  lib_dependencies += libtiff
  lib_sources += files('../tiff_file.c', '../tiff_read.c', '../tiff_tags.c', '../tiff_write.c')
endif
