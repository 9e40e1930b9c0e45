/* Tags of a page that only another TIFF can hold: georeferencing, GDAL's items and a LUT. */
#ifndef GI_IO_TIFF_CARRIED_H
#define GI_IO_TIFF_CARRIED_H

#include "io/stack/selection.h"
#include "io/tiff/amend.h"

/*
 * Leaves `*carried` NULL if the page has none. A palette counts as a LUT where the page's dialect
 * has the indices read as they are.
 */
gpuimg_status gi_carried_read(gi_tiff_file *file, const gi_tiff_directory *directory,
                              gi_stack_dialect dialect, gi_shared **carried, gpuimg_error *error);

/* An upper bound on what gi_carried_add adds. `carried` may be NULL here and below. */
size_t gi_carried_size(const gi_shared *carried);

/* Adds the georeferencing, and those of GDAL's items that still hold for the page. */
gpuimg_status gi_carried_add(const gi_shared *carried, const gi_written_page *page,
                             gi_tiff_additions *additions, gpuimg_error *error);

/* Adds `channel_lut`, or if that is NULL the LUT of the page, if its samples can have one. */
gpuimg_status gi_carried_add_lut(const gi_shared *carried, const uint8_t *channel_lut,
                                 const gi_written_page *page, gi_stack_dialect dialect,
                                 gi_tiff_additions *additions, gpuimg_error *error);

#endif
