/* The expressions, parameters and sweeps of calc, domaincolor and harmonics. */
#ifndef GI_OPS_FORMULA_H
#define GI_OPS_FORMULA_H

#include "expr/launch.h"
#include "job/op.h"

enum {
    GI_MAX_PARAMETERS = 64,
};

/* These options stand together in such an operation's table, and come last. */
enum {
    GI_SET,
    GI_SWEEP,
    GI_LOOP,
    GI_FRAMES,
};

// clang-format off
#define GI_SET_OPTION                                                                           \
    {"set", 0, GPUIMG_OPTION_TEXT, "NAME=VALUE", .repeats = true,                               \
     .help = "give a parameter a value"}

#define GI_PARAMETER_OPTIONS                                                                    \
    GI_SET_OPTION,                                                                              \
    {"sweep", 0, GPUIMG_OPTION_TEXT, "NAME=A:B", .repeats = true,                               \
     .help = "move a parameter from A in the first frame to B in the last"},                    \
    {"loop", 0, GPUIMG_OPTION_FLAG,                                                             \
     .help = "stop a step before B, which in a loop would repeat the first frame"},             \
    {"frames", 0, GPUIMG_OPTION_INTEGER, "N", "60", .min = 1, .max = 1e5,                       \
     .help = "the number of images in a sweep"}
// clang-format on

/* Must not move once it is parsed. */
typedef struct gi_formula {
    gi_dialect dialect;     /* the operation sets all of it but the parameters */
    bool has_maxval;        /* set by the operation: that name is the full scale of its input */
    bool takes_idle_sweeps; /* set by an operation that calls gi_formula_check_sweeps itself */

    struct gi_parameter {
        char name[GI_EXPR_NAME_SIZE];
        gi_scalar first, last;
        bool is_swept;
    } parameters[GI_MAX_PARAMETERS];
    const char *names[GI_MAX_PARAMETERS + 2]; /* maxval comes last, so a user's own name hides it */
    size_t parameter_count;
    size_t frames; /* of each expression */
    size_t steps;  /* from the first value of a sweep to the last */

    gi_expr *expressions;
    size_t count;
} gi_formula;

/* Here and below, `sweeping` points at the settings of GI_PARAMETER_OPTIONS. */
static inline bool gi_sweeps(const gi_setting *sweeping)
{
    return sweeping[GI_SWEEP].given && sweeping[GI_FRAMES].number > 1;
}

gpuimg_status gi_formula_parse(gi_formula *formula, const gi_setting *expressions,
                               const gi_setting *sweeping, gi_excerpt *excerpt,
                               gpuimg_error *error);

/* Refuses a sweep that no expression uses, unless its parameter has a bit in `used`. */
gpuimg_status gi_formula_check_sweeps(const gi_formula *formula, uint64_t used,
                                      gpuimg_error *error);

/* The parameters in one frame of an expression, and maxval after them. */
void gi_formula_values(const gi_formula *formula, size_t frame, double maxval,
                       gi_scalar values[GI_MAX_PARAMETERS + 1]);

void gi_formula_free(gi_formula *formula);

/* Refuses a name, given by `option`, that an expression could not spell or the dialect has taken.
 */
gpuimg_status gi_check_new_name(const gi_dialect *dialect, const char *option, const char *name,
                                gpuimg_error *error);

/* One expression with the parameters of one frame. */
typedef struct gi_frame {
    gi_run *run;
    const gi_expr *expr;
    gi_values values;
    size_t number, count; /* among all that the run gives */
} gi_frame;

/* Calls `draw` for every frame of every expression, with the run's figures saying which it is. */
gpuimg_status gi_formula_run(const gi_formula *formula, const gi_setting *expressions, gi_run *run,
                             gpuimg_status (*draw)(gi_frame *frame));

/* An evaluation of the frame's whole expression, which reports progress. The caller adds the rest.
 */
gi_evaluation gi_frame_evaluation(gi_frame *frame);

#endif
