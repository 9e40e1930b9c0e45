/* A field with more points along one axis, on cubic curves through the old ones. */
#include "device/prelude.cl"
#include "mesh/field.cl"

/*
 * The mean of the steps on either side, but at most three times the smaller, and 0 at an extremum
 * (Fritsch and Carlson, "Monotone piecewise cubic interpolation"). The curve between two samples
 * then stays between their values.
 */
INLINE float2 slope_between(float2 before, float2 after)
{
    const float2 limit = 3 * (fabs(before) < fabs(after) ? fabs(before) : fabs(after));
    const float2 mean = 0.5f * (before + after);
    const int2 is_extremum = ((before > 0) & (after < 0)) | ((before < 0) & (after > 0));
    return is_extremum ? 0 : mean > limit ? limit : mean < -limit ? -limit : mean;
}

INLINE int along(int3 v, int3 axis)
{
    return v.x * axis.x + v.y * axis.y + v.z * axis.z;
}

/* Beside a value that is not finite, the nearer sample stands in for the curve. */
INLINE float2 curve_at(float2 a, float2 b, float2 leaving, float2 arriving, float t)
{
    const float2 bend = (1 - t) * (leaving - (b - a)) - t * (arriving - (b - a));
    const float2 value = a + t * ((b - a) + (1 - t) * bend);
    const float2 despite_rounding = fmin(fmax(value, fmin(a, b)), fmax(a, b));
    return fabs(value) < INFINITY ? despite_rounding : t < 0.5f ? a : b;
}

/* `axis` has a 1 in its own place. */
KERNEL refine(FIELD_ARGUMENTS, int4 axis, int factor, global float *result, grid fine)
{
    const int3 step = axis.xyz;
    const int last = along(g.size.xyz, step) - 1;
    const int3 stretch = 1 + (factor - 1) * step;
    EACH_ENTRY (c, row_count(g), g.size.x) {
        const int3 point = point_at(g, c);
        const int place = along(point, step);
        const float2 a = complex_at(FIELD, point);
        const float2 b = place < last ? complex_at(FIELD, point + step) : a;
        const float2 before = place > 0 ? a - complex_at(FIELD, point - step) : b - a;
        const float2 after = place + 1 < last ? complex_at(FIELD, point + 2 * step) - b : b - a;
        const float2 leaving = slope_between(before, b - a);
        const float2 arriving = slope_between(b - a, after);
        for (int k = 0; k < (place < last ? factor : 1); k++)
            put_value(result, fine, point * stretch + k * step,
                      curve_at(a, b, leaving, arriving, (float)k / factor));
    }
}
