#include "expr/bounds.h"

#include "base/size.h"

#include <math.h>

typedef struct bounds {
    double low, high;
    bool has_samples; /* it varies with a variable that runs from 0 to 1 */
    bool is_literal;  /* a number that is the same in every run */
    bool has_offset;  /* a number of 2 or more was added on the way, or subtracted */
} bounds;

typedef struct search {
    const gi_scale_check *check;
    bool has_found;
} search;

static const bounds unknown = {-INFINITY, INFINITY};

static bool is_number(bounds b)
{
    return b.low == b.high && !b.has_samples;
}

/*
 * A sweep or a statistic such as mean(a) + 3 std(a) passes the samples' bound in ordinary work, so
 * only a literal counts as soon as it does.
 */
static void check_limit(search *s, bounds samples, bounds limit, bool includes_bound)
{
    if (!samples.has_samples || !is_number(limit) || !isfinite(limit.low) || limit.low < 1)
        return;
    const bool is_beyond =
        limit.low > samples.high || (includes_bound && limit.low == samples.high);
    s->has_found |= is_beyond && (limit.is_literal || limit.low >= 2 * fmax(samples.high, 1));
}

static bounds spanning(const double *values, size_t count)
{
    bounds all = {INFINITY, -INFINITY};
    for (size_t i = 0; i < count; i++) {
        if (isnan(values[i]))
            return unknown;
        all.low = fmin(all.low, values[i]);
        all.high = fmax(all.high, values[i]);
    }
    return all;
}

static bounds product_of(bounds a, bounds b)
{
    return spanning((double[]){a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high}, 4);
}

static bounds sum_of(bounds a, bounds b)
{
    bounds sum = spanning((double[]){a.low + b.low, a.high + b.high}, 2);
    const bounds term = a.has_samples ? b : a;
    sum.has_offset = is_number(term) && fabs(term.low) >= 2;
    return sum;
}

static bounds negative_of(bounds a)
{
    return (bounds){-a.high, -a.low, a.has_samples, a.is_literal};
}

/* Checks a difference against a negative limit too, as in a - b < -10. */
static void check_both_ends(search *s, bounds samples, bounds limit, bool is_strictly_above,
                            bool is_strictly_below)
{
    check_limit(s, samples, limit, is_strictly_above);
    check_limit(s, negative_of(samples), negative_of(limit), is_strictly_below);
}

static bounds extreme_of(search *s, bounds a, bounds b, double (*extreme)(double, double))
{
    check_limit(s, a, b, false);
    check_limit(s, b, a, false);
    return (bounds){extreme(a.low, b.low), extreme(a.high, b.high)};
}

/* A sample is never above its bound, and so "a > 1" is decided, while "a >= 1" is not. */
static bounds comparison_of(search *s, const gi_node *node, bounds a, bounds b)
{
    const bool asks_above = gi_is_call_of(node, GI_GREATER) || gi_is_call_of(node, GI_AT_MOST);
    const bool asks_below = gi_is_call_of(node, GI_LESS) || gi_is_call_of(node, GI_AT_LEAST);
    check_both_ends(s, a, b, asks_above, asks_below);
    check_both_ends(s, b, a, asks_below, asks_above);
    return (bounds){0, 1};
}

static bool is_comparison(const gi_node *node)
{
    static const gi_operator signs[] = {GI_LESS,     GI_AT_MOST, GI_GREATER,
                                        GI_AT_LEAST, GI_EQUAL,   GI_UNEQUAL};
    for (size_t i = 0; i < GI_COUNT(signs); i++)
        if (gi_is_call_of(node, signs[i]))
            return true;
    return false;
}

static bounds bounds_of_call(search *s, const gi_node *node, const bounds operands[3])
{
    const bounds a = operands[0];
    const bounds b = operands[1];
    if (gi_is_call_of(node, GI_ADD))
        return sum_of(a, b);
    if (gi_is_call_of(node, GI_SUBTRACT))
        return sum_of(a, negative_of(b));
    if (gi_is_call_of(node, GI_NEGATE))
        return negative_of(a);
    if (gi_is_call_of(node, GI_MULTIPLY))
        return product_of(a, b);
    if (gi_is_call_of(node, GI_DIVIDE) && (b.low > 0 || b.high < 0))
        return product_of(a, (bounds){1 / b.high, 1 / b.low});
    if (gi_is_call_of(node, GI_ABS))
        return (bounds){fmax(fmax(a.low, -a.high), 0), fmax(-a.low, a.high)};
    if (gi_is_call_of(node, GI_ROOT) && a.low >= 0)
        return (bounds){sqrt(a.low), sqrt(a.high)};
    if (gi_is_call_of(node, GI_LOG) && a.low >= 0)
        return (bounds){log(a.low), log(a.high)};
    if (gi_is_call_of(node, GI_POWER) && a.low >= 0 && is_number(b) && b.low > 0)
        return (bounds){pow(a.low, b.low), pow(a.high, b.low)};
    if (gi_is_call_of(node, GI_MINIMUM) || gi_is_call_of(node, GI_MAXIMUM))
        return extreme_of(s, a, b, gi_is_call_of(node, GI_MINIMUM) ? fmin : fmax);
    if (gi_is_call_of(node, GI_CLAMP)) {
        check_limit(s, a, operands[2], false);
        return extreme_of(s, extreme_of(s, a, b, fmax), operands[2], fmin);
    }
    return is_comparison(node) ? comparison_of(s, node, a, b) : unknown;
}

/* Trees are recursive, and the parser bounds their size. NOLINTNEXTLINE(misc-no-recursion) */
static bounds bounds_of(search *s, const gi_node *node)
{
    const gi_scale_check *check = s->check;
    if (!(node->depends & (GI_ON_DEVICE | GI_ON_COUNTERS))) {
        const double value = (double)creall(gi_expr_value(check->expr, node, check->values));
        return isnan(value) ? unknown : (bounds){value, value, .is_literal = !node->depends};
    }
    if (node->kind == GI_NODE_VARIABLE)
        return check->is_fraction(check->user, node->variable) ? (bounds){0, 1, true} : unknown;

    bounds operands[GI_COUNT(node->operands)] = {0};
    for (size_t i = 0; i < GI_COUNT(operands) && node->operands[i]; i++)
        operands[i] = bounds_of(s, node->operands[i]);
    if (node->kind != GI_NODE_CALL)
        return unknown;
    bounds result = bounds_of_call(s, node, operands);
    for (size_t i = 0; i < GI_COUNT(operands) && !is_comparison(node); i++) {
        result.has_samples |= operands[i].has_samples;
        result.has_offset |= operands[i].has_offset;
    }
    return result;
}

bool gi_has_unscaled_number(const gi_scale_check *check)
{
    search s = {check};
    const gi_expr *expr = check->expr;
    for (const gi_node *node = expr->nodes; node < expr->nodes + expr->count; node++)
        if (node->kind == GI_NODE_SUMMARY)
            bounds_of(&s, node->operands[0]);
    const bounds result = bounds_of(&s, expr->root);
    const bool is_flat = check->is_clamped && (result.high <= 0 || result.low >= 1);
    return s.has_found || (is_flat && result.has_samples && result.has_offset);
}
