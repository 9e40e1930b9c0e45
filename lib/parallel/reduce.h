/* Reductions: an image's sums, norms, minimum, maximum and count, several in one pass. */
#ifndef GI_PARALLEL_REDUCE_H
#define GI_PARALLEL_REDUCE_H

#include "device/work.h"

/* As in kernels/parallel/reduce.cl. */
enum {
    GI_SUM,
    GI_MAGNITUDES,
    GI_SQUARES,
    GI_POWERS,   /* of (|term| / largest)^power */
    GI_PRODUCTS, /* of the samples of both images as they are */
    GI_SUM_COUNT,
    GI_MIN_TERM = GI_SUM_COUNT,
    GI_MAX_TERM,
    GI_TERM_COUNT,
};

#define GI_WANT(total) (1U << (total))

/* A term is a sample minus that of `other`, minus `centre`. Terms that are NaN are left out. */
typedef struct gi_terms {
    const gpuimg_array *image;
    /* NULL, or padded like the image: of its layout, or of floats with as many in a padded row. */
    const gpuimg_array *other;
    bool skip_alpha;
    float centre;
    double largest; /* if not 0: the largest magnitude, so that sums neither overflow nor vanish */
    double power;
} gi_terms;

typedef struct gi_totals {
    long double sums[GI_SUM_COUNT];
    double minimum, maximum; /* NaN if there is no term */
    double count;
} gi_totals;

/* Integer images give exact totals, unless a centre or powers call for floats. */
gpuimg_status gi_total(gi_work *work, const gi_terms *terms, unsigned wanted, gi_totals *totals);

/* (sum of |term|^power)^(1/power), for a positive or infinite power. */
gpuimg_status gi_norm(gi_work *work, gi_terms terms, double *norm);

#endif
