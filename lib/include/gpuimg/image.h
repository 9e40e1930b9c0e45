/* Images in host memory. */
#ifndef GPUIMG_IMAGE_H
#define GPUIMG_IMAGE_H

#include <gpuimg/status.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum gpuimg_type {
    GPUIMG_U8 = 1,
    GPUIMG_U16,
    GPUIMG_F32,
    GPUIMG_F64, /* only for operations that ask for it */
    GPUIMG_U32, /* counts and indices, not pictures */
    GPUIMG_U64,
    GPUIMG_C64, /* complex values, not pictures: a float for the real part, then the imaginary */
} gpuimg_type;

/* The shape of an image. Channels are interleaved, and samples are in the host's byte order. */
typedef struct gpuimg_layout {
    size_t width;
    size_t height;
    unsigned channels; /* 1 grey, 2 grey and alpha, 3 RGB, 4 RGB and alpha */
    gpuimg_type type;
    unsigned maxval; /* white, for GPUIMG_U8 and GPUIMG_U16; 0 means all the type holds */
    GPUIMG_TAIL_PADDING;
} gpuimg_layout;

/* What a file says of its colours, resolution and contents. Readers make it; writers take it. */
typedef struct gpuimg_metadata gpuimg_metadata;

/*
 * A view of pixels, top row first. To lend the library your own memory, fill in the first three
 * members and leave the others NULL.
 */
typedef struct gpuimg_image {
    gpuimg_layout layout;
    void *data;
    size_t stride;             /* bytes from one row to the next */
    gpuimg_metadata *metadata; /* owned; may be NULL */
    void *storage;             /* owned: the allocation behind `data`, if the library made it */
} gpuimg_image;

/* Bytes in one sample; 0 for an unknown type. */
GPUIMG_API size_t gpuimg_type_size(gpuimg_type type);

/* The value of white: the maxval of integers, 1 for floats. */
GPUIMG_API double gpuimg_full_scale(const gpuimg_layout *layout);

/* Allocates pixels, not initialised, that a device sharing host memory can use without a copy. */
GPUIMG_API gpuimg_status gpuimg_image_alloc(const gpuimg_layout *layout, gpuimg_image *image,
                                            gpuimg_error *error);

/* Frees what the image owns, and zeroes it. */
GPUIMG_API void gpuimg_image_free(gpuimg_image *image);

/* What an operation did to the samples, from the least change to the greatest. */
typedef enum gpuimg_effect {
    GPUIMG_EFFECT_COPIES,
    GPUIMG_EFFECT_SELECTS,     /* each sample is one of the input's, so labels stay labels */
    GPUIMG_EFFECT_KEEPS_UNITS, /* new values on the input's scale, as from a filter */
    GPUIMG_EFFECT_SUBTRACTS,   /* differences: the input's units, but another zero */
    GPUIMG_EFFECT_REPLACES,    /* another quantity, or another scale */
    GPUIMG_EFFECT_MEASURES,    /* a statistic that is no light, and so has no colour space */
} gpuimg_effect;

/*
 * Call this before an input's metadata goes to a result: writers then drop what no longer holds,
 * such as a display range. The greatest effect so far counts. `metadata` may be NULL.
 */
GPUIMG_API void gpuimg_metadata_update(gpuimg_metadata *metadata, gpuimg_effect effect);

/* Whether the samples are floats that stand for a file's integers, and so have no white. */
GPUIMG_API bool gpuimg_image_holds_integers(const gpuimg_image *image);

/* Whether the last of 2 or 4 channels is data, not alpha. */
GPUIMG_API bool gpuimg_image_has_data_band(const gpuimg_image *image);

/* Whether the first 3 of 3 or 4 channels are separate measurements, not red, green and blue. */
GPUIMG_API bool gpuimg_image_is_multiband(const gpuimg_image *image);

/* The axes along which a file arranges its images. */
typedef enum gpuimg_axis {
    GPUIMG_AXIS_SERIES, /* data sets that may differ in size and in their other axes */
    GPUIMG_AXIS_CHANNEL,
    GPUIMG_AXIS_DEPTH,
    GPUIMG_AXIS_TIME,
    GPUIMG_AXIS_OTHER, /* all further and unnamed axes, counted as one */
    GPUIMG_AXIS_BAND,  /* of a page with more than 4 samples a pixel, which is read band by band */
} gpuimg_axis;

typedef struct gpuimg_coordinate {
    size_t index; /* from 0 */
    size_t length;
} gpuimg_coordinate;

/* An image's place on an axis: 0 of 1 if its file has no such axis, or if `metadata` is NULL. */
GPUIMG_API gpuimg_coordinate gpuimg_metadata_coordinate(const gpuimg_metadata *metadata,
                                                        gpuimg_axis axis);

typedef struct gpuimg_convert_params {
    size_t size;
    gpuimg_type type; /* 0 keeps the type and maxval; otherwise integers get their full range */
    bool grey;        /* replace RGB by its luma; alpha stays */
    bool keep_values; /* keep the numbers, rounded and clamped, instead of rescaling them */
    double low, high; /* unless equal: the values, in the source's units, for black and white */
    gpuimg_warning_handler warnings;
    bool holds_integers, has_data_band; /* as if the source's metadata said so */
    GPUIMG_TAIL_PADDING;
} gpuimg_convert_params;

#define GPUIMG_CONVERT_PARAMS(...) GPUIMG_PARAMS(gpuimg_convert_params, __VA_ARGS__)

/*
 * Makes a new image, with a copy of the metadata. Integers become floats in 0..1; floats are
 * clamped to 0..1 and rounded to become integers, and NaN becomes 0. GPUIMG_U32, GPUIMG_U64 and
 * floats that hold integers have no white: without a range, a conversion from them or to
 * GPUIMG_U32 keeps the values, and fails if they do not fit.
 */
GPUIMG_API gpuimg_status gpuimg_image_convert(const gpuimg_image *source,
                                              const gpuimg_convert_params *params,
                                              gpuimg_image *result, gpuimg_error *error);

#endif
