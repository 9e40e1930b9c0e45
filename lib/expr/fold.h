/*
 * Constant folding: evaluates on the host what is the same for all points, and checks loop bounds
 * and costs.
 */
#ifndef GI_EXPR_FOLD_H
#define GI_EXPR_FOLD_H

#include "expr/text.h"
#include "expr/tree.h"

typedef struct gi_values {
    const gi_scalar *parameters; /* in the dialect's order */
    double summaries[GI_EXPR_MAX_SUMMARIES];
    int counters[GI_EXPR_MAX_LOOPS];
} gi_values;

/* For a node that is not GI_ON_DEVICE. `values` may be NULL if it depends on nothing. */
gi_scalar gi_expr_value(const gi_expr *expr, const gi_node *node, const gi_values *values);

/* Roughly the instructions that one point takes. The loops must have been checked. */
double gi_expr_cost(const gi_expr *expr, const gi_node *node, const gi_values *values);

/* The largest first argument that any function with indices is given, or 0. */
double gi_expr_highest_index(const gi_expr *expr, const gi_values *values);

/*
 * Refuses loops that run too long with these parameters, wrong indices, and a norm whose power is
 * not positive. `text` is what `expr` was made from.
 */
gpuimg_status gi_expr_check(const gi_expr *expr, const gi_scalar *parameters, const gi_text *text);

/* Whether the parameters can change the outcome of that check. */
bool gi_expr_has_movable_limits(const gi_expr *expr);

#endif
