/*
 * The derivatives of the language's complex functions, for forward-mode automatic differentiation.
 */
#ifndef GI_EXPR_DERIVATIVES_H
#define GI_EXPR_DERIVATIVES_H

#include "expr/functions.h"

#include <stddef.h>

/*
 * OpenCL C for what one argument adds to the derivative of a call: $1 to $3 are the arguments, $4
 * is the derivative of this one, and $5 the call's value. NULL if the function is piecewise
 * constant in it. Adds to `*needs` the parts of the kernels' library that the code calls.
 */
const char *gi_derivative_code(const gi_function *function, size_t argument, unsigned *needs);

#endif
