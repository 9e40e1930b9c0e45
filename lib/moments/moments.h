/* Statistics of the square window around each pixel. Windows are cut at the border. */
#ifndef GI_MOMENTS_MOMENTS_H
#define GI_MOMENTS_MOMENTS_H

#include "device/work.h"

/* As in kernels/moments/window.cl. */
typedef enum gi_statistic {
    GI_KURTOSIS,
    GI_EXCESS,
    GI_MOMENT4,
    GI_SKEWNESS,
    GI_VARIANCE,
    GI_MEAN,
} gi_statistic;

typedef struct gi_moments {
    gi_statistic statistic;
    size_t radius;
    gpuimg_type type; /* of the result. In integers, NaN is black */
    double low, high; /* unless equal: the values that become black and white */
} gi_moments;

/* Measures each colour channel, and passes alpha through. */
gpuimg_status gi_local_moments(gi_work *work, const gpuimg_array *image, const gi_moments *moments,
                               gpuimg_array **result);

#endif
