#include "blur/matrix.h"

#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SHORT_AXIS = 32,   /* decimating so few samples would save nothing */
    SEGMENT = 256,     /* inputs in a partial sum */
    LONG_SPACING = 32, /* from this decimation on, sums are taken in segments */
};

/* Aliasing changes a weight by 2 exp(-(pi sigma / k)^2 / 2) of itself, which this makes 2e-4. */
static const double sigma_per_spacing = 1.37;

/* A Gaussian of this many lengths leaves 1.5e-5 of the slowest cosine: the result is the mean. */
static const double widest_sigma = 1.5;

/* One Gaussian, cut at four deviations, and the points at which it is evaluated. */
typedef struct kernel {
    double sigma;
    int64_t radius;
    int64_t spacing; /* 1 if the axis is not decimated */
    int64_t start;   /* the first point, which may lie before the axis */
    int64_t points;
    int64_t length; /* of the axis */
    double *taps;   /* by distance; they sum to 1 over both sides */
} kernel;

static int64_t min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static int64_t modulo(int64_t n, int64_t period)
{
    return (n % period + period) % period;
}

static int64_t reflect(int64_t i, int64_t length)
{
    if (i >= 0 && i < length)
        return i;
    const int64_t phase = modulo(i, 2 * length);
    return phase < length ? phase : 2 * length - 1 - phase;
}

static kernel kernel_of(const gi_blur_axis *axis)
{
    const int64_t length = (int64_t)axis->length;
    const double sigma = length > 1 ? fmin(axis->sigma, widest_sigma * (double)length) : 0;
    kernel k = {sigma, llround(4 * sigma), .spacing = 1, .points = length, .length = length};
    if (k.radius <= GI_NARROW_RADIUS || length <= SHORT_AXIS)
        return k;
    k.sigma = sigma / sqrt(2);
    k.radius = (int64_t)ceil(4 * k.sigma);
    k.spacing = (int64_t)(sigma / sigma_per_spacing);
    k.start = modulo(k.radius - (int64_t)axis->origin, k.spacing) - k.radius;
    k.points = (length - 1 + k.radius - k.start) / k.spacing + 1;
    return k;
}

static void fill_taps(const kernel *k)
{
    double sum = k->taps[0] = 1;
    for (int64_t i = 1; i <= k->radius; i++) {
        k->taps[i] = exp(-0.5 * pow((double)i / k->sigma, 2));
        sum += 2 * k->taps[i];
    }
    for (int64_t i = 0; i <= k->radius; i++)
        k->taps[i] /= sum;
}

size_t gi_blur_radius(const gi_blur_axis *axis)
{
    const kernel k = kernel_of(axis);
    return (size_t)(k.spacing > 1 ? 2 * k.radius : k.radius);
}

void gi_narrow_taps(const gi_blur_axis *axis, float *taps)
{
    double exact[GI_NARROW_RADIUS + 1];
    kernel k = kernel_of(axis);
    k.taps = exact;
    fill_taps(&k);
    for (int64_t i = 0; i <= k.radius; i++)
        taps[i] = (float)exact[i];
}

static gpuimg_status add_block(gi_matrix *m, int64_t first, int64_t count, size_t row,
                               gpuimg_error *error)
{
    gi_block *grown = gi_grow(m->blocks, &m->block_capacity, m->block_count + 1, sizeof *grown);
    if (!grown)
        return GI_NO_MEMORY(error);
    m->blocks = grown;
    grown[m->block_count++] = (gi_block){(int32_t)first, (int32_t)count, (int32_t)row};
    return GPUIMG_OK;
}

/* Appends rows of zeros to the table. */
static gpuimg_status add_rows(gi_matrix *m, size_t count, gpuimg_error *error)
{
    void *grown = gi_grow(m->table, &m->row_capacity, m->rows + count, sizeof *m->table);
    if (!grown)
        return GI_NO_MEMORY(error);
    m->table = grown;
    memset(m->table + m->rows, 0, count * sizeof *m->table);
    m->rows += count;
    return GPUIMG_OK;
}

/* Lets the last block use the rows of the one `period` before it, if they are equal. */
static void share_rows(gi_matrix *m, size_t period)
{
    if (m->block_count <= period)
        return;
    gi_block *last = &m->blocks[m->block_count - 1];
    const gi_block *earlier = last - period;
    if (last->count == earlier->count &&
        memcmp(m->table + last->weights, m->table + earlier->weights,
               (size_t)last->count * sizeof *m->table) == 0) {
        m->rows -= (size_t)last->count;
        last->weights = earlier->weights;
    }
}

/* The matrix that evaluates the Gaussian at the kernel's points. */
static gpuimg_status make_analysis(const kernel *k, gi_matrix *m, gpuimg_error *error)
{
    m->outputs = (size_t)k->points;
    for (int64_t point = 0; point < k->points; point += GI_BLOCK_OUTPUTS) {
        const int64_t outputs = min(GI_BLOCK_OUTPUTS, k->points - point);
        const int64_t centre = k->start + point * k->spacing;
        int64_t first = k->length;
        int64_t last = 0;
        for (int64_t i = -k->radius; i <= (outputs - 1) * k->spacing + k->radius; i++) {
            first = min(first, reflect(centre + i, k->length));
            last = max(last, reflect(centre + i, k->length));
        }
        const size_t row = m->rows;
        GI_TRY(add_rows(m, (size_t)(last - first + 1), error));
        GI_TRY(add_block(m, first, last - first + 1, row, error));
        for (int64_t j = 0; j < outputs; j++) {
            for (int64_t i = -k->radius; i <= k->radius; i++) {
                const int64_t input = reflect(centre + j * k->spacing + i, k->length);
                m->table[row + (size_t)(input - first)][j] += (float)k->taps[llabs(i)];
            }
        }
        share_rows(m, 1);
    }
    return GPUIMG_OK;
}

static int64_t first_point_near(const kernel *k, int64_t x)
{
    return (x - k->radius - k->start + k->spacing - 1) / k->spacing;
}

static int64_t last_point_near(const kernel *k, int64_t x)
{
    return (x + k->radius - k->start) / k->spacing;
}

static double tap_between(const kernel *k, int64_t point, int64_t x)
{
    return k->taps[llabs(k->start + point * k->spacing - x)];
}

/* The matrix that interpolates between the points. The weights of each output sum to 1. */
static gpuimg_status make_synthesis(const kernel *k, gi_matrix *m, gpuimg_error *error)
{
    m->outputs = (size_t)k->length;
    for (int64_t left = 0; left < k->length; left += GI_BLOCK_OUTPUTS) {
        const int64_t right = min(left + GI_BLOCK_OUTPUTS, k->length) - 1;
        const int64_t first = first_point_near(k, left);
        const int64_t count = last_point_near(k, right) - first + 1;
        const size_t row = m->rows;
        GI_TRY(add_rows(m, (size_t)count, error));
        GI_TRY(add_block(m, first, count, row, error));
        for (int64_t x = left; x <= right; x++) {
            const int64_t from = first_point_near(k, x);
            const int64_t to = last_point_near(k, x);
            double sum = 0;
            for (int64_t point = from; point <= to; point++)
                sum += tap_between(k, point, x);
            for (int64_t point = from; point <= to; point++)
                m->table[row + (size_t)(point - first)][x - left] =
                    (float)(tap_between(k, point, x) / sum);
        }
        share_rows(m, (size_t)k->spacing);
    }
    return GPUIMG_OK;
}

/*
 * Replaces the blocks of `partial` by their segments, and makes `total` add those up. Short sums
 * round less, and give a GPU more work-items. Segments end at the same samples in every tile.
 */
static gpuimg_status split_blocks(const gi_block *blocks, size_t count, int64_t origin,
                                  gi_matrix *partial, gi_matrix *total, gpuimg_error *error)
{
    for (const gi_block *block = blocks; block < blocks + count; block++) {
        const size_t before = partial->block_count;
        const int64_t end = block->first + block->count;
        for (int64_t from = block->first, to = 0; from < end; from = to) {
            to = min(end, from + SEGMENT - (from + origin) % SEGMENT);
            GI_TRY(add_block(partial, from, to - from,
                             (size_t)(block->weights + from - block->first), error));
        }
        const size_t sums = (partial->block_count - before) * GI_BLOCK_OUTPUTS;
        GI_TRY(add_block(total, (int64_t)(before * GI_BLOCK_OUTPUTS), (int64_t)sums, 0, error));
        if (sums > total->rows)
            GI_TRY(add_rows(total, sums - total->rows, error));
    }
    for (size_t row = 0; row < total->rows; row++)
        total->table[row][row % GI_BLOCK_OUTPUTS] = 1;
    total->outputs = partial->outputs;
    partial->outputs = partial->block_count * GI_BLOCK_OUTPUTS;
    return GPUIMG_OK;
}

static gpuimg_status make_factors(const kernel *k, int64_t origin, gi_factors *factors,
                                  gpuimg_error *error)
{
    gi_matrix *first = &factors->analysis[0];
    GI_TRY(make_analysis(k, first, error));
    if (k->spacing > 1)
        GI_TRY(make_synthesis(k, &factors->synthesis, error));
    if (k->spacing < LONG_SPACING)
        return GPUIMG_OK;

    const gi_matrix whole = *first;
    first->blocks = NULL;
    first->block_count = first->block_capacity = 0;
    const gpuimg_status status =
        split_blocks(whole.blocks, whole.block_count, origin, first, &factors->analysis[1], error);
    free(whole.blocks);
    return status;
}

gpuimg_status gi_factorise(const gi_blur_axis *axis, gi_factors *factors, gpuimg_error *error)
{
    kernel k = kernel_of(axis);
    k.taps = calloc((size_t)k.radius + 1, sizeof *k.taps);
    if (!k.taps)
        return GI_NO_MEMORY(error);
    fill_taps(&k);
    const gpuimg_status status = make_factors(&k, (int64_t)axis->origin, factors, error);
    free(k.taps);
    return status;
}

static void free_matrix(gi_matrix *m)
{
    free(m->blocks);
    free(m->table);
}

void gi_factors_free(gi_factors *factors)
{
    free_matrix(&factors->analysis[0]);
    free_matrix(&factors->analysis[1]);
    free_matrix(&factors->synthesis);
}
