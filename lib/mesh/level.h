/* Statistics of a field from which an isosurface's level is chosen. Only finite values count. */
#ifndef GI_MESH_LEVEL_H
#define GI_MESH_LEVEL_H

#include "mesh/field.h"

typedef struct gi_extremes {
    double minimum, maximum; /* NaN if no value is finite */
} gi_extremes;

gpuimg_status gi_field_range(gi_work *work, const gi_field *field, gi_extremes *range);

typedef struct gi_spread {
    double mean, deviation; /* the standard deviation of the population */
} gi_spread;

gpuimg_status gi_field_spread(gi_work *work, const gi_field *field, gi_extremes range,
                              gi_spread *spread);

/* What is to be enclosed: the sum of the values' powers, either of |f| or of the positive f. */
typedef struct gi_content {
    bool has_both_signs;
    int power;       /* 1 or 2 */
    bool caps_peaks; /* so that a few points, such as nuclei, cannot outweigh the rest */
} gi_content;

/* The highest level at or above which `fraction` of the content lies; 0 if there is no content. */
gpuimg_status gi_level_enclosing(gi_work *work, const gi_field *field, gi_extremes range,
                                 gi_content content, double fraction, double *level);

/* Midway between the means of the two classes that Otsu's method finds. Outliers are left out, and
 * `range` is narrowed to the other values. */
gpuimg_status gi_otsu_level(gi_work *work, const gi_field *field, gi_extremes *range,
                            double *level);

/* How many of the grid's eight corners lie below a level, in a real field. */
gpuimg_status gi_corners_below(gi_work *work, const gi_field *field, double level, int *count);

#endif
