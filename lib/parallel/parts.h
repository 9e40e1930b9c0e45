/* The last step of a kernel's own reduction, in which the host combines what the groups wrote. */
#ifndef GI_PARALLEL_PARTS_H
#define GI_PARALLEL_PARTS_H

#include "device/work.h"

typedef enum gi_combining {
    GI_COMBINE_SUM,
    GI_COMBINE_LEAST,
} gi_combining;

/* `parts` is a list of `count` floats for each group. It is discarded. */
gpuimg_status gi_combine_parts(gi_work *work, gpuimg_array *parts, size_t count, gi_combining how,
                               double *results);

#endif
