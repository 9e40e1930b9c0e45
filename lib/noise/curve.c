/*
 * Each bin votes with a bounded weight, so a border or a dark ground, however large, is outvoted by
 * the other brightnesses. Texture can only raise a bin's floor, so fits prefer to pass below bins.
 */
#include "noise/curve.h"

#include "base/size.h"

#include <math.h>

enum {
    BINS = GI_BRIGHTNESS_BINS,
    BLOCKS_IN_A_BIN = 24, /* at least */
    FULL_VOTE = 60,       /* blocks on the floor */
};

/* A fit explains a bin if the logarithms of their variances differ by less. */
static const double tolerance = 0.35;

static const double tiny = 1e-20;

/* From 0 to 1. The root resolves dark values finely, where photon noise changes fastest. */
static double position_of(const gi_profile *profile, double brightness)
{
    const double range = profile->brightest - profile->darkest;
    return range > 0 ? sqrt(fmax(brightness - profile->darkest, 0) / range) : 0;
}

static size_t bin_of(const gi_profile *profile, const gi_reading *reading)
{
    return gi_min((size_t)(BINS * position_of(profile, reading->brightness)), BINS - 1);
}

gi_profile gi_profile_of(const gi_reading *readings, size_t count, gi_reading *sorted,
                         float *scratch)
{
    gi_profile profile = {.darkest = INFINITY, .brightest = -INFINITY};
    for (size_t i = 0; i < count; i++) {
        const double brightness = readings[i].brightness;
        profile.darkest = brightness < profile.darkest ? brightness : profile.darkest;
        profile.brightest = brightness > profile.brightest ? brightness : profile.brightest;
    }

    /* A counting sort, after which ends[b] is the end of bin b. */
    size_t ends[BINS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        ends[bin_of(&profile, &readings[i]) + 1]++;
    for (size_t bin = 1; bin < BINS; bin++)
        ends[bin] += ends[bin - 1];
    for (size_t i = 0; i < count; i++)
        sorted[ends[bin_of(&profile, &readings[i])]++] = readings[i];

    for (size_t bin = 0, begin = 0; begin < count; bin++) {
        const size_t end = ends[bin];
        if (end < count && (end - begin < BLOCKS_IN_A_BIN || count - end < BLOCKS_IN_A_BIN / 2))
            continue;
        profile.floors[profile.count++] = gi_find_floor(sorted + begin, end - begin, scratch);
        begin = end;
    }
    return profile;
}

static double weighted_quantile(const double *values, const double *weights, size_t count,
                                double fraction)
{
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += weights[i];
    double quantile = INFINITY;
    for (size_t i = 0; i < count; i++) {
        double below = 0;
        for (size_t j = 0; j < count; j++)
            below += values[j] <= values[i] ? weights[j] : 0;
        quantile = below >= fraction * total ? fmin(quantile, values[i]) : quantile;
    }
    return quantile;
}

static double vote_of(const gi_floor *floor)
{
    return sqrt((double)gi_min(floor->count, FULL_VOTE));
}

/* About 1 for white noise. */
static double low_band_ratio(const gi_floor *floor)
{
    const float *energies = floor->mean.energies;
    return energies[GI_LOW_BAND] / (energies[GI_CORNER_BAND] + tiny);
}

bool gi_profile_is_white(const gi_profile *profile)
{
    double ratios[BINS];
    double weights[BINS];
    for (size_t i = 0; i < profile->count; i++) {
        ratios[i] = low_band_ratio(&profile->floors[i]);
        weights[i] = vote_of(&profile->floors[i]);
    }
    return weighted_quantile(ratios, weights, profile->count, 0.2) < 2;
}

/* The bins as points to fit. The weights add up to 1. */
typedef struct points {
    size_t count;
    double brightness[BINS], variances[BINS], weights[BINS];
} points;

/* Restores the variance that clipping has removed, in the bins above a brightness. */
static points points_of(const gi_profile *profile, bool is_white, double clipped_above)
{
    points p = {.count = profile->count};
    double total = 0;
    for (size_t i = 0; i < p.count; i++) {
        const gi_reading *mean = &profile->floors[i].mean;
        const double octave = gi_octave_energy(mean) + tiny;
        p.brightness[i] = mean->brightness;
        p.variances[i] = (is_white ? mean->energies[GI_CORNER_BAND] + tiny : octave) /
                         (mean->brightness > clipped_above ? mean->retained : 1);
        p.weights[i] =
            vote_of(&profile->floors[i]) / sqrt(fmax(mean->energies[GI_LOW_BAND] / octave, 1));
        total += p.weights[i];
    }
    for (size_t i = 0; i < p.count; i++)
        p.weights[i] /= total;
    return p;
}

typedef struct line {
    double gain, offset;
    double loss; /* about the weight of the points that it does not explain */
} line;

static double line_at(line l, double brightness)
{
    return fmax(l.gain * brightness + l.offset, tiny);
}

static double misfit(const points *p, size_t i, line l)
{
    return log(p->variances[i] / line_at(l, p->brightness[i])) / tolerance;
}

static line scored(const points *p, double gain, double offset)
{
    line l = {gain, offset};
    for (size_t i = 0; i < p->count; i++) {
        const double error = misfit(p, i, l);
        l.loss += p->weights[i] * fmin(fabs(error), error > 0 ? 1 : 1.5);
    }
    return l;
}

/* Least squares of the relative errors, over the points that a rough line explains. */
static line refined(const points *p, line rough)
{
    double total = 0, x = 0, y = 0, xx = 0, xy = 0; /* NOLINT(readability-isolate-declaration) */
    for (size_t i = 0; i < p->count; i++) {
        const double expected = line_at(rough, p->brightness[i]);
        const double weight = (fabs(misfit(p, i, rough)) < 1) * p->weights[i] / expected / expected;
        total += weight;
        x += weight * p->brightness[i];
        y += weight * p->variances[i];
        xx += weight * p->brightness[i] * p->brightness[i];
        xy += weight * p->brightness[i] * p->variances[i];
    }
    const double gain = rough.gain > 0 ? (total * xy - x * y) / (total * xx - x * x) : 0;
    if (!(total > 0) || (rough.gain > 0 && !(gain > 0 && isfinite(gain))))
        return rough;
    return (line){gain, (y - gain * x) / total, rough.loss};
}

static line best_constant(const points *p)
{
    line best = {.loss = INFINITY};
    for (size_t i = 0; i < p->count; i++) {
        const line l = scored(p, 0, p->variances[i]);
        best = l.loss < best.loss ? l : best;
    }
    return refined(p, best);
}

/* Tries the line through each pair of points. The loss is infinite if none rises. */
static line best_rising_line(const points *p)
{
    line best = {.loss = INFINITY};
    for (size_t i = 0; i < p->count; i++) {
        for (size_t j = i + 1; j < p->count; j++) {
            const double gain =
                (p->variances[j] - p->variances[i]) / (p->brightness[j] - p->brightness[i]);
            if (!(gain > 0 && isfinite(gain)))
                continue;
            const line l = scored(p, gain, p->variances[i] - gain * p->brightness[i]);
            best = l.loss < best.loss ? l : best;
        }
    }
    return isfinite(best.loss) ? refined(p, best) : best;
}

/*
 * A low running quantile, kept within a plausible factor of the overall one. Floors with a white
 * spectrum are no texture, and may be as high as they are.
 */
static double free_value(const gi_profile *profile, const points *p, double position)
{
    const double fraction = 0.17;
    double nearby[BINS];
    double ratios[BINS];
    for (size_t i = 0; i < p->count; i++) {
        nearby[i] =
            p->weights[i] * exp(-fabs(position_of(profile, p->brightness[i]) - position) / 0.15);
        ratios[i] = low_band_ratio(&profile->floors[i]);
    }
    const double overall = weighted_quantile(p->variances, p->weights, p->count, fraction);
    const double local = weighted_quantile(p->variances, nearby, p->count, fraction);
    const bool is_white = weighted_quantile(ratios, nearby, p->count, 0.5) < 1.4;
    return fmax(is_white ? local : fmin(local, overall * 5), overall / 8);
}

static gi_shape simplest_shape(line constant, line rising, bool is_white)
{
    const double margin = 0.15; /* by which a slope must lower the loss */
    if (constant.loss < 0.5 && constant.loss < rising.loss + margin)
        return GI_CONSTANT_SHAPE;
    if (rising.loss < (is_white ? 0.5 : 0.35) && rising.loss < constant.loss - margin)
        return GI_LINEAR_SHAPE;
    return GI_FREE_SHAPE;
}

gi_fit gi_fit_curve(const gi_profile *profile, bool is_white, gi_shape shape)
{
    /* A count of no photons is the lowest sample, but it is not clipped. */
    const points counted =
        points_of(profile, is_white, (profile->darkest + profile->brightest) / 2);
    const points unclipped = points_of(profile, is_white, -INFINITY);
    const line constant = best_constant(&unclipped);
    const line rising = best_rising_line(&counted);

    gi_fit fit = {shape == GI_ANY_SHAPE ? simplest_shape(constant, rising, is_white) : shape};
    if (fit.shape == GI_LINEAR_SHAPE && !isfinite(rising.loss))
        fit.shape = GI_CONSTANT_SHAPE;
    const line chosen = fit.shape == GI_LINEAR_SHAPE ? rising : constant;
    if (fit.shape == GI_LINEAR_SHAPE) {
        fit.gain = rising.gain;
        fit.offset = rising.offset;
    }

    /* A lone photon on black is noise too. The Anscombe transform adds such a term likewise. */
    const double lone_photon = 0.1 * chosen.gain * chosen.gain;
    for (int k = 0; k < GI_KNOTS; k++) {
        const double position = k / (GI_KNOTS - 1.0);
        const double knot =
            profile->darkest + (profile->brightest - profile->darkest) * position * position;
        fit.curve.knots[k] = knot;
        fit.curve.values[k] = fit.shape == GI_FREE_SHAPE
                                  ? free_value(profile, &unclipped, position)
                                  : fmax(line_at(chosen, knot), lone_photon) + lone_photon;
    }
    return fit;
}
