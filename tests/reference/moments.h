/* Local statistics as they are defined: two passes over each window, in doubles. */
#ifndef TESTS_REFERENCE_MOMENTS_H
#define TESTS_REFERENCE_MOMENTS_H

#include <gpuimg/image.h>

/* `i` counts samples along the row. `statistic` is a name that the kurtosis command takes. */
double reference_statistic(const gpuimg_image *image, size_t i, size_t y, size_t radius,
                           const char *statistic);

#endif
