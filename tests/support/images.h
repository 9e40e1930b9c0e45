/* Seeded random images, and access to their samples. Failures end the running test. */
#ifndef TESTS_SUPPORT_IMAGES_H
#define TESTS_SUPPORT_IMAGES_H

#include <gpuimg/gpuimg.h>

/* Set `state` to any seed. */
typedef struct random_source {
    uint64_t state;
} random_source;

uint64_t random_bits(random_source *random);
size_t random_below(random_source *random, size_t limit);
double random_unit(random_source *random);

/* All zero, but with rubbish in the padding after each row, which nothing may depend on. */
gpuimg_image image_blank(gpuimg_layout layout);

/* Uniform noise: over 0..maxval, -1..1 for floats, or all the bits of wider integers. */
gpuimg_image image_random(gpuimg_layout layout, random_source *random);

/* `i` counts samples along the row: x * channels + channel. */
double image_get(const gpuimg_image *image, size_t i, size_t y);
void image_set(const gpuimg_image *image, size_t i, size_t y, double value);

size_t image_row_samples(const gpuimg_image *image);

/* Fails, naming `what` and the first sample, unless the images agree. NaN agrees with NaN. */
void assert_images_close(const gpuimg_image *got, const gpuimg_image *expected, double tolerance,
                         const char *what);

#endif
