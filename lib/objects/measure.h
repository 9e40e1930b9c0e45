/* The properties of labelled objects. */
#ifndef GI_OBJECTS_MEASURE_H
#define GI_OBJECTS_MEASURE_H

#include "parallel/grid.h"

/* Positions are in pixels; lengths and sizes are in the unit of the spacing. */
typedef struct gi_properties {
    int64_t label, pixels;
    double size;
    double centre[3];
    int64_t first[3], last[3]; /* its bounding box */
    double diameter;           /* of the disk or ball of its size */
    double major, minor;       /* the full axes of the ellipse or ellipsoid with its moments */
    double angle, perimeter;   /* NaN in a volume */
    double mean, deviation, minimum, maximum, sum; /* NaN without intensities */
} gi_properties;

/*
 * A grey image's samples as GPUIMG_U32: the image itself if it has that type. Floats must be whole
 * numbers, or NaN, which becomes 0. `what` begins the message otherwise.
 */
gpuimg_status gi_as_labels(gi_work *work, gpuimg_array *image, gi_dims grid, const char *what,
                           gpuimg_array **labels);

/*
 * Lists the labels other than 0 that occur, in rising order. `intensity` is grey, or NULL. Free
 * `regions`, even after a failure.
 */
gpuimg_status gi_measure_regions(gi_work *work, gpuimg_array *labels, const gpuimg_array *intensity,
                                 gi_dims grid, const double spacing[3], gi_properties **regions,
                                 size_t *count);

#endif
