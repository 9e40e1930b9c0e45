#include "expr/summary.h"

#include "base/image.h"
#include "parallel/reduce.h"

#include <math.h>
#include <stdlib.h>

static const unsigned extremes = GI_WANT(GI_MIN_TERM) | GI_WANT(GI_MAX_TERM);

static gpuimg_status gather_norm(gi_work *work, gi_terms terms, double white, gi_accumulator *g)
{
    double norm = 0;
    terms.power = g->power;
    GI_TRY(gi_norm(work, terms, &norm));
    const double large = fmax(g->norm, norm / white);
    const double small = fmin(g->norm, norm / white);
    g->norm = small == 0 || isinf(small)
                  ? large
                  : large * pow(1 + pow(small / large, g->power), 1 / g->power);
    return GPUIMG_OK;
}

static gpuimg_status gather_extreme(gi_work *work, gi_terms terms, double white, gi_accumulator *g)
{
    gi_totals totals;
    GI_TRY(gi_total(work, &terms, extremes, &totals));
    const double before = g->count > 0 ? g->extreme : NAN;
    g->extreme = g->kind == GI_SUMMARY_MIN ? fmin(before, totals.minimum / white)
                                           : fmax(before, totals.maximum / white);
    g->count++;
    return GPUIMG_OK;
}

/* Floats take a second pass where their squares would cancel, or their sum overflow. */
static gpuimg_status total_moments(gi_work *work, gi_terms *terms, bool has_spread,
                                   gi_totals *totals)
{
    const bool is_float = gi_is_float(gpuimg_array_layout(terms->image)->type);
    const unsigned wanted =
        GI_WANT(GI_SUM) | GI_WANT(GI_SQUARES) | GI_WANT(GI_TERM_COUNT) | (is_float ? extremes : 0);
    GI_TRY(gi_total(work, terms, wanted, totals));
    const double largest = fmax(-totals->minimum, totals->maximum);
    if (!is_float || !isfinite(largest) || (!has_spread && largest < 1e15))
        return GPUIMG_OK;
    const long double mean = totals->sums[GI_SUM] / totals->count;
    terms->centre = isfinite(mean) ? (float)mean : 0;
    terms->largest = largest;
    return gi_total(work, terms, wanted, totals);
}

/* Spreads combine as in Chan, Golub and LeVeque, "Algorithms for Computing the Sample Variance". */
static gpuimg_status gather_moments(gi_work *work, gi_terms terms, double white, gi_accumulator *g)
{
    gi_totals totals;
    const bool has_spread = g->kind == GI_SUMMARY_VARIANCE || g->kind == GI_SUMMARY_DEVIATION;
    GI_TRY(total_moments(work, &terms, has_spread, &totals));
    if (!gi_is_float(gpuimg_array_layout(terms.image)->type)) {
        /* All parts so far count as one. */
        totals.sums[GI_SUM] = g->integers += totals.sums[GI_SUM];
        totals.sums[GI_SQUARES] = g->squares += totals.sums[GI_SQUARES];
        totals.count += (double)g->count;
        g->count = g->sum = g->spread = 0;
    }
    const long double count = totals.count;
    if (count == 0)
        return GPUIMG_OK;
    const long double offset = totals.sums[GI_SUM] / count;
    const long double mean = (terms.centre + offset) / white;
    const long double shift = g->count > 0 ? mean - g->sum / g->count : 0;
    g->spread += (totals.sums[GI_SQUARES] - count * offset * offset) / white / white +
                 shift * shift * count * g->count / (count + g->count);
    g->sum += mean * count;
    g->count += count;
    return GPUIMG_OK;
}

static bool needs_order(const gi_accumulator *accumulator)
{
    return accumulator->kind >= GI_SUMMARY_MEDIAN;
}

gpuimg_status gi_accumulate(gi_work *work, const gpuimg_array *part, gi_accumulator *accumulator)
{
    const gi_terms terms = {.image = part, .skip_alpha = !accumulator->has_data_band};
    const double white = gpuimg_full_scale(gpuimg_array_layout(part));
    if (needs_order(accumulator)) {
        gi_order *order = &accumulator->order;
        order->is_otsu = accumulator->kind == GI_SUMMARY_OTSU;
        order->percentile = accumulator->kind == GI_SUMMARY_PERCENTILE ? accumulator->power : 50;
        order->skip_alpha = terms.skip_alpha;
        return gi_order_add(work, part, order);
    }
    if (accumulator->kind == GI_SUMMARY_NORM)
        return gather_norm(work, terms, white, accumulator);
    if (accumulator->kind == GI_SUMMARY_MIN || accumulator->kind == GI_SUMMARY_MAX)
        return gather_extreme(work, terms, white, accumulator);
    return gather_moments(work, terms, white, accumulator);
}

bool gi_accumulates_exactly(const gi_accumulator *accumulator, gpuimg_type type)
{
    return needs_order(accumulator) || accumulator->kind == GI_SUMMARY_MIN ||
           accumulator->kind == GI_SUMMARY_MAX ||
           (accumulator->kind != GI_SUMMARY_NORM && !gi_is_float(type));
}

bool gi_accumulator_finish(gi_accumulator *accumulator)
{
    return !needs_order(accumulator) || gi_order_finish(&accumulator->order);
}

void gi_accumulator_free(gi_accumulator *accumulator)
{
    free(accumulator->order.counts);
}

double gi_accumulated(const gi_accumulator *accumulator)
{
    const long double variance =
        (accumulator->spread < 0 ? 0 : accumulator->spread) / accumulator->count;
    switch (accumulator->kind) {
    case GI_SUMMARY_SUM:
        return (double)accumulator->sum;
    case GI_SUMMARY_MEAN:
        return (double)(accumulator->sum / accumulator->count);
    case GI_SUMMARY_VARIANCE:
        return (double)variance;
    case GI_SUMMARY_DEVIATION:
        return (double)sqrtl(variance);
    case GI_SUMMARY_NORM:
        return accumulator->norm;
    default:
        return needs_order(accumulator) ? accumulator->order.result : accumulator->extreme;
    }
}
