/* Decodes the pixels of libtiff's current page. */
#ifndef GI_IO_TIFF_PAGE_H
#define GI_IO_TIFF_PAGE_H

#include "io/stack/stack.h"
#include "io/tiff/directory.h"

typedef struct gi_tiff_page {
    gi_tiff_file *file;
    const gi_tiff_directory *directory;
    gi_stack_dialect dialect;
    bool has_named_bands; /* the description says that the samples are not colours */
    uint64_t shift;       /* from where the directory has the pixels to where they are read */
} gi_tiff_page;

/*
 * Reads the image as it is stored, with the metadata of its tags. More than 4 bands lie side by
 * side in a grey image, pixel after pixel.
 */
gpuimg_status gi_tiff_read_page(const gpuimg_reader *reader, const gi_tiff_page *source,
                                gpuimg_image *image, gpuimg_error *error);

#endif
