/* Segmentation in plain C, one pixel at a time. */
#ifndef TESTS_REFERENCE_OBJECTS_H
#define TESTS_REFERENCE_OBJECTS_H

#include <stdbool.h>
#include <stddef.h>

/* The samples of an image or volume in raster order. Each function returns a new one, to be freed.
 */
typedef struct scene {
    int width, height, depth;
    double *at;
} scene;

scene scene_like(scene other);
int scene_size(scene s);
void scene_position(scene s, int index, int position[3]);
bool scene_is_border(scene s, int index);

/* Lists the indices of a pixel's neighbours, and returns how many it has. */
int scene_neighbours(scene s, int index, bool corners, int neighbours[26]);

/* Numbers the connected sets of equal samples above 0 in raster order. */
scene reference_components(scene s, bool corners);

/* To the nearest pixel whose sample is not above 0. */
scene reference_distances(scene s, const double spacing[3]);
double reference_distance(scene s, int a, int b, const double spacing[3]);

/* By dilation, repeated until nothing changes. */
scene reference_reconstruction(scene marker, scene limit, bool corners);

/* Meyer's flooding across faces. Pixels that are NaN lie outside. */
scene reference_watershed(scene relief, scene markers);

/* The sample of this rank in a box, beyond whose border the nearest sample repeats. */
scene reference_rank(scene s, const int sides[3], int rank);

/* Sauvola's level in a box of these radii, mirrored at the border. */
scene reference_sauvola(scene s, const int radii[3], double k, double half_range);

/* The weighted outline of one label of an image. */
double reference_perimeter(scene labels, double label);

#endif
