/*
 * Interval arithmetic on a real expression, to catch one that was written for an image's stored
 * values, such as a > 100, although its variables run from 0 to 1.
 */
#ifndef GI_EXPR_BOUNDS_H
#define GI_EXPR_BOUNDS_H

#include "expr/fold.h"

typedef struct gi_scale_check {
    const gi_expr *expr;
    const gi_values *values;
    bool (*is_fraction)(const void *user, const gi_variable *variable); /* runs from 0 to 1 */
    const void *user;
    bool is_clamped; /* the result is, to 0..1 */
} gi_scale_check;

/*
 * Whether a number is too large for the variables that it meets, so that they have no effect on a
 * comparison, a minimum or maximum, or the result.
 */
bool gi_has_unscaled_number(const gi_scale_check *check);

#endif
