/* The parser, from text to syntax trees and constants. A syntax error is GPUIMG_ERROR_USAGE. */
#ifndef GI_EXPR_PARSE_H
#define GI_EXPR_PARSE_H

#include "expr/text.h"
#include "expr/tree.h"

/* The caller frees `expr`, even after a failure. */
gpuimg_status gi_expr_parse(const gi_text *text, const gi_dialect *dialect, gi_expr *expr);

/* How a list of constants must look. */
typedef struct gi_pattern {
    const char *separators; /* ":,:" for "A:B,C:D" */
    size_t fewest;          /* it may also end after so many values, unless that is 0 */
    const char *example;
    bool is_complex;

    /* Up to 64 parameters that the constants may use, if any. `*used` gains a bit for each that
     * they do. */
    const char *const *parameters;
    const gi_scalar *values;
    uint64_t *used;
} gi_pattern;

/* Reads finite constants such as -2pi from byte `at` on, and says how many there were. */
gpuimg_status gi_parse_constants(const gi_text *text, size_t at, const gi_pattern *pattern,
                                 gi_scalar *values, size_t *count);

#endif
