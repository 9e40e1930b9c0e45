#include "objects/measure.h"

#include "base/image.h"
#include "base/memory.h"
#include "base/size.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

extern const gi_source gi_cl_objects_measure;

/* As in the kernel. */
typedef struct totals {
    uint64_t pixels;
    uint64_t sums[3], squares[3];
    uint64_t products[3]; /* xy, xz, yz */
    uint64_t sixths[2], half_diagonals;
    uint64_t values, value_squares, high_squares;
    uint32_t first[3], least; /* complements */
    uint32_t last[3], largest;
} totals;

enum {
    /* Labels index the table directly if the largest is below this plus a 64th of the pixels. */
    DENSE_LABELS = 1 << 16,
    WORDS = sizeof(totals) / sizeof(uint64_t),
};

static gpuimg_status get_program(gi_work *work, gi_program **program)
{
    return gi_program_get(work, &gi_cl_objects_measure, program, "%s", "");
}

gpuimg_status gi_as_labels(gi_work *work, gpuimg_array *image, gi_dims grid, const char *what,
                           gpuimg_array **labels)
{
    const gpuimg_layout *layout = gpuimg_array_layout(image);
    *labels = image;
    if (layout->channels > 1)
        return GI_FAIL(work->error, GPUIMG_ERROR_INPUT,
                       "%s must have one channel, not %u; `label` makes labels of a mask", what,
                       layout->channels);
    if (layout->type == GPUIMG_U32)
        return GPUIMG_OK;
    gi_program *program = NULL;
    gpuimg_array *flag = NULL;
    uint32_t is_invalid = 0;
    GI_TRY(get_program(work, &program));
    GI_TRY(gi_dims_array(work, grid, GPUIMG_U32, labels));
    GI_TRY(gi_zeros(work, GPUIMG_U32, 1, &flag));
    GI_TRY(GI_LAUNCH(work, program, "to_labels", gi_dims_groups(program, grid), GI_ARRAY(image),
                     GI_STRUCT(grid), GI_INT(layout->type), GI_ARRAY(*labels), GI_ARRAY(flag)));
    GI_TRY(gi_read(work, flag, 0, 1, &is_invalid));
    gi_discard(work, flag);
    if (is_invalid)
        return GI_FAIL(work->error, GPUIMG_ERROR_INPUT,
                       "%s must be whole numbers from 0 to 4294967295; threshold and label make "
                       "such of a picture",
                       what);
    return GPUIMG_OK;
}

/* The labels that occur, in rising order. */
typedef struct key_list {
    uint32_t *items;
    size_t count, capacity;
} key_list;

static int compare_keys(const void *a, const void *b)
{
    const uint32_t left = *(const uint32_t *)a;
    const uint32_t right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

/* Every label occurs at least once where neither the pixel to the left nor the one above has it. */
static gpuimg_status list_keys(gpuimg_array *labels, key_list *keys, gpuimg_error *error)
{
    gpuimg_image view;
    GI_TRY(gpuimg_array_view(labels, &view, error));
    for (size_t y = 0; y < view.layout.height; y++) {
        const uint32_t *row = gi_row(&view, y);
        const uint32_t *above = y > 0 ? gi_row(&view, y - 1) : NULL;
        for (size_t x = 0; x < view.layout.width; x++) {
            if (!row[x] || (x > 0 && row[x - 1] == row[x]) || (above && above[x] == row[x]))
                continue;
            uint32_t *grown = gi_grow(keys->items, &keys->capacity, keys->count + 1, sizeof *grown);
            if (!grown)
                return GI_NO_MEMORY(error);
            keys->items = grown;
            grown[keys->count++] = row[x];
        }
    }
    if (!keys->items)
        return GPUIMG_OK;
    qsort(keys->items, keys->count, sizeof *keys->items, compare_keys);
    size_t distinct = 1;
    for (size_t i = 1; i < keys->count; i++)
        if (keys->items[i] != keys->items[distinct - 1])
            keys->items[distinct++] = keys->items[i];
    keys->count = distinct;
    return GPUIMG_OK;
}

/* The mean of some integers, as a whole number and the rest of their sum. */
typedef struct mean {
    uint64_t whole, rest;
} mean;

static mean mean_of(uint64_t sum, uint64_t count)
{
    return (mean){sum / count, sum % count};
}

/* Centres on the whole numbers first, which is exact even where the terms wrap around. */
static double covariance(uint64_t products, mean a, mean b, uint64_t count)
{
    const int64_t centred =
        (int64_t)(products - a.whole * b.whole * count - a.whole * b.rest - b.whole * a.rest);
    const double n = (double)count;
    return ((double)centred - (double)a.rest * (double)b.rest / n) / n;
}

static void describe_ellipse(const double v[3], double xy, gi_properties *region)
{
    const double difference = v[0] - v[1];
    const double larger = (v[0] + v[1] + sqrt(difference * difference + 4 * xy * xy)) / 2;
    region->major = 4 * sqrt(larger);
    region->minor = larger > 0 ? 4 * sqrt(fmax(v[0] * v[1] - xy * xy, 0) / larger) : 0;
    region->angle = atan2(2 * xy, difference) * (90 / M_PI);
    region->diameter = sqrt(region->size * (4 / M_PI));
}

/* The eigenvalues of a symmetric matrix of three rows, by Smith's formula. */
static void describe_ellipsoid(const double v[3], const double c[3], gi_properties *region)
{
    const double centre = (v[0] + v[1] + v[2]) / 3;
    const double d[3] = {v[0] - centre, v[1] - centre, v[2] - centre};
    const double spread = sqrt((d[0] * d[0] + d[1] * d[1] + d[2] * d[2]) / 6 +
                               (c[0] * c[0] + c[1] * c[1] + c[2] * c[2]) / 3);
    const double determinant = d[0] * d[1] * d[2] + 2 * c[0] * c[1] * c[2] - d[0] * c[2] * c[2] -
                               d[1] * c[1] * c[1] - d[2] * c[0] * c[0];
    const double cosine = spread > 0 ? determinant / (2 * spread * spread * spread) : 0;
    const double phase = acos(fmin(fmax(cosine, -1), 1)) / 3;
    const double least = centre + 2 * spread * cos(phase + 2 * M_PI / 3);
    region->major = sqrt(20 * (centre + 2 * spread * cos(phase)));
    region->minor = v[0] * v[1] * v[2] > 0 ? sqrt(20 * fmax(least, 0)) : 0;
    region->diameter = cbrt(region->size * (6 / M_PI));
    region->angle = region->perimeter = NAN;
}

static void describe_shape(const totals *t, bool is_volume, const double spacing[3],
                           gi_properties *region)
{
    mean means[3] = {0};
    double variances[3] = {0};
    double covariances[3] = {0};
    region->pixels = (int64_t)t->pixels;
    region->size = (double)t->pixels;
    for (int i = 0; i < 2 + is_volume; i++) {
        means[i] = mean_of(t->sums[i], t->pixels);
        variances[i] =
            covariance(t->squares[i], means[i], means[i], t->pixels) * spacing[i] * spacing[i];
        for (int j = 0; j < i; j++)
            covariances[i + j - 1] =
                covariance(t->products[i + j - 1], means[i], means[j], t->pixels) * spacing[i] *
                spacing[j];
        region->size *= spacing[i];
        region->centre[i] = (double)t->sums[i] / (double)t->pixels;
        region->first[i] = ~t->first[i];
        region->last[i] = t->last[i];
    }
    region->perimeter =
        ((double)t->sixths[0] * spacing[0] + (double)t->sixths[1] * spacing[1]) / 6 +
        (double)t->half_diagonals * sqrt(spacing[0] * spacing[0] + spacing[1] * spacing[1]) / 2;
    if (is_volume)
        describe_ellipsoid(variances, covariances, region);
    else
        describe_ellipse(variances, covariances[0], region);
}

static void describe_values(const totals *t, gpuimg_type type, gi_properties *region)
{
    const double n = (double)t->pixels;
    const double least = gi_value_of_key(~t->least, type);
    const double largest = gi_value_of_key(t->largest, type);
    if (!type || isnan(least) || isnan(largest))
        return;
    region->minimum = least;
    region->maximum = largest;
    if (isinf(least) || isinf(largest)) {
        region->sum = least + largest;
    } else if (type < GPUIMG_F32) {
        const mean m = mean_of(t->values, t->pixels);
        region->sum = (double)t->values;
        region->deviation = sqrt(covariance(t->value_squares, m, m, t->pixels));
    } else {
        /* The kernel added up multiples of this step, above the least value. */
        const int exponent = ilogb(fmax(fmax(-least, largest), 0x1p-126));
        const double step = type == GPUIMG_F32 ? ldexp(1, exponent - 30) : 1;
        const double above = (double)t->values / n;
        const double squares = (double)t->high_squares * 0x1p32 + (double)t->value_squares;
        region->sum = (round(least / step) * n + (double)t->values) * step;
        region->deviation = sqrt(fmax(squares / n - above * above, 0)) * step;
    }
    region->mean = region->sum / n;
}

typedef struct survey {
    gpuimg_array *labels;
    const gpuimg_array *intensity;
    gi_dims grid;
    const double *spacing;
    key_list keys; /* empty if the labels are dense */
    size_t rows;
} survey;

static gpuimg_status add_up(gi_work *work, const survey *s, gpuimg_type type, gpuimg_array **table)
{
    gi_program *program = NULL;
    gpuimg_array *keys = NULL;
    GI_TRY(get_program(work, &program));
    if (s->keys.items)
        GI_TRY(gi_list(work, GPUIMG_U32, s->rows, s->keys.items, &keys));
    GI_TRY(gi_zeros(work, GPUIMG_U64, s->rows * WORDS, table));
    for (int is_second = 0; is_second <= (type >= GPUIMG_F32); is_second++)
        GI_TRY(GI_LAUNCH(work, program, "add_up", gi_dims_groups(program, s->grid),
                         GI_ARRAY(s->labels), GI_STRUCT(s->grid), GI_ARRAY(keys),
                         GI_SCALAR(uint32_t, s->rows), GI_ARRAY(s->intensity), GI_INT(type),
                         GI_INT(is_second), GI_ARRAY(*table)));
    gi_discard(work, keys);
    return GPUIMG_OK;
}

static gpuimg_status measure(gi_work *work, survey *s, gi_properties **regions, size_t *count)
{
    const gi_dims g = s->grid;
    const double pixels = (double)g.width * g.rows;
    const double longest = fmax(g.width, fmax(g.height, g.depth));
    if (pixels * longest * longest > 0x1p66)
        return GI_FAIL(work->error, GPUIMG_ERROR_INPUT,
                       "%dx%dx%d is too long to measure, since its moments could overflow; crop it",
                       g.width, g.height, g.depth);
    double least = 0;
    double largest = 0;
    GI_TRY(gi_finite_range(work, s->labels, g, &least, &largest));
    s->rows = (size_t)largest;
    if (largest > DENSE_LABELS + pixels / 64) {
        GI_TRY(list_keys(s->labels, &s->keys, work->error));
        s->rows = s->keys.count;
    }
    if (s->rows == 0)
        return GPUIMG_OK;

    const gpuimg_type type = s->intensity ? gpuimg_array_layout(s->intensity)->type : 0;
    gpuimg_array *table = NULL;
    GI_TRY(add_up(work, s, type, &table));
    *regions = malloc(s->rows * sizeof **regions);
    if (!*regions)
        return GI_NO_MEMORY(work->error);

    /* The totals arrive at the end of the regions' memory, and each is used before a region covers
     * it. */
    _Static_assert(sizeof(totals) <= sizeof(gi_properties), "the totals must fit");
    char *arrived = (char *)(*regions + s->rows) - s->rows * sizeof(totals);
    GI_TRY(gi_read(work, table, 0, s->rows * WORDS, arrived));
    gi_discard(work, table);
    for (size_t i = 0; i < s->rows; i++) {
        totals t;
        memcpy(&t, arrived + i * sizeof t, sizeof t);
        if (t.pixels == 0)
            continue;
        gi_properties *region = *regions + (*count)++;
        *region = (gi_properties){s->keys.items ? s->keys.items[i] : (int64_t)i + 1};
        region->mean = region->deviation = region->minimum = region->maximum = region->sum = NAN;
        describe_shape(&t, g.depth > 1, s->spacing, region);
        describe_values(&t, type, region);
    }
    return GPUIMG_OK;
}

gpuimg_status gi_measure_regions(gi_work *work, gpuimg_array *labels, const gpuimg_array *intensity,
                                 gi_dims grid, const double spacing[3], gi_properties **regions,
                                 size_t *count)
{
    survey s = {labels, intensity, grid, spacing};
    *regions = NULL;
    *count = 0;
    const gpuimg_status status = measure(work, &s, regions, count);
    free(s.keys.items);
    return status;
}
