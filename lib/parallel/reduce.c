#include "parallel/reduce.h"

#include "base/image.h"
#include "base/size.h"
#include "parallel/samples.h"

#include <gpuimg/parallel.h>

#include <math.h>
#include <stdlib.h>

extern const gi_source gi_cl_parallel_reduce;

enum {
    MAX_VECTORS = 4096, /* for one work-item */
};

/* These two are as in the kernel. */
typedef struct term_params {
    float scale, centre;
    float power, unit;
} term_params;

typedef struct part {
    union {
        int64_t exact;
        float pair[2];
    } sums[GI_SUM_COUNT];
    float minimum, maximum;
    int64_t count;
} part;

static bool is_integer(const gpuimg_array *array)
{
    return !array || !gi_is_float(gpuimg_array_layout(array)->type);
}

/* A power of two that brings `largest` near 1, which scales floats without rounding them. */
static float scale_for(double largest)
{
    if (largest == 0 || !isfinite(largest))
        return 1;
    return (float)exp2(-fmax(fmin(logb(largest), 126), -126));
}

static long double add_sums(const part *parts, size_t count, int which, bool exact)
{
    long double sum = 0;
    for (const part *p = parts; p < parts + count; p++) {
        const float *pair = p->sums[which].pair;
        sum += exact ? (long double)p->sums[which].exact
                     : (long double)pair[0] + (isfinite(pair[0]) ? pair[1] : 0);
    }
    return sum;
}

/* A GPU leaves a thousand parts, so what is not wanted is worth leaving out. */
static gi_totals add_parts(const part *parts, size_t count, unsigned wanted, bool exact,
                           long double scale)
{
    gi_totals totals = {0};
    for (int i = 0; i < GI_SUM_COUNT; i++)
        if (wanted & GI_WANT(i))
            totals.sums[i] = add_sums(parts, count, i, exact);
    float minimum = NAN;
    float maximum = NAN;
    for (const part *p = parts; p < parts + count; p++) {
        minimum = p->minimum < minimum || isnan(minimum) ? p->minimum : minimum;
        maximum = p->maximum > maximum || isnan(maximum) ? p->maximum : maximum;
        totals.count += (double)p->count;
    }
    totals.minimum = (double)(minimum / scale);
    totals.maximum = (double)(maximum / scale);
    totals.sums[GI_SUM] /= scale;
    totals.sums[GI_MAGNITUDES] /= scale;
    totals.sums[GI_SQUARES] /= scale * scale;
    return totals;
}

gpuimg_status gi_total(gi_work *work, const gi_terms *terms, unsigned wanted, gi_totals *totals)
{
    gi_extent extent;
    GI_TRY(gi_extent_of(terms->image, terms->skip_alpha, &extent, work->error));
    const bool exact = is_integer(terms->image) && is_integer(terms->other) && terms->centre == 0 &&
                       !(wanted & GI_WANT(GI_POWERS));
    const gpuimg_array *other = terms->other ? terms->other : terms->image;
    gi_program *program = NULL;
    GI_TRY(gi_program_get(work, &gi_cl_parallel_reduce, &program,
                          "#define SAMPLE %s\n#define OTHER %s\n#define HAS_OTHER %d\n"
                          "#define WANTED %u\n#define EXACT %d",
                          gi_kernel_type(gpuimg_array_layout(terms->image)->type),
                          gi_kernel_type(gpuimg_array_layout(other)->type), terms->other != NULL,
                          wanted, exact));

    const float scale = exact ? 1 : scale_for(terms->largest);
    const term_params how = {scale, terms->centre * scale, (float)terms->power,
                             (float)(terms->largest * scale)};
    const size_t vectors = (size_t)extent.vectors;
    const size_t groups = gi_max(gi_groups_for(program, vectors),
                                 gi_divide_up(vectors, MAX_VECTORS * gi_program_group(program)));
    const size_t words = groups * sizeof(part) / sizeof(uint64_t);
    gpuimg_array *list = NULL;
    GI_TRY(gi_list(work, GPUIMG_U64, words, NULL, &list));
    GI_TRY(GI_LAUNCH(work, program, "reduce", groups, GI_ARRAY(terms->image), GI_ARRAY(other),
                     GI_STRUCT(extent), GI_STRUCT(how), GI_ARRAY(list)));

    part *parts = malloc(groups * sizeof *parts);
    if (!parts)
        return GI_NO_MEMORY(work->error);
    const gpuimg_status status = gi_read(work, list, 0, words, parts);
    if (status == GPUIMG_OK)
        *totals = add_parts(parts, groups, wanted, exact, scale);
    free(parts);
    gi_discard(work, list);
    return status;
}

/* Whether a sum of floats is so far from both ends of their range that nothing was lost. */
static bool is_safe(long double sum)
{
    return sum > 1e-20L && sum < 1e38L;
}

gpuimg_status gi_norm(gi_work *work, gi_terms terms, double *norm)
{
    gi_totals totals;
    const int kind = terms.power == 1 ? GI_MAGNITUDES : terms.power == 2 ? GI_SQUARES : GI_POWERS;
    if (kind != GI_POWERS) {
        GI_TRY(gi_total(work, &terms, GI_WANT(kind), &totals));
        *norm = (double)powl(totals.sums[kind], 1 / (long double)terms.power);
        if (is_safe(totals.sums[kind]))
            return GPUIMG_OK;
    }

    GI_TRY(gi_total(work, &terms, GI_WANT(GI_MIN_TERM) | GI_WANT(GI_MAX_TERM), &totals));
    *norm = terms.largest = fmax(fmax(-totals.minimum, totals.maximum), 0);
    if (isinf(terms.power) || isinf(terms.largest) || terms.largest == 0)
        return GPUIMG_OK;
    GI_TRY(gi_total(work, &terms, GI_WANT(kind), &totals));
    *norm = (double)powl(totals.sums[kind], 1 / (long double)terms.power) *
            (kind == GI_POWERS ? terms.largest : 1);
    return GPUIMG_OK;
}

static gpuimg_status check(const gpuimg_array *array, const gpuimg_reduce_params *params,
                           gpuimg_error *error)
{
    const gpuimg_array *other = params->other;
    if ((unsigned)params->kind > GPUIMG_REDUCE_COUNT)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "unknown reduction %d", (int)params->kind);
    if (params->kind == GPUIMG_REDUCE_DOT && !other)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "a dot product needs a second array");
    if (other && (gi_array_device(other) != gi_array_device(array) ||
                  !gi_same_storage(gpuimg_array_layout(array), gpuimg_array_layout(other))))
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "the two arrays differ in device, size, channels or type");
    if (!(params->power >= 0))
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "the power of a norm must be positive");
    return GPUIMG_OK;
}

static gpuimg_status reduce(gi_work *work, const gpuimg_array *array,
                            const gpuimg_reduce_params *params, double *result)
{
    GI_TRY(check(array, params, work->error));
    gi_terms terms = {.image = array, .other = params->other, .skip_alpha = params->skip_alpha};
    if (params->kind == GPUIMG_REDUCE_NORM) {
        terms.centre = (float)params->centre;
        terms.power = params->power == 0 ? 2 : params->power;
        return gi_norm(work, terms, result);
    }

    static const int total_for[] = {
        [GPUIMG_REDUCE_SUM] = GI_SUM,          [GPUIMG_REDUCE_DOT] = GI_PRODUCTS,
        [GPUIMG_REDUCE_MIN] = GI_MIN_TERM,     [GPUIMG_REDUCE_MAX] = GI_MAX_TERM,
        [GPUIMG_REDUCE_COUNT] = GI_TERM_COUNT,
    };
    const int total = total_for[params->kind];
    gi_totals totals;
    GI_TRY(gi_total(work, &terms, GI_WANT(total), &totals));
    if (total < GI_SUM_COUNT)
        *result = (double)totals.sums[total];
    else if (total == GI_TERM_COUNT)
        *result = totals.count;
    else
        *result = total == GI_MIN_TERM ? totals.minimum : totals.maximum;
    return GPUIMG_OK;
}

gpuimg_status gpuimg_reduce(const gpuimg_array *array, const gpuimg_reduce_params *params,
                            double *result, gpuimg_error *error)
{
    gpuimg_reduce_params ours;
    gi_params_copy(&ours, sizeof ours, params);
    gi_work work = {.device = gi_array_device(array), .error = error};
    return gi_work_end(&work, reduce(&work, array, &ours, result));
}
