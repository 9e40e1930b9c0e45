/* Records the pages of an output, and writes their descriptions once the last is there. */
#ifndef GI_IO_TIFF_DESCRIBE_H
#define GI_IO_TIFF_DESCRIBE_H

#include "io/stack/selection.h"
#include "io/tiff/file.h"

typedef struct gi_tiff_contents {
    gi_stack_dialect dialect;
    gi_written_page *pages;
    struct gi_page_extras *extras;
    size_t count, capacity, extras_capacity;
    uint64_t pending_bytes; /* about what gi_tiff_describe adds to single pages */
} gi_tiff_contents;

/* That of the first page's source, unless the file's name asks for OME. `path` may be NULL. */
gi_stack_dialect gi_tiff_choose_dialect(const char *path, const gpuimg_metadata *first);

/* `page` needs only what is known of its samples. `no_data` may be NULL. */
gpuimg_status gi_tiff_note_page(gi_tiff_contents *contents, gi_written_page page,
                                const gpuimg_metadata *metadata, const double *no_data,
                                gpuimg_error *error);

/* Adds the descriptions, LUTs and georeferencing to a file that libtiff has closed. */
gpuimg_status gi_tiff_describe(const gi_tiff_contents *contents, gi_tiff_file *file,
                               const gpuimg_warning_handler *warnings, gpuimg_error *error);

void gi_tiff_contents_free(gi_tiff_contents *contents);

#endif
