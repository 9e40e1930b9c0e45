/* The image pyramid: the grey image of an eye at full size, at half of it, and so on. */
#ifndef GI_IRIS_PYRAMID_H
#define GI_IRIS_PYRAMID_H

#include "device/work.h"

enum {
    GI_MAX_LEVELS = 12,
};

typedef struct gi_region {
    size_t left, top, width, height;
} gi_region;

/* These two as in kernels/iris/levels.cl. */
typedef struct gi_level {
    int32_t start, stride, width, height;
} gi_level;

typedef struct gi_levels {
    gi_level levels[GI_MAX_LEVELS];
    int32_t count;
} gi_levels;

typedef struct gi_pyramid {
    gi_region region; /* of the image. Coordinates within a pyramid start at its corner */
    gi_levels shape;
    gpuimg_array *shape_list; /* the same, for kernels */
    gpuimg_array *values;
    bool is_inverted; /* set after planning, to negate the greys */
    int overview;     /* the level that shows the whole at about 160 by 120 */
    gpuimg_array *overview_image;
    /* Of that level: its darkest and brightest greys, and two deviations above its mean. */
    double black, peak, white;
} gi_pyramid;

/* Fills in what depends only on the region, which must lie within the image. */
gpuimg_status gi_pyramid_plan(gi_work *work, gi_region region, gi_pyramid *pyramid);

/* Fills in the values of all levels. */
gpuimg_status gi_pyramid_fill(gi_work *work, const gpuimg_array *image, gi_pyramid *pyramid);

/* Fills in the three greys, for which it waits. */
gpuimg_status gi_pyramid_measure(gi_work *work, gi_pyramid *pyramid);

/* Does both. */
gpuimg_status gi_pyramid_build(gi_work *work, const gpuimg_array *image, gi_pyramid *pyramid);

#endif
