/* Chooses which images of a file are the slices of a data set, and their order. */
#ifndef GI_IO_VOLUME_SLICES_H
#define GI_IO_VOLUME_SLICES_H

#include "io/codec.h"
#include "io/stack/stack.h"

typedef struct gi_slices {
    size_t *pages; /* for each page, its slice or SIZE_MAX; NULL if all are slices in turn */
    size_t page_count;
    size_t count; /* of the slices among them */
    size_t band;
} gi_slices;

/*
 * `first` is the metadata of the file's first image. Where a file is not alone, it may give a
 * single slice. An earlier choice is freed.
 */
gpuimg_status gi_slices_choose(const gpuimg_metadata *first, const gpuimg_read_params *params,
                               bool is_alone, gi_slices *slices, gpuimg_error *error);

/* Whether an image is a slice. Sets its number, unless the images are slices in turn. */
bool gi_slices_find(const gi_slices *slices, const gpuimg_metadata *metadata, size_t *number);

void gi_slices_free(gi_slices *slices);

/* Where a page belongs. `depth` is 0 for one that is no slice, such as a thumbnail. */
typedef struct gi_page_place {
    size_t volume, slice, depth;
} gi_page_place;

/* Fills in a zeroed place for each page. There are no `volumes` in a stack that has no axes. */
gpuimg_status gi_slices_place(const gi_stack *stack, const gpuimg_warning_handler *warnings,
                              gi_page_place *places, size_t *volumes, gpuimg_error *error);

/* Converts a page to the layout of a slice. */
gpuimg_status gi_slice_of(const gpuimg_reader *reader, const gpuimg_image *page,
                          const gpuimg_layout *grey, gpuimg_image *slice, gpuimg_error *error);

#endif
