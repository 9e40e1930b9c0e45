/* Arithmetic on sizes: overflow checks, rounding, minimum and maximum. */
#ifndef GI_BASE_SIZE_H
#define GI_BASE_SIZE_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

#define GI_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* These two return false on overflow. */
static inline bool gi_checked_add(size_t a, size_t b, size_t *sum)
{
    return !__builtin_add_overflow(a, b, sum);
}

static inline bool gi_checked_mul(size_t a, size_t b, size_t *product)
{
    return !__builtin_mul_overflow(a, b, product);
}

static inline size_t gi_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t gi_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline double gi_clamp(double x, double low, double high)
{
    return fmin(fmax(x, low), high);
}

static inline size_t gi_divide_up(size_t n, size_t step)
{
    return n / step + (n % step != 0);
}

static inline size_t gi_round_up(size_t n, size_t step)
{
    return gi_divide_up(n, step) * step;
}

#endif
