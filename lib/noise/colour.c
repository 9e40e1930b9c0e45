#include "noise/colour.h"

#include "base/size.h"
#include "noise/floor.h"

#include <math.h>

/* NaN if a sample is missing. */
static float total_energy(const gi_block *block, gi_band band)
{
    const float *squares = block->bands[band].squares;
    return squares[0] + squares[1] + squares[2];
}

static void accumulate(struct gi_moments *sum, const struct gi_moments *term, float weight)
{
    for (int c = 0; c < 3; c++) {
        sum->squares[c] += weight * term->squares[c];
        sum->products[c] += weight * term->products[c];
    }
}

static double correlation(const struct gi_moments *m, const double a[3], const double b[3])
{
    const double variances = gi_covariance(m, a, a) * gi_covariance(m, b, b);
    return variances > 0 ? fabs(gi_covariance(m, a, b)) / sqrt(variances) : 0;
}

/* Takes each channel's correlation with the better of the other two, and returns the least. */
static double least_correlation(const struct gi_moments *m)
{
    static const double channels[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    double least = 1;
    for (int c = 0; c < 3; c++)
        least = fmin(least, fmax(correlation(m, channels[c], channels[(c + 1) % 3]),
                                 correlation(m, channels[c], channels[(c + 2) % 3])));
    return least;
}

/*
 * Blocks are weighted so that a few bright edges do not decide alone. The corner band shows how
 * much white noise dilutes the low band, and most of that is discounted.
 */
static double agreement_in(const gi_survey *survey, size_t level, gi_band band)
{
    struct gi_moments sum = {0};
    struct gi_moments corner = {0};
    const gi_block *blocks = gi_blocks_at(survey, level);
    for (size_t i = 0; i < gi_block_count(survey, level); i++) {
        const float energy = total_energy(&blocks[i], band);
        if (energy > 0) {
            accumulate(&sum, &blocks[i].bands[band], 1 / sqrtf(energy));
            accumulate(&corner, &blocks[i].bands[GI_CORNER_BAND], 1 / sqrtf(energy));
        }
    }
    for (int c = 0; c < 3 && band == GI_LOW_BAND; c++)
        sum.squares[c] -= 0.7F * fminf(sum.squares[c], corner.squares[c]);
    return least_correlation(&sum);
}

/* A camera's noise is shared by the channels at the finest scale. Other noise hides that scale. */
double gi_channel_agreement(const gi_survey *survey)
{
    double agreement = agreement_in(survey, 0, GI_MIDDLE_BAND);
    for (size_t level = 0; level < gi_min(survey->levels, 3); level++)
        agreement = fmax(agreement, agreement_in(survey, level, GI_LOW_BAND));
    return agreement;
}

static bool has_noise(const gi_block *block)
{
    const float *flat = block->has_flat_patch;
    return !(flat[0] && flat[1] && flat[2]) && !isnan(total_energy(block, GI_LOW_BAND));
}

/* Sums the top octave over the flatter half of the blocks. Returns false if they are too few. */
static bool measure_noise(const gi_survey *survey, float *scratch, struct gi_moments *sum)
{
    const size_t level = gi_min(1, survey->levels - 1);
    const gi_block *blocks = gi_blocks_at(survey, level);
    const gi_block *end = blocks + gi_block_count(survey, level);
    size_t count = 0;
    for (const gi_block *block = blocks; block < end; block++)
        if (has_noise(block))
            scratch[count++] = total_energy(block, GI_LOW_BAND);
    if (count < 8)
        return false;
    /* Noise that is as faint as the rounding of bytes sets no channel apart. */
    const struct gi_moments faint = {.squares = {1e-5F, 1e-5F, 1e-5F}};
    const float median = gi_order_statistic(scratch, count, count / 2);
    for (const gi_block *block = blocks; block < end; block++) {
        if (has_noise(block) && total_energy(block, GI_LOW_BAND) <= median) {
            accumulate(sum, &block->bands[GI_MIDDLE_BAND], 1);
            accumulate(sum, &block->bands[GI_CORNER_BAND], 1);
            accumulate(sum, &faint, 1);
        }
    }
    return true;
}

/* Subtracts from the luminance the part of its noise that the chrominances predict. */
gi_basis gi_choose_basis(const gi_survey *survey, float *scratch)
{
    gi_basis basis = gi_white_noise(3, 0).basis;
    struct gi_moments noise = {0};
    if (!measure_noise(survey, scratch, &noise))
        return basis;

    double *y = basis.rows[0];
    const double *u = basis.rows[1];
    const double *v = basis.rows[2];
    const double ridge = 0.1 * gi_covariance(&noise, y, y);
    const double uu = gi_covariance(&noise, u, u) + ridge;
    const double vv = gi_covariance(&noise, v, v) + ridge;
    const double uv = gi_covariance(&noise, u, v);
    const double yu = gi_covariance(&noise, y, u);
    const double yv = gi_covariance(&noise, y, v);
    const double determinant = uu * vv - uv * uv;
    if (!(determinant > 0))
        return basis;

    for (int c = 0; c < 3; c++) {
        const double predicted = (vv * yu - uv * yv) * u[c] + (uu * yv - uv * yu) * v[c];
        y[c] = fmax(y[c] - predicted / determinant, 0.03);
    }
    const double length = sqrt(y[0] * y[0] + y[1] * y[1] + y[2] * y[2]);
    for (int c = 0; c < 3; c++)
        y[c] /= length;
    return basis;
}
