/*
 * Reductions from which an isosurface's level is chosen. Each group writes partial results over the
 * finite values.
 */
#include "device/prelude.cl"
#include "mesh/field.cl"
#include "parallel/group.cl"

DEFINE_GROUP_REDUCE(group_min, float, fmin)
DEFINE_GROUP_REDUCE(group_sum, float, PLUS)

/* NaN stands for what is infinite or beyond the row's end. */
INLINE floats finite_values(field f, cursor c)
{
    const floats values = values_at(f, c.row, c.column);
    const ints counts = (8 * c.column + OWN_LANES < f.g.size.x) & (fabs(values) < INFINITY);
    return counts ? values : NAN;
}

INLINE float min_lane(floats v)
{
    const float4 four = fmin(v.lo, v.hi);
    return fmin(fmin(four.x, four.y), fmin(four.z, four.w));
}

/* The minimum, and the minimum of the negated values. */
KERNEL find_range(FIELD_ARGUMENTS, global float2 *ranges)
{
    local float scratch[GROUP];
    floats minimum = INFINITY;
    floats maximum = -INFINITY;
    EACH_ENTRY (c, row_count(g), eighths_in_row(g)) {
        const floats values = finite_values(FIELD, c);
        minimum = smaller(values, minimum);
        maximum = larger(values, maximum);
    }
    const float low = group_min(min_lane(minimum), scratch);
    const float high = group_min(min_lane(-maximum), scratch);
    if (get_local_id(0) == 0)
        ranges[get_group_id(0)] = (float2)(low, high);
}

/* As in lib/mesh/level.c. A value v stands at x = sign * v, or at |v| if `sign` is 0. */
typedef struct {
    float16 thresholds;
    float sign;
    float origin, scale, power; /* its weight is ((x - origin) * scale)^power, from 0 to 1 */
} weighting;

/* For each of sixteen thresholds, the weight of all the values that stand at or above it. */
KERNEL cumulative_weights(FIELD_ARGUMENTS, weighting s, global float *weights)
{
    local float scratch[GROUP];
    float16 sums = 0;
    float16 lost = 0;
    EACH_ENTRY (c, row_count(g), eighths_in_row(g)) {
        const floats values = finite_values(FIELD, c);
        const floats x = s.sign == 0 ? fabs(values) : s.sign * values;
        const floats base = smaller(larger(x * s.scale - s.origin * s.scale, 0.0f), 1.0f);
        const floats weight = s.power == 0 ? 1 : s.power == 1 ? base : base * base;
        float16 part = -lost;
        UNROLL
        for (int lane = 0; lane < WIDTH; lane++)
            part += LANE(float, x, lane) >= s.thresholds ? LANE(float, weight, lane) : 0;
        const float16 total = sums + part;
        lost = (total - sums) - part;
        sums = total;
    }
    for (int threshold = 0; threshold < 16; threshold++) {
        const float sum = group_sum(LANE(float, sums, threshold), scratch);
        if (get_local_id(0) == 0)
            weights[16 * get_group_id(0) + threshold] = sum;
    }
}
