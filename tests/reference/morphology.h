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

#endif
