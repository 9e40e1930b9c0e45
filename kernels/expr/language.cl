/*
 * All that generated code may call. lib/expr/generate.c defines EXPRESSION, the body of a function
 * that has the dialect's variables and `numbers` in scope, and NEEDS, the parts that it uses.
 */
#include "expr/lanes.cl"

#include "expr/elementary.cl"

#include "expr/real.cl"

/* As in lib/expr/functions.h. */
#define COMPLEX 1
#define EXPONENTIAL 2
#define INVERSE 4
#define GAMMA 8
#define ZETA 16
#define ERF 32
#define LAMBERT 64

#if NEEDS & COMPLEX
#include "expr/complex.cl"
#endif
#if NEEDS & EXPONENTIAL
#include "expr/exponential.cl"
#endif
#if NEEDS & INVERSE
#include "expr/inverse.cl"
#endif
#if NEEDS & GAMMA
#include "expr/gamma.cl"
#endif
#if NEEDS & ZETA
#include "expr/zeta.cl"
#endif
#if NEEDS & ERF
#include "expr/erf.cl"
#endif
#if NEEDS & LAMBERT
#include "expr/lambert.cl"
#endif
