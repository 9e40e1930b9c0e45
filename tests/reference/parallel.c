#include "reference/parallel.h"

#include "support/images.h"

#include <math.h>

static size_t sample_count(const gpuimg_image *image)
{
    return image_row_samples(image) * image->layout.height;
}

/* Sample `index` of the whole image; NaN if it is alpha that is to be left out. */
static double sample(const gpuimg_image *image, size_t index, bool skip_alpha)
{
    const size_t channels = image->layout.channels;
    if (skip_alpha && channels % 2 == 0 && index % channels == channels - 1)
        return NAN;
    return image_get(image, index % image_row_samples(image), index / image_row_samples(image));
}

static long double fold(long double so_far, long double a, long double b,
                        const gpuimg_reduce_params *params)
{
    const long double distance = fabsl(a - b - params->centre);
    switch (params->kind) {
    case GPUIMG_REDUCE_SUM:
        return so_far + (a - b);
    case GPUIMG_REDUCE_DOT:
        return so_far + a * b;
    case GPUIMG_REDUCE_MIN:
        return fminl(so_far, a - b);
    case GPUIMG_REDUCE_MAX:
        return fmaxl(so_far, a - b);
    case GPUIMG_REDUCE_NORM:
        return isinf(params->power) ? fmaxl(so_far, distance)
                                    : so_far + pow((double)distance, params->power);
    default:
        return so_far + 1;
    }
}

long double reference_reduce(const gpuimg_image *image, const gpuimg_image *other,
                             const gpuimg_reduce_params *params)
{
    const bool is_extreme = params->kind == GPUIMG_REDUCE_MIN || params->kind == GPUIMG_REDUCE_MAX;
    long double result = is_extreme ? NAN : 0;
    for (size_t i = 0; i < sample_count(image); i++) {
        const double a = sample(image, i, params->skip_alpha);
        const double b = other ? sample(other, i, params->skip_alpha) : 0;
        if (!isnan(a) && !isnan(b))
            result = fold(result, a, b, params);
    }
    if (params->kind == GPUIMG_REDUCE_NORM && isfinite(params->power))
        return powl(result, 1 / (long double)params->power);
    return result;
}

gpuimg_image reference_scan(const gpuimg_image *list, uint64_t *total)
{
    const gpuimg_image sums = image_blank(list->layout);
    *total = 0;
    for (size_t i = 0; i < list->layout.width; i++) {
        if (list->layout.type == GPUIMG_U32) {
            ((uint32_t *)sums.data)[i] = (uint32_t)*total;
            *total += ((const uint32_t *)list->data)[i];
        } else {
            ((uint64_t *)sums.data)[i] = *total;
            *total += ((const uint64_t *)list->data)[i];
        }
    }
    return sums;
}

gpuimg_image reference_histogram(const gpuimg_image *image, const gpuimg_histogram_params *params)
{
    const gpuimg_image counts = image_blank((gpuimg_layout){params->bins, 1, 1, GPUIMG_U64});
    const double bins = (double)params->bins;
    const double low = image->layout.maxval ? 0 : params->low;
    const double high = image->layout.maxval ? image->layout.maxval + 1 : params->high;
    for (size_t i = 0; i < sample_count(image); i++) {
        const double value = sample(image, i, params->skip_alpha);
        if (value >= low && value <= high)
            ((uint64_t *)
                 counts.data)[(size_t)fmin((value - low) * bins / (high - low), bins - 1)]++;
    }
    return counts;
}

gpuimg_image reference_compact(const gpuimg_image *image, const gpuimg_compact_params *params)
{
    gpuimg_image indices = image_blank((gpuimg_layout){sample_count(image), 1, 1, GPUIMG_U64});
    indices.layout.width = 0;
    for (size_t i = 0; i < sample_count(image); i++) {
        const double value = sample(image, i, params->skip_alpha);
        if (value >= params->low && value <= params->high)
            ((uint64_t *)indices.data)[indices.layout.width++] = i;
    }
    return indices;
}
