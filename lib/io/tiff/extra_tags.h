/* Copies the tags that only another TIFF can hold: georeferencing, GDAL's items and a LUT. */
#ifndef GI_IO_TIFF_EXTRA_TAGS_H
#define GI_IO_TIFF_EXTRA_TAGS_H

#include "io/stack/selection.h"
#include "io/tiff/amend.h"

/*
 * Leaves `*carried` NULL if the page has none. A palette counts as a LUT where the page's dialect
 * has the indices read as they are.
 */
gpuimg_status gi_extra_tags_read(gi_tiff_file *file, const gi_tiff_directory *directory,
                                 gi_stack_dialect dialect, gi_shared **extra_tags,
                                 gpuimg_error *error);

/* An upper bound on what gi_extra_tags_add adds. `extra_tags` may be NULL here and below. */
size_t gi_extra_tags_size(const gi_shared *extra_tags);

/* Adds the georeferencing, and those of GDAL's items that still hold for the page. */
gpuimg_status gi_extra_tags_add(const gi_shared *extra_tags, const gi_written_page *page,
                                gi_tiff_additions *additions, gpuimg_error *error);

/* Adds `channel_lut`, or if that is NULL the LUT of the page, if its samples can have one. */
gpuimg_status gi_extra_tags_add_lut(const gi_shared *extra_tags, const uint8_t *channel_lut,
                                    const gi_written_page *page, gi_stack_dialect dialect,
                                    gi_tiff_additions *additions, gpuimg_error *error);

#endif
