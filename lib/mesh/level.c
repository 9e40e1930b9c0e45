/* Each pass sums the field above sixteen thresholds, and the next searches between two of them. */
#include "mesh/level.h"

#include "base/image.h"
#include "parallel/partials.h"

#include <float.h>
#include <string.h>

extern const gi_source gi_cl_mesh_level;

enum {
    THRESHOLDS = 16,
    MIN_CLASS = 8, /* points; fewer are outliers */
    MIN_POINTS_WITH_OUTLIERS = 512,
    MAX_ROUNDS = 40, /* of narrowing the range, which take it across all floats */
};

/* As in kernels/mesh/level.cl. */
typedef struct weighting {
    _Alignas(64) float thresholds[THRESHOLDS];
    float sign;
    float origin, scale, power;
} weighting;

typedef struct partial_sums {
    gi_program *program;
    gpuimg_array *parts;
    size_t groups;
} partial_sums;

static gpuimg_status begin(gi_work *work, const gi_field *field, size_t figures, partial_sums *s)
{
    GI_TRY(gi_field_program(work, field, &gi_cl_mesh_level, &s->program));
    s->groups = gi_groups_for(s->program, gi_field_pieces(field, 8));
    return gi_list(work, GPUIMG_F32, s->groups * figures, NULL, &s->parts);
}

gpuimg_status gi_field_range(gi_work *work, const gi_field *field, gi_extremes *range)
{
    partial_sums s;
    GI_TRY(begin(work, field, 2, &s));
    GI_TRY(GI_LAUNCH(work, s.program, "find_range", s.groups, GI_FIELD_ARGUMENTS(field),
                     GI_ARRAY(s.parts)));
    double ends[2];
    GI_TRY(gi_reduce_partials(work, s.parts, 2, GI_REDUCE_MIN, ends));
    *range = ends[0] <= -ends[1] ? (gi_extremes){ends[0], -ends[1]} : (gi_extremes){NAN, NAN};
    return GPUIMG_OK;
}

static gpuimg_status cumulative_weights(gi_work *work, const gi_field *field, const weighting *at,
                                        double weights[THRESHOLDS])
{
    partial_sums s;
    GI_TRY(begin(work, field, THRESHOLDS, &s));
    GI_TRY(GI_LAUNCH(work, s.program, "cumulative_weights", s.groups, GI_FIELD_ARGUMENTS(field),
                     GI_STRUCT(*at), GI_ARRAY(s.parts)));
    return gi_reduce_partials(work, s.parts, THRESHOLDS, GI_REDUCE_SUM, weights);
}

static float float_with_bits(uint32_t bits)
{
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* What makes values of this size about 1. */
static float scale_for(double size)
{
    return (float)fmin(1 / size, FLT_MAX);
}

/* Sums (scale (sign v - origin))^power over the values v, taking a negative base as 0. */
static gpuimg_status total_weight(gi_work *work, const gi_field *field, weighting *at,
                                  double *total)
{
    double weights[THRESHOLDS];
    at->thresholds[0] = -INFINITY;
    GI_TRY(cumulative_weights(work, field, at, weights));
    *total = weights[0];
    return GPUIMG_OK;
}

/* Squares are taken about the mean and scaled by a power of two, so that an offset loses no bits.
 */
gpuimg_status gi_field_spread(gi_work *work, const gi_field *field, gi_extremes range,
                              gi_spread *spread)
{
    const double width = range.maximum - range.minimum;
    *spread = (gi_spread){range.minimum, 0};
    if (!(width > 0))
        return GPUIMG_OK;
    const float scale = (float)fmin(exp2(-ceil(log2(width))), 0x1p127);
    const float lowest = (float)range.minimum;
    double count, sum, above, below;
    GI_TRY(total_weight(work, field, &(weighting){{0}, 1, lowest, scale, 0}, &count));
    GI_TRY(total_weight(work, field, &(weighting){{0}, 1, lowest, scale, 1}, &sum));
    spread->mean += sum / count / scale;

    const float centre = (float)spread->mean;
    GI_TRY(total_weight(work, field, &(weighting){{0}, 1, centre, scale, 2}, &above));
    GI_TRY(total_weight(work, field, &(weighting){{0}, -1, -centre, scale, 2}, &below));
    const double variance = (above + below) / count / scale / scale - pow(spread->mean - centre, 2);
    spread->deviation = sqrt(fmax(variance, 0));
    return GPUIMG_OK;
}

/*
 * Finds the highest level at or above which lies `fraction` of all the weight, or else `weight`.
 * Positive floats rise with their bits, so each pass settles four more bits of it.
 */
static gpuimg_status search_level(gi_work *work, const gi_field *field, weighting *at,
                                  double fraction, double weight, double *level)
{
    uint32_t bits = 0;
    for (int shift = 28; shift >= 0; shift -= 4) {
        for (uint32_t i = 0; i < THRESHOLDS; i++)
            at->thresholds[i] =
                shift == 28 && i >= 8 ? INFINITY : float_with_bits(bits | i << shift);
        double weights[THRESHOLDS];
        GI_TRY(cumulative_weights(work, field, at, weights));
        if (shift == 28 && fraction > 0)
            weight = fraction * weights[0];
        uint32_t found = 0;
        while (found + 1 < THRESHOLDS && weights[found + 1] >= weight && weights[found + 1] > 0)
            found++;
        bits |= found << shift;
    }
    *level = float_with_bits(bits);
    return GPUIMG_OK;
}

/* Lowers `largest` for a peak that the grid does not resolve: one far above all but a few points.
 */
static gpuimg_status cap_peaks(gi_work *work, const gi_field *field, float sign, double *largest)
{
    const double rank = fmin(fmax((double)gi_field_pieces(field, 1) / 1000, 2), 512);
    double value = 0;
    GI_TRY(search_level(work, field, &(weighting){.sign = sign}, 0, floor(rank), &value));
    *largest = value > 0 ? fmin(*largest, 4 * value) : *largest;
    return GPUIMG_OK;
}

gpuimg_status gi_level_enclosing(gi_work *work, const gi_field *field, gi_extremes range,
                                 gi_content content, double fraction, double *level)
{
    const float sign = content.has_both_signs ? 0.0F : 1.0F;
    double largest = content.has_both_signs ? fmax(range.maximum, -range.minimum) : range.maximum;
    *level = 0;
    if (!(largest > 0))
        return GPUIMG_OK;
    if (content.caps_peaks)
        GI_TRY(cap_peaks(work, field, sign, &largest));
    weighting at = {.sign = sign, .scale = scale_for(largest), .power = (float)content.power};
    return search_level(work, field, &at, fraction, 0, level);
}

/* A division of the values into two classes. */
typedef struct cut {
    double threshold;
    double below, above; /* the classes' sizes; 0 if no threshold parts the values */
    double level;        /* midway between their means */
} cut;

/* Threshold 0 holds all the values. Takes the one with the largest variance between the classes. */
static void choose_cut(const weighting *at, const double counts[THRESHOLDS],
                       const double sums[THRESHOLDS], cut *best)
{
    double widest = 0;
    for (int i = 1; i < THRESHOLDS; i++) {
        const double below = counts[0] - counts[i];
        if (below < 0.5 || counts[i] < 0.5)
            continue;
        const double low = (sums[0] - sums[i]) / below;
        const double high = sums[i] / counts[i];
        const double spread = below * counts[i] * (high - low) * (high - low);
        if (spread > widest) {
            widest = spread;
            *best = (cut){at->thresholds[i], below, counts[i],
                          at->origin + (low + high) / 2 / at->scale};
        }
    }
}

/* Otsu's method, on the values times `sign`, clamped to a range. */
static gpuimg_status find_cut(gi_work *work, const gi_field *field, float sign, gi_extremes range,
                              cut *found)
{
    const double width = range.maximum - range.minimum;
    const double middle = (range.minimum + range.maximum) / 2;
    weighting at = {{-INFINITY}, sign, (float)range.minimum, scale_for(width)};
    *found = (cut){.threshold = middle, .level = middle};
    double step = width / THRESHOLDS;
    for (int round = 0; round < 2 && step > 0; round++) {
        for (int i = 1; i < THRESHOLDS; i++)
            at.thresholds[i] = (float)(found->threshold + (i - THRESHOLDS / 2.0) * step);
        double totals[2][THRESHOLDS];
        for (int power = 0; power < 2; power++) {
            at.power = (float)power;
            GI_TRY(cumulative_weights(work, field, &at, totals[power]));
        }
        choose_cut(&at, totals[0], totals[1], found);
        step /= THRESHOLDS / 2.0;
    }
    return GPUIMG_OK;
}

static gi_extremes times(gi_extremes range, float sign)
{
    return sign > 0 ? range : (gi_extremes){-range.maximum, -range.minimum};
}

/*
 * While the upper class is mere outliers, the range is cut at its threshold, which is the lowest of
 * those that part the same values. Outliers below are treated so after a change of sign.
 */
gpuimg_status gi_otsu_level(gi_work *work, const gi_field *field, gi_extremes *range, double *level)
{
    cut found;
    GI_TRY(find_cut(work, field, 1, *range, &found));
    *level = found.level;
    if (gi_field_pieces(field, 1) < MIN_POINTS_WITH_OUTLIERS)
        return GPUIMG_OK;
    float sign = 1;
    gi_extremes rest = *range;
    for (int round = 0; round < MAX_ROUNDS && found.above > 0; round++) {
        if (fmin(found.below, found.above) >= MIN_CLASS) {
            *level = sign * found.level;
            *range = times(rest, sign);
            break;
        }
        if (found.above <= found.below) {
            rest.maximum = found.threshold;
        } else {
            rest = times(rest, -1);
            sign = -sign;
        }
        GI_TRY(find_cut(work, field, sign, rest, &found));
    }
    return GPUIMG_OK;
}

gpuimg_status gi_corners_below(gi_work *work, const gi_field *field, double level, int *count)
{
    const gpuimg_layout *layout = gpuimg_array_layout(field->samples);
    const size_t slice = (size_t)field->grid.size[1];
    const size_t rows[] = {0, slice - 1, layout->height - slice, layout->height - 1};
    *count = 0;
    for (int k = 0; k < 8; k++) {
        float sample = 0;
        const gpuimg_image one = {{1, 1, 1, layout->type}, &sample, sizeof sample};
        GI_TRY(gi_read(work, field->samples,
                       rows[k / 2] * (size_t)field->grid.stride + (k % 2 ? layout->width - 1 : 0),
                       1, &sample));
        *count += gi_sample(&one, 0, 0, 0) < level;
    }
    return GPUIMG_OK;
}
