#include "reference/blur.h"

#include "support/images.h"
#include "support/suite.h"

#include <math.h>
#include <string.h>

static double *zeros(size_t count)
{
    double *values = calloc(count, sizeof *values);
    if (!values)
        abort();
    return values;
}

/* Filters every line of `length` values that lie `step` apart. */
static void filter_axis(double *values, size_t count, long length, size_t step, double sigma)
{
    const long radius = lround(4 * sigma);
    double *taps = zeros((size_t)radius + 1);
    double *filtered = zeros(count);
    double total = taps[0] = 1;
    for (long t = 1; t <= radius; t++) {
        taps[t] = exp(-0.5 * pow((double)t / sigma, 2));
        total += 2 * taps[t];
    }
    for (long place = 0; place < length; place++) {
        for (long t = -radius; t <= radius; t++) {
            long at = place + t;
            while (at < 0 || at >= length)
                at = at < 0 ? -1 - at : 2 * length - 1 - at;
            const double weight = taps[labs(t)] / total;
            for (size_t outer = 0; outer < count; outer += step * (size_t)length)
                for (size_t i = outer; i < outer + step; i++)
                    filtered[i + (size_t)place * step] += weight * values[i + (size_t)at * step];
        }
    }
    memcpy(values, filtered, count * sizeof *values);
    free(filtered);
    free(taps);
}

static void filter(double *values, const size_t size[3], const double sigma[3])
{
    size_t step = 1;
    for (int axis = 0; axis < 3; step *= size[axis++])
        if (size[axis] > 1)
            filter_axis(values, size[0] * size[1] * size[2], (long)size[axis], step, sigma[axis]);
}

static double sample_at(const gpuimg_image *image, size_t pixel, size_t channel)
{
    const gpuimg_layout *layout = &image->layout;
    return image_get(image, pixel % layout->width * layout->channels + channel,
                     pixel / layout->width);
}

static double alpha_at(const gpuimg_image *image, size_t pixel)
{
    const gpuimg_layout *layout = &image->layout;
    if (layout->channels % 2)
        return 1;
    const double alpha = sample_at(image, pixel, layout->channels - 1) / gpuimg_full_scale(layout);
    return alpha > 0 ? fmin(alpha, 1) : 0;
}

gpuimg_image reference_blur(const gpuimg_image *image, size_t depth, const double sigma[3])
{
    const size_t width = image->layout.width;
    const size_t count = width * image->layout.height;
    const size_t size[3] = {width, image->layout.height / depth, depth};
    const unsigned channels = image->layout.channels;
    const gpuimg_image result =
        image_blank((gpuimg_layout){width, image->layout.height, channels, GPUIMG_F64});
    double *sums = zeros(count);
    double *weights = zeros(count);
    for (size_t c = 0; c < channels; c++) {
        const bool is_alpha = channels % 2 == 0 && c + 1 == channels;
        for (size_t i = 0; i < count; i++) {
            const double sample = sample_at(image, i, c);
            weights[i] = isnan(sample) ? 0 : alpha_at(image, i);
            sums[i] = isnan(sample) ? 0 : weights[i] * sample;
        }
        filter(sums, size, sigma);
        filter(weights, size, sigma);
        for (size_t i = 0; i < count; i++) {
            const double sample = sample_at(image, i, c);
            const bool is_unlit = alpha_at(image, i) == 0 && weights[i] <= 1.0 / 1024;
            image_set(&result, i % width * channels + c, i / width,
                      is_alpha || is_unlit || isnan(sample) ? sample : sums[i] / weights[i]);
        }
    }
    free(sums);
    free(weights);
    return result;
}
