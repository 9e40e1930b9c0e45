/* Converts between Octave's matrices and data. A logical matrix is 8-bit with a maxval of 1. */
#ifndef OCTAVE_MATRIX_H
#define OCTAVE_MATRIX_H

#include "support.h"

/*
 * Refuses a value that is no image, or no volume, as `kind` says. `role` names it in the message.
 * A volume's layout is that of all its slices, one below the other.
 */
gpuimg_status matrix_layout(const mxArray *matrix, const char *role, gpuimg_kind kind,
                            gpuimg_layout *layout, gpuimg_error *error);

/* Doubles become floats unless `keep_f64`. The caller releases the data. */
gpuimg_status matrix_to_data(const mxArray *matrix, const char *role, gpuimg_kind kind,
                             bool keep_f64, gpuimg_data **data, gpuimg_error *error);

/* For an image or a volume. Here and below, `as_double` says that floats stand for doubles. */
gpuimg_status matrix_from_data(const gpuimg_data *data, bool as_double, mxArray **matrix,
                               gpuimg_error *error);

/* What class() would say of that matrix. */
const char *matrix_class_name(const gpuimg_layout *layout, bool as_double);

#endif
