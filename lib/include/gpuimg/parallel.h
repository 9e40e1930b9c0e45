/*
 * The parallel core: conversion, reductions, scan, histogram, compaction and labelling, on arrays
 * of any size. On one device each repeats bit for bit. The caller releases the arrays they return.
 */
#ifndef GPUIMG_PARALLEL_H
#define GPUIMG_PARALLEL_H

#include <gpuimg/array.h>

/*
 * Gives the bytes that gpuimg_image_convert gives. On a device without float64, the pixels go by
 * way of the host.
 */
GPUIMG_API gpuimg_status gpuimg_array_convert(gpuimg_array *source,
                                              const gpuimg_convert_params *params,
                                              gpuimg_array **result, gpuimg_error *error);

/* Below, t is a sample, minus the sample of `other` if that is given. */
typedef enum gpuimg_reduction {
    GPUIMG_REDUCE_SUM,
    GPUIMG_REDUCE_DOT, /* the sum of the products with `other` */
    GPUIMG_REDUCE_MIN,
    GPUIMG_REDUCE_MAX,
    GPUIMG_REDUCE_NORM,  /* (sum of |t - centre|^power)^(1/power) */
    GPUIMG_REDUCE_COUNT, /* of the samples that are numbers */
} gpuimg_reduction;

typedef struct gpuimg_reduce_params {
    size_t size;
    gpuimg_reduction kind;
    const gpuimg_array *other; /* of the same size, channels and type; or NULL */
    double power;              /* positive, or INFINITY for the largest; 0 means 2 */
    double centre;
    bool skip_alpha;
    GPUIMG_TAIL_PADDING;
} gpuimg_reduce_params;

#define GPUIMG_REDUCE_PARAMS(...) GPUIMG_PARAMS(gpuimg_reduce_params, __VA_ARGS__)

/*
 * Reduces GPUIMG_U8, GPUIMG_U16 or GPUIMG_F32 samples to one number. NaN is left out; the minimum
 * and maximum of nothing are NaN. Sums of integers are exact before they are rounded to a double.
 * Sums of floats are within 3e-7 of the sum of their terms' magnitudes, and norms within 1e-5.
 */
GPUIMG_API gpuimg_status gpuimg_reduce(const gpuimg_array *array,
                                       const gpuimg_reduce_params *params, double *result,
                                       gpuimg_error *error);

/*
 * The exclusive prefix sums of a list of GPUIMG_U32 or GPUIMG_U64, which wrap as their type does.
 * `total`, unless NULL, gets the sum of all, which wraps only at 2^64.
 */
GPUIMG_API gpuimg_status gpuimg_scan(const gpuimg_array *list, gpuimg_array **sums, uint64_t *total,
                                     gpuimg_error *error);

typedef struct gpuimg_histogram_params {
    size_t size;
    size_t bins;      /* at most 65536; 0 means one for each integer value, or 256 for floats */
    double low, high; /* for floats: the span of the bins, both ends included; 0..1 if both are 0 */
    bool skip_alpha;
    GPUIMG_TAIL_PADDING;
} gpuimg_histogram_params;

#define GPUIMG_HISTOGRAM_PARAMS(...) GPUIMG_PARAMS(gpuimg_histogram_params, __VA_ARGS__)

/*
 * Counts samples into a list of GPUIMG_U64. An integer v falls into bin v * bins / (maxval + 1).
 * Floats outside the span, and NaN, are not counted.
 */
GPUIMG_API gpuimg_status gpuimg_histogram(const gpuimg_array *array,
                                          const gpuimg_histogram_params *params,
                                          gpuimg_array **counts, gpuimg_error *error);

typedef struct gpuimg_compact_params {
    size_t size;
    double low, high; /* the samples to keep, both ends included */
    bool skip_alpha;
    GPUIMG_TAIL_PADDING;
} gpuimg_compact_params;

#define GPUIMG_COMPACT_PARAMS(...) GPUIMG_PARAMS(gpuimg_compact_params, __VA_ARGS__)

/*
 * Lists, in rising order as GPUIMG_U64, the index (y * width + x) * channels + channel of every
 * sample within a range. `indices` becomes NULL if there is none.
 */
GPUIMG_API gpuimg_status gpuimg_compact(const gpuimg_array *array,
                                        const gpuimg_compact_params *params, gpuimg_array **indices,
                                        gpuimg_error *error);

typedef struct gpuimg_label_params {
    size_t size;
    bool four_connected; /* pixels that meet only at a corner do not touch */
    GPUIMG_TAIL_PADDING;
} gpuimg_label_params;

#define GPUIMG_LABEL_PARAMS(...) GPUIMG_PARAMS(gpuimg_label_params, __VA_ARGS__)

/* A connected set of pixels. Its centre is at (x / area, y / area). */
typedef struct gpuimg_object {
    uint64_t area;
    uint64_t left, top, right, bottom; /* its box, all four edges included */
    uint64_t x, y, xx, xy, yy;         /* its moments: the sums of these over its pixels */
} gpuimg_object;

#define GPUIMG_OBJECT_WORDS (sizeof(gpuimg_object) / sizeof(uint64_t))

/*
 * Connected-component labelling: numbers the objects of non-zero pixels in an 8-bit grey mask from
 * 1, in the order of their first pixels. `labels` gets an image of GPUIMG_U32 with those numbers,
 * and 0 elsewhere. `objects` gets a list of GPUIMG_U64 that holds a gpuimg_object for each, or
 * becomes NULL if there is none. Pass NULL for either that you do not need. The mask may be as
 * large as 65536 by 65536; one whose moments could overflow is refused.
 */
GPUIMG_API gpuimg_status gpuimg_label(const gpuimg_array *mask, const gpuimg_label_params *params,
                                      gpuimg_array **labels, gpuimg_array **objects,
                                      gpuimg_error *error);

#endif
