/* Statistics of a whole image, such as its mean, accumulated over one part of it after another. */
#ifndef GI_EXPR_SUMMARY_H
#define GI_EXPR_SUMMARY_H

#include "device/work.h"
#include "expr/functions.h"
#include "expr/order.h"

/* Set the first three members, and leave the others zero. End with gi_accumulator_free. */
typedef struct gi_accumulator {
    gi_summary kind;
    double power;       /* of a norm: positive, or infinite; or the percentage of a percentile */
    bool has_data_band; /* so that the last of 2 or 4 channels counts too */
    long double count, sum;
    long double spread; /* the sum of the squared distances from the mean */
    double extreme, norm;
    long double integers, squares; /* the exact sums of integer samples, and of their squares */
    gi_order order;
} gi_accumulator;

/* Adds the colour samples of `part` that are not NaN, as fractions of its full scale. */
gpuimg_status gi_accumulate(gi_work *work, const gpuimg_array *part, gi_accumulator *accumulator);

/* Whether the statistic is the same however an image of this type is divided into parts. */
bool gi_accumulates_exactly(const gi_accumulator *accumulator, gpuimg_type type);

/* Call it after the last part. Returns false if all parts must be added once more. */
bool gi_accumulator_finish(gi_accumulator *accumulator);

double gi_accumulated(const gi_accumulator *accumulator);

void gi_accumulator_free(gi_accumulator *accumulator);

#endif
