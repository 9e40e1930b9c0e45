/*
 * Reading and writing samples, for all the kernels of the blur. The host defines SAMPLE, RESULT,
 * READS_INTEGERS and WRITES_INTEGERS. Define WIDTH first.
 */
#include "parallel/lanes.cl"

typedef struct {
    float scale;  /* from the source's unit to the result's */
    float maxval; /* of an integer result */
} rounding;

/* Integers are rounded and clamped, and NaN gives 0. */
INLINE VECTOR(RESULT) to_result(floats value, rounding r)
{
#if WRITES_INTEGERS
    return CONVERT(RESULT, CONVERT(int, smaller(larger(value * r.scale + 0.5f, 0), r.maxval)));
#else
    return value * r.scale;
#endif
}

/* Mesa takes any product with a constant 0 to be 0, so this 0 is the sign bit of the scale. */
INLINE float runtime_zero(rounding r)
{
    return as_float(as_uint(r.scale) >> 31);
}

/* `probe` is a sum of values times 0, and so is NaN unless all were finite. `flag` may be NULL. */
INLINE void flag_unless_finite(global uint *flag, float probe)
{
    if (flag && isnan(probe))
        atomic_or(flag, 1);
}
