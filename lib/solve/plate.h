/*
 * The heat problem: builds its operator and sources from images of conductivities, fixed pixels,
 * heaters and coolers.
 */
#ifndef GI_SOLVE_PLATE_H
#define GI_SOLVE_PLATE_H

#include "solve/regions.h"
#include "solve/system.h"

/* The greatest ratios of conductivities whose steady state floats and doubles resolve. */
#define GI_FLOAT_CONTRAST 1e4
#define GI_DOUBLE_CONTRAST 1e13

/* Any picture may be NULL; the others must have the planes' size. Integers count as 0..1. */
typedef struct gi_plate_plan {
    gpuimg_layout plane;
    bool may_use_doubles; /* in place of the plane's floats, where those would not do */
    bool is_insulated;    /* at its border; otherwise that is cold */
    bool is_steady;
    const gpuimg_image *source, *sink;
    double source_scale;
    const gpuimg_image *fixed, *conductivity;
} gi_plate_plan;

/* Its arrays belong to the work that made it. */
typedef struct gi_plate {
    gi_system flow;           /* L, in u' = f - L u */
    gi_system steady;         /* the same, with one more pixel fixed in each of the regions */
    gi_regions regions;       /* found only for a steady state with barriers */
    gpuimg_array *sources[3]; /* f for each colour channel; NULL if there is none */
    double strongest;         /* the largest magnitude in f */
    bool is_balanced;         /* f sums to zero */
} gi_plate;

gpuimg_status gi_plate_make(gi_work *work, const gi_plate_plan *given, gi_plate *plate);

/* Gives the fixed pixels of `plane` their values in `original`, which is overwritten. */
gpuimg_status gi_plate_restore(gi_work *work, const gi_plate *plate, gpuimg_array *original,
                               gpuimg_array *plane);

#endif
