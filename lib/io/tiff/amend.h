/*
 * Changes the directories of a finished TIFF in the host's byte order. The new ones go to the end
 * of the file.
 */
#ifndef GI_IO_TIFF_AMEND_H
#define GI_IO_TIFF_AMEND_H

#include "io/tiff/directory.h"

enum {
    GI_MAX_ADDED_FIELDS = 24,
    GI_BIGTIFF_HEADER_SIZE = 16,
};

/* Fields for a page. Each replaces any of its tag, but a description follows the page's own. */
typedef struct gi_tiff_additions {
    gi_tiff_field fields[GI_MAX_ADDED_FIELDS];
    size_t count;
    void *owned[GI_MAX_ADDED_FIELDS]; /* to be freed once the fields are written */
    size_t owned_count;
} gi_tiff_additions;

/* Adds a field whose values are borrowed. */
void gi_tiff_add(gi_tiff_additions *additions, gi_tiff_field field);

/* Adds a field and takes its values over, unless they are NULL. */
void gi_tiff_add_owned(gi_tiff_additions *additions, gi_tiff_field field);

/*
 * Moves a page's strips back to `*position`, or leaves them if that is 0, and advances it to their
 * end. This overwrites the old directories of earlier pages, so those must have had additions.
 */
gpuimg_status gi_tiff_move_strips(gi_tiff_file *file, const gi_tiff_directory *directory,
                                  uint64_t *position, gi_tiff_additions *additions,
                                  gpuimg_error *error);

typedef gpuimg_status gi_tiff_amender(void *user, size_t page, const gi_tiff_directory *directory,
                                      gi_tiff_additions *additions, gpuimg_error *error);

/* Asks `amender` for the additions to each page in turn. */
gpuimg_status gi_tiff_amend(gi_tiff_file *file, gi_tiff_amender *amender, void *user,
                            gpuimg_error *error);

/* Makes a BigTIFF of a classic TIFF in which nothing lies before GI_BIGTIFF_HEADER_SIZE. */
gpuimg_status gi_tiff_make_big(gi_tiff_file *file, gpuimg_error *error);

#endif
