#include "parallel/partials.h"

#include <math.h>

gpuimg_status gi_reduce_partials(gi_work *work, gpuimg_array *parts, size_t count, gi_reduction how,
                                 double *results)
{
    gpuimg_image view;
    GI_TRY(gpuimg_array_view(parts, &view, work->error));
    const float *values = view.data;
    for (size_t k = 0; k < count; k++) {
        results[k] = values[k];
        for (size_t i = k + count; i < view.layout.width; i += count)
            results[k] =
                how == GI_REDUCE_SUM ? results[k] + values[i] : fmin(results[k], values[i]);
    }
    gi_discard(work, parts);
    return GPUIMG_OK;
}
