#include "expr/fold.h"

#include "base/size.h"

#include <math.h>

enum {
    LARGEST_BOUND = 1000000,
    USUAL_COST = 25,
};

/* Trees are recursive, and the parser bounds their size. NOLINTBEGIN(misc-no-recursion) */

static gi_scalar value_of_call(const gi_expr *expr, const gi_node *node, const gi_values *values)
{
    const gi_scalar a = gi_expr_value(expr, node->operands[0], values);
    const gi_scalar result =
        node->function->unary
            ? node->function->unary(a)
            : node->function->binary(a, gi_expr_value(expr, node->operands[1], values));
    if (!expr->dialect->is_complex && cimagl(result) != 0)
        return NAN;
    /* Zeros lose their sign, so that -1 lies on the upper side of a branch cut. */
    return result + (0 + 0.0L * I);
}

gi_scalar gi_expr_value(const gi_expr *expr, const gi_node *node, const gi_values *values)
{
    if (node->kind == GI_NODE_CALL)
        return value_of_call(expr, node, values);
    if (node->kind == GI_NODE_NUMBER || !values)
        return node->number;
    if (node->kind == GI_NODE_PARAMETER)
        return values->parameters[node->index];
    return node->kind == GI_NODE_SUMMARY ? values->summaries[node->index]
                                         : values->counters[node->index];
}

typedef struct effort {
    double steps; /* of the innermost loops; infinite for a bound that is out of range */
    double cost;
} effort;

typedef struct survey {
    const gi_expr *expr;
    gi_values values;
    const gi_node *long_loop; /* the first loop with too many steps */
    const gi_node *bad_call;  /* the first call with wrong indices */
    const char *fault;        /* what is wrong with them */
    double highest_index;
} survey;

/* As `whole` in kernels/expr/real.cl. NaN if it is out of range. */
static double bound_of(const survey *s, const gi_node *node)
{
    const gi_scalar value = gi_expr_value(s->expr, node, &s->values);
    const bool is_valid = cimagl(value) == 0 && fabsl(creall(value)) <= LARGEST_BOUND;
    return is_valid ? floor((double)creall(value) + 1e-3) : NAN;
}

static void check_indices(survey *s, const gi_node *node)
{
    const char *fault = "this function's arguments must be plain arithmetic on numbers, "
                        "parameters and the counters of loops";
    if (!((node->operands[0]->depends | node->operands[1]->depends) & GI_ON_DEVICE)) {
        const gi_scalar first = gi_expr_value(s->expr, node->operands[0], &s->values);
        fault = node->function->check_indices(
            first, gi_expr_value(s->expr, node->operands[1], &s->values));
        s->highest_index = fmax(s->highest_index, (double)creall(first));
    }
    if (fault && !s->bad_call) {
        s->bad_call = node;
        s->fault = fault;
    }
}

static effort effort_of(survey *s, const gi_node *node);

static effort effort_of_loop(survey *s, const gi_node *node)
{
    const bool is_series = node->kind == GI_NODE_SERIES;
    const double first = is_series ? bound_of(s, node->operands[0]) : 1;
    const double last = bound_of(s, node->operands[1]);
    if (isnan(first) || isnan(last))
        return (effort){INFINITY};
    effort all = is_series ? (effort){0} : effort_of(s, node->operands[0]);
    for (int k = (int)first; k <= last && all.steps <= GI_EXPR_MAX_STEPS; k++) {
        s->values.counters[node->index] = k;
        const effort step = effort_of(s, node->operands[2]);
        all.steps += fmax(step.steps, 1);
        all.cost += step.cost + USUAL_COST;
    }
    return all;
}

static effort effort_of(survey *s, const gi_node *node)
{
    effort all = {0};
    if (node->kind == GI_NODE_SERIES || node->kind == GI_NODE_ITERATION) {
        all = effort_of_loop(s, node);
    } else if (node->kind == GI_NODE_CALL && (node->depends & (GI_ON_DEVICE | GI_ON_COUNTERS))) {
        if (node->function->check_indices)
            check_indices(s, node);
        all.cost = node->function->cost ? node->function->cost : USUAL_COST;
        for (size_t i = 0; i < node->function->arity; i++) {
            const effort part = effort_of(s, node->operands[i]);
            all = (effort){all.steps + part.steps, all.cost + part.cost};
        }
        all.cost *= gi_is_call_of(node, GI_DIFF) ? 4 : 1;
    }
    if (all.steps > GI_EXPR_MAX_STEPS && !s->long_loop)
        s->long_loop = node;
    return all;
}

/* NOLINTEND(misc-no-recursion) */

double gi_expr_cost(const gi_expr *expr, const gi_node *node, const gi_values *values)
{
    survey s = {expr, *values};
    return effort_of(&s, node).cost;
}

double gi_expr_highest_index(const gi_expr *expr, const gi_values *values)
{
    survey s = {expr, *values};
    effort_of(&s, expr->root);
    return s.highest_index;
}

gpuimg_status gi_expr_check(const gi_expr *expr, const gi_scalar *parameters, const gi_text *text)
{
    survey s = {expr, {parameters}};
    effort_of(&s, expr->root);
    for (const gi_node *node = expr->nodes; node < expr->nodes + expr->count; node++) {
        if (node->kind != GI_NODE_SUMMARY)
            continue;
        effort_of(&s, node->operands[0]);
        const gi_node *power = node->operands[1];
        if (!power)
            continue;
        const long double number = creall(gi_expr_value(expr, power, &s.values));
        if (node->function->summary == GI_SUMMARY_PERCENTILE && !(number >= 0 && number <= 100)) {
            gi_text_fault(text, power->at, "the percentage must be from 0 to 100");
            return GPUIMG_ERROR_USAGE;
        }
        if (node->function->summary == GI_SUMMARY_NORM && !(number >= 0.1L)) {
            gi_text_fault(text, power->at, "the power of a norm must be at least 0.1, or inf");
            return GPUIMG_ERROR_USAGE;
        }
    }
    if (s.bad_call) {
        gi_text_fault(text, s.bad_call->at, "%s", s.fault);
        return GPUIMG_ERROR_USAGE;
    }
    if (!s.long_loop)
        return GPUIMG_OK;
    gi_text_fault(
        text, s.long_loop->at,
        "loops may take at most %d steps in all, between real bounds of at most %d in size",
        GI_EXPR_MAX_STEPS, LARGEST_BOUND);
    return GPUIMG_ERROR_USAGE;
}

bool gi_expr_has_movable_limits(const gi_expr *expr)
{
    unsigned depends = 0;
    for (const gi_node *node = expr->nodes; node < expr->nodes + expr->count; node++) {
        if (node->kind == GI_NODE_SERIES)
            depends |= node->operands[0]->depends;
        if (node->kind != GI_NODE_CALL && node->operands[1])
            depends |= node->operands[1]->depends;
    }
    return depends & GI_ON_PARAMETERS;
}
