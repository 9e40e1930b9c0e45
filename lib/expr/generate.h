/*
 * From a syntax tree to OpenCL C, which is put together from the tables of functions and variables
 * alone. Even numbers reach the kernel as data, so trees that differ only in those share a program.
 */
#ifndef GI_EXPR_GENERATE_H
#define GI_EXPR_GENERATE_H

#include "expr/fold.h"

typedef struct gi_code {
    char *macros;  /* for kernels/expr/language.cl */
    void *numbers; /* for the kernel's argument of that name: at least one set of four floats, or
                      doubles */
    size_t number_count;
} gi_code;

/* `root` is any node of `expr` outside its loops. The caller frees `code`, even after a failure. */
gpuimg_status gi_expr_generate(const gi_expr *expr, const gi_node *root, const gi_values *values,
                               gi_code *code, gpuimg_error *error);

void gi_code_free(gi_code *code);

#endif
