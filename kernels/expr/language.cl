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
#define SPECIAL 128
#define POLYGAMMA 256
#define ZETA_FAMILY 512
#define BESSEL 1024
#define EXPINT 2048
#define ELLIPTIC 4096
#define MODULAR 8192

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
#if NEEDS & SPECIAL
#include "expr/special.cl"
#endif
#if NEEDS & POLYGAMMA
#include "expr/polygamma.cl"
#endif
#if NEEDS & ZETA_FAMILY
#include "expr/zeta_family.cl"
#endif
#if NEEDS & BESSEL
#include "expr/bessel.cl"
#endif
#if NEEDS & EXPINT
#include "expr/expint.cl"
#endif
#if NEEDS & ELLIPTIC
#include "expr/elliptic.cl"
#endif
#if NEEDS & MODULAR
#include "expr/modular.cl"
#endif
