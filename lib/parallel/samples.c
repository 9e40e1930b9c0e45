#include "parallel/samples.h"

#include "base/image.h"

#include <math.h>

gpuimg_status gi_extent_of(const gpuimg_array *array, bool skip_alpha, gi_extent *extent,
                           gpuimg_error *error)
{
    const gpuimg_layout *layout = gpuimg_array_layout(array);
    if (layout->type != GPUIMG_U8 && layout->type != GPUIMG_U16 && layout->type != GPUIMG_F32)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "the samples must be 8-bit, 16-bit or float, not %s",
                       gi_type_name(layout->type));
    const size_t row_vectors = gi_layout_pitch(layout) / GI_VECTOR_LANES;
    *extent = (gi_extent){
        .vectors = (int64_t)(row_vectors * layout->height),
        .row_vectors = (int64_t)row_vectors,
        .row_samples = (int64_t)(layout->width * layout->channels),
        .alpha_channels = skip_alpha && gi_has_alpha(layout) ? layout->channels : 0,
    };
    return GPUIMG_OK;
}

float gi_float_from(double low)
{
    const float nearest = (float)low;
    return nearest < low ? nextafterf(nearest, INFINITY) : nearest;
}

float gi_float_to(double high)
{
    return -gi_float_from(-high);
}
