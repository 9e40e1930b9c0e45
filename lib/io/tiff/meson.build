# TIFF needs both libraries: without expat, an OME file's planes could not be told apart.
expat = dependency('expat', required: get_option('tiff'))
libtiff = dependency(expat.found() ? 'libtiff-4' : '', required: get_option('tiff'))

lib_arguments += '-DGI_HAVE_TIFF=@0@'.format(libtiff.found().to_int())
if libtiff.found()
  has_options = cc.has_function('TIFFOpenOptionsAlloc', dependencies: libtiff)
  lib_arguments += '-DGI_HAVE_TIFF_OPTIONS=@0@'.format(has_options.to_int())
  lib_dependencies += [libtiff, expat]
  lib_sources += files(
    'amend.c',
    'describe.c',
    'directory.c',
    'extra_tags.c',
    'file.c',
    'page.c',
    'read.c',
    'survey.c',
    'tags.c',
    'volume.c',
    'write.c',
  )
endif
