/* The chain rule for each of the language's complex functions. */
#ifndef GI_EXPR_SLOPES_H
#define GI_EXPR_SLOPES_H

#include "expr/functions.h"

#include <stddef.h>

/*
 * OpenCL C for what one argument adds to the slope of a call: $1 to $3 are the arguments, $4 is the
 * slope of this one, and $5 the call's value. NULL if the function is flat in it, jumps aside.
 */
const char *gi_slope_code(const gi_function *function, size_t argument);

#endif
