/* Converts signed integers, wide integers and no-data values between files and images. */
#ifndef GI_IO_NUMBERS_H
#define GI_IO_NUMBERS_H

#include "io/samples.h"

#include <gpuimg/io.h>

/*
 * Gives an image that was decoded from `encoding` the type that the parameters ask for, and notes
 * the file's own in its metadata. Unless `no_data` is NULL, samples of that value become NaN.
 */
gpuimg_status gi_numbers_load(gpuimg_image *image, gi_encoding encoding, const double *no_data,
                              const gpuimg_read_params *params, gpuimg_error *error);

/* Samples as a file is to store them. Signed integers lie in an unsigned type of their width. */
typedef struct gi_stored {
    gpuimg_image image; /* may borrow the pixels of the source; free it in any case */
    gi_encoding encoding;
    bool has_no_data;
    double no_data;
} gi_stored;

/* The reverse, for a format that has every type. `can_mark` is whether it has a no-data value. */
gpuimg_status gi_numbers_store(const gpuimg_image *image, bool can_mark, gi_stored *stored,
                               gpuimg_error *error);

#endif
