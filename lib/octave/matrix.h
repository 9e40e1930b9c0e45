/* Octave's matrices as images, and back. A logical matrix is 8-bit with a maxval of 1. */
#ifndef OCTAVE_MATRIX_H
#define OCTAVE_MATRIX_H

#include "support.h"

/* Refuses a value that is no image. `role` names it in the message. */
gpuimg_status matrix_layout(const mxArray *matrix, const char *role, gpuimg_layout *layout,
                            gpuimg_error *error);

/* Doubles become floats unless `keep_f64`. The caller frees the image. */
gpuimg_status matrix_to_image(const mxArray *matrix, const char *role, bool keep_f64,
                              gpuimg_image *image, gpuimg_error *error);

/* Here and below, `as_double` says that floats stand for doubles. */
mxArray *matrix_from_image(const gpuimg_image *image, bool as_double);

/* What class() would say of that matrix. */
const char *matrix_class_name(const gpuimg_layout *layout, bool as_double);

#endif
