/* The last step of a kernel's own reduction: the host combines the work-groups' partial results. */
#ifndef GI_PARALLEL_PARTIALS_H
#define GI_PARALLEL_PARTIALS_H

#include "device/work.h"

typedef enum gi_reduction {
    GI_REDUCE_SUM,
    GI_REDUCE_MIN,
} gi_reduction;

/* `parts` is a list of `count` floats for each group. It is discarded. */
gpuimg_status gi_reduce_partials(gi_work *work, gpuimg_array *parts, size_t count, gi_reduction how,
                                 double *results);

#endif
