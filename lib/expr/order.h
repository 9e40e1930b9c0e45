/*
 * Statistics that need an image's samples in order: percentiles, and Otsu's level. They are counted
 * over one part after another, and floats in several passes over all parts.
 */
#ifndef GI_EXPR_ORDER_H
#define GI_EXPR_ORDER_H

#include "device/work.h"

/* Set the first three members, and leave the others zero. Free `counts`. */
typedef struct gi_order {
    bool is_otsu;
    double percentile;
    bool skip_alpha;
    uint64_t *counts;
    int pass;
    double white;      /* 0 for floats */
    uint32_t keys[2];  /* of the two samples that are sought */
    uint64_t ranks[2]; /* theirs, among the samples whose keys begin alike */
    double fraction;   /* of the way between them */
    double result;     /* as a fraction of full scale; NaN if there is no sample */
} gi_order;

gpuimg_status gi_order_add(gi_work *work, const gpuimg_array *part, gi_order *order);

/* Call it after the last part. Returns false if all parts must be added once more. */
bool gi_order_finish(gi_order *order);

#endif
