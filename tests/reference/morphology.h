/* Morphology straight from its definition. An element is a grey image whose nonzero pixels belong.
 */
#ifndef TESTS_REFERENCE_MORPHOLOGY_H
#define TESTS_REFERENCE_MORPHOLOGY_H

#include <gpuimg/gpuimg.h>

gpuimg_image reference_element(const char *shape, double radius);
gpuimg_image reference_rectangle(size_t width, size_t height);

/* `operation` is the name of any of the seven. */
gpuimg_image reference_morphology(const char *operation, const gpuimg_image *image,
                                  const gpuimg_image *element);

/* Slices that share the height of an image. */
typedef struct reference_volume {
    gpuimg_image image;
    size_t depth;
} reference_volume;

/* A shape in 3-D, among voxels whose sides along x, y and z are whole numbers in the radius's unit.
 */
reference_volume reference_solid(const char *shape, long radius, const long sides[3]);

/* Dilates or erodes every channel. */
gpuimg_image reference_filter_volume(const reference_volume *volume,
                                     const reference_volume *element, bool dilate);

#endif
