/* The language's functions and operators, each with its code for a kernel and for the host. */
#ifndef GI_EXPR_FUNCTIONS_H
#define GI_EXPR_FUNCTIONS_H

#include <complex.h>
#include <stdbool.h>
#include <stdint.h>

/* A value on the host. */
typedef long double complex gi_scalar;

/* The parts of the kernels' library, as in kernels/expr/language.cl. */
enum {
    GI_NEEDS_COMPLEX = 1,
    GI_NEEDS_EXPONENTIAL = 2 | GI_NEEDS_COMPLEX,
    GI_NEEDS_INVERSE = 4 | GI_NEEDS_COMPLEX,
    GI_NEEDS_GAMMA = 8 | GI_NEEDS_EXPONENTIAL,
    GI_NEEDS_ZETA = 16 | GI_NEEDS_GAMMA,
    GI_NEEDS_ERF = 32 | GI_NEEDS_EXPONENTIAL,
    GI_NEEDS_LAMBERT = 64 | GI_NEEDS_EXPONENTIAL,
    GI_NEEDS_SPECIAL = 128 | GI_NEEDS_EXPONENTIAL,
    GI_NEEDS_POLYGAMMA = 256 | GI_NEEDS_SPECIAL | GI_NEEDS_GAMMA,
    GI_NEEDS_ZETA_FAMILY = 512 | GI_NEEDS_POLYGAMMA | GI_NEEDS_ZETA,
    GI_NEEDS_BESSEL = 1024 | GI_NEEDS_SPECIAL,
    GI_NEEDS_EXPINT = 2048 | GI_NEEDS_SPECIAL,
    GI_NEEDS_ELLIPTIC = 4096 | GI_NEEDS_SPECIAL,
    GI_NEEDS_MODULAR = 8192 | GI_NEEDS_SPECIAL,
};

/* What a function makes of a whole image. */
typedef enum gi_summary {
    GI_PER_POINT,
    GI_SUMMARY_SUM,
    GI_SUMMARY_MEAN,
    GI_SUMMARY_VARIANCE,
    GI_SUMMARY_DEVIATION,
    GI_SUMMARY_MIN,
    GI_SUMMARY_MAX,
    GI_SUMMARY_NORM,
    /* These need the samples in order. */
    GI_SUMMARY_MEDIAN,
    GI_SUMMARY_PERCENTILE,
    GI_SUMMARY_OTSU,
} gi_summary;

typedef struct gi_function {
    const char *names; /* apart by spaces; rows of one name differ in arity */
    unsigned arity;

    /* OpenCL C, with $1, $2 and $3 for the arguments. NULL where the function does not exist. */
    const char *real_code, *complex_code;
    unsigned needs; /* of the complex code, and of real code that calls from_real */
    unsigned cost;  /* roughly, in instructions; 0 for a few dozen */

    /* If either is set, the host can work the function out for constants. */
    gi_scalar (*unary)(gi_scalar);
    gi_scalar (*binary)(gi_scalar, gi_scalar);

    gi_summary summary;
    uint32_t marks; /* see gi_node */
    /* Without a bracket after it, its name is a product if it can be one, as xi is x times i. */
    bool prefers_brackets;

    /* These two are for a dialect's function of the point itself, which its arguments only choose.
     */
    const char *own_derivative; /* code like the above */
    const char *(*check_indices)(gi_scalar,
                                 gi_scalar); /* says what is wrong with them, if anything */
} gi_function;

/* The rows that the grammar refers to. */
typedef enum gi_operator {
    GI_ADD,
    GI_SUBTRACT,
    GI_NEGATE,
    GI_MULTIPLY,
    GI_DIVIDE,
    GI_MODULO,
    GI_POWER,
    GI_LESS,
    GI_AT_MOST,
    GI_GREATER,
    GI_AT_LEAST,
    GI_EQUAL,
    GI_UNEQUAL,
    GI_AND,
    GI_OR,
    GI_NOT,
    GI_ABS,
    GI_ROOT,
    GI_EXP,
    GI_FACTORIAL,
    GI_MINIMUM,
    GI_MAXIMUM,
    GI_CLAMP,
    GI_LOG,
    GI_DIFF,
} gi_operator;

/* Ends with a row whose names are NULL. */
extern const gi_function gi_functions[];

#endif
