/* Running a kernel that has an expression compiled into it, with one work-group for each row. */
#ifndef GI_EXPR_LAUNCH_H
#define GI_EXPR_LAUNCH_H

#include "device/work.h"
#include "expr/fold.h"

/* How an image's rows are stored: `form` in kernels/expr/pixels.cl. */
typedef struct gi_form {
    int64_t stride, samples;
    float white, unit, unit_error, unused;
} gi_form;

gi_form gi_form_of(const gpuimg_layout *layout);

typedef struct gi_evaluation {
    const gi_expr *expr;
    const gi_node *root;
    const gi_values *values;

    const gi_source *source; /* includes expr/language.cl */
    const char *macros;      /* its own */
    const char *kernel;

    size_t rows;
    double points; /* at which each row evaluates the expression */
    /* If set, hears how much of a long evaluation is done. */
    void (*progress)(void *user, double fraction);
    void *user;
} gi_evaluation;

/*
 * The kernel's first arguments are the launch's first row and `numbers`. This fills those two in.
 * A costly expression takes several launches, so that none is long.
 */
gpuimg_status gi_expr_launch(gi_work *work, const gi_evaluation *evaluation, gi_argument *arguments,
                             size_t count);

#endif
