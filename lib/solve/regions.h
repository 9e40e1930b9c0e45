/*
 * Insulated regions: the connected parts of a plate that touch neither a fixed pixel nor a cold
 * border. Each leaves a steady state undetermined by a constant, and keeps its mean in the flow.
 */
#ifndef GI_SOLVE_REGIONS_H
#define GI_SOLVE_REGIONS_H

#include "solve/plane.h"

/* Heaters and coolers cancel if their sum is below this fraction of their magnitudes. */
#define GI_BALANCE 1e-4

/* Its array belongs to the work that made it. */
typedef struct gi_regions {
    size_t count;
    gpuimg_array *labels; /* GPUIMG_U32: from 1, and 0 outside the regions; NULL without regions */
} gi_regions;

/*
 * Finds the regions of a plane of conductivities, and marks as fixed the best conductor of each, so
 * that the plane's system has one solution. A pixel that does not conduct is a region by itself.
 */
gpuimg_status gi_regions_pin(gi_work *work, const gpuimg_image *conductivities, bool is_insulated,
                             gi_regions *regions);

/* Fails with GPUIMG_ERROR_NO_RESULT unless a source sums to zero in each region. */
gpuimg_status gi_regions_check_source(gi_work *work, const gi_regions *regions,
                                      gpuimg_array *source);

/* Adds to each region of `*plane`, which is replaced, what gives it the mean that it has in
 * `start`. */
gpuimg_status gi_regions_restore_means(gi_work *work, const gi_regions *regions,
                                       gpuimg_array *start, gpuimg_array **plane);

#endif
