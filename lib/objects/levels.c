#include "objects/levels.h"

#include "parallel/parallel.h"

#include <math.h>

enum {
    MAX_ITERATIONS = 1000,
    MAX_CUTS = 8,
    OUTLIER_RARITY = 1000, /* at most one sample in so many is an outlier */
    MIN_CLASS_RATIO = 20,  /* of the objects' samples to the outliers */
    MIN_CLASS_GAP = 5,     /* in deviations of the lower class; the halves of noise have 2.7 */
};

gpuimg_status gi_count_bins(gi_work *work, const gpuimg_array *image, gi_dims grid,
                            size_t float_bins, gi_bins *bins)
{
    gpuimg_histogram_params params = {0};
    *bins = (gi_bins){.step = 1};
    if (gpuimg_array_layout(image)->type == GPUIMG_F32) {
        GI_TRY(gi_finite_range(work, image, grid, &params.low, &params.high));
        if (isnan(params.low))
            return GPUIMG_OK;
        params.bins = float_bins;
        bins->step = (params.high - params.low) / (double)float_bins;
        bins->first = params.low + bins->step / 2;
    }
    gpuimg_array *counts = NULL;
    gpuimg_image view;
    GI_TRY(gi_histogram(work, image, &params, &counts));
    GI_TRY(gpuimg_array_view(counts, &view, work->error));
    bins->counts = view.data;
    bins->count = view.layout.width;
    for (; bins->count > 0 && bins->counts[0] == 0; bins->count--, bins->counts++)
        bins->first += bins->step;
    while (bins->count > 0 && bins->counts[bins->count - 1] == 0)
        bins->count--;
    return GPUIMG_OK;
}

/* The samples in some bins, and the sum of their bins' numbers. */
typedef struct weight {
    double count, moment;
} weight;

static weight weight_below(const gi_bins *bins, size_t end)
{
    weight w = {0};
    for (size_t i = 0; i < end; i++) {
        w.count += (double)bins->counts[i];
        w.moment += (double)bins->counts[i] * (double)i;
    }
    return w;
}

/* The split with the largest variance between the two classes. */
static double otsu(const gi_bins *bins)
{
    const weight all = weight_below(bins, bins->count);
    weight below = {0};
    size_t best = 0;
    double best_variance = 0;
    for (size_t i = 0; i + 1 < bins->count; i++) {
        below.count += (double)bins->counts[i];
        below.moment += (double)bins->counts[i] * (double)i;
        const double above = all.count - below.count;
        const double gap = (all.moment - below.moment) / above - below.moment / below.count;
        const double variance = below.count * above * gap * gap;
        if (variance > best_variance) {
            best_variance = variance;
            best = i;
        }
    }
    return (double)best;
}

/* Li and Tam's iteration towards the least cross entropy. */
static double li(const gi_bins *bins)
{
    const weight all = weight_below(bins, bins->count);
    double level = all.moment / all.count;
    double last = -1;
    for (int i = 0; i < MAX_ITERATIONS && fabs(level - last) > 0.5; i++) {
        const weight below = weight_below(bins, (size_t)level + 1);
        const double dark = below.moment / below.count;
        const double bright = (all.moment - below.moment) / (all.count - below.count);
        if (dark == 0)
            break;
        last = level;
        level = (bright - dark) / (log(bright) - log(dark));
    }
    return level;
}

/* Zack's method: the bin farthest below the line from the peak to the end of the longer tail. */
static double triangle(const gi_bins *bins)
{
    const size_t last = bins->count - 1;
    size_t peak = 0;
    for (size_t i = 1; i <= last; i++)
        peak = bins->counts[i] > bins->counts[peak] ? i : peak;
    const bool tail_is_bright = peak < last - peak;
    const size_t width = tail_is_bright ? last - peak : peak;
    size_t best = 0;
    double best_depth = -INFINITY;
    for (size_t x = 0; x < width; x++) {
        const size_t bin = tail_is_bright ? last - x : x;
        const double depth =
            (double)bins->counts[peak] * (double)x - (double)width * (double)bins->counts[bin];
        if (depth > best_depth) {
            best_depth = depth;
            best = bin;
        }
    }
    return (double)best;
}

double gi_level_of(const gi_bins *bins, gi_level_method method)
{
    if (bins->count < 2)
        return bins->count == 1 ? bins->first : NAN;
    const double bin = method == GI_OTSU ? otsu(bins) : method == GI_LI ? li(bins) : triangle(bins);
    return bins->first + bin * bins->step;
}

bool gi_takes_only_outliers(const gi_bins *bins, double level)
{
    if (bins->count < 3)
        return false;
    const weight all = weight_below(bins, bins->count);
    size_t end = (size_t)fmin((level - bins->first) / bins->step + 1.5, (double)bins->count);
    weight ground = weight_below(bins, end);
    weight kept = all;

    /* A blurred outlier has flanks, so Otsu's method cuts off rare samples until it finds more. */
    for (int i = 0; (all.count - ground.count) * OUTLIER_RARITY <= all.count; i++) {
        while (bins->counts[end - 1] == 0)
            end--;
        if (end < 2 || i == MAX_CUTS)
            return false;
        kept = ground;
        end = (size_t)otsu(&(gi_bins){bins->counts, end}) + 1;
        ground = weight_below(bins, end);
    }
    const double outliers = all.count - kept.count;
    const double objects = kept.count - ground.count;
    if (outliers == 0 || objects < MIN_CLASS_RATIO * outliers)
        return false;
    const double mean = ground.moment / ground.count;
    const double gap = (kept.moment - ground.moment) / objects - mean;

    /* One bin's width is added, since noise of less than that seems to have distinct classes. */
    double variance = 1;
    for (size_t i = 0; i < end; i++)
        variance +=
            (double)bins->counts[i] * ((double)i - mean) * ((double)i - mean) / ground.count;
    return gap > MIN_CLASS_GAP * sqrt(variance);
}

double gi_quantile_of(const gi_bins *bins, double fraction)
{
    double rest = fraction * weight_below(bins, bins->count).count;
    size_t bin = 0;
    for (; bin + 1 < bins->count && rest > (double)bins->counts[bin]; bin++)
        rest -= (double)bins->counts[bin];
    return bins->first + (double)bin * bins->step;
}
