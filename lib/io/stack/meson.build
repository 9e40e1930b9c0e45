lib_sources += files('stack.c')

# Only a TIFF has these descriptions.
if libtiff.found()
  lib_sources += files(
    'attachments.c',
    'dialects.c',
    'imagej.c',
    'ome_read.c',
    'ome_write.c',
    'selection.c',
    'shaped.c',
    'xml.c',
  )
endif
