/* What a level is chosen from. Each group writes the figures of its share of the finite values. */
#include "device/prelude.cl"
#include "mesh/field.cl"
#include "parallel/group.cl"

DEFINE_GROUP_REDUCE(group_least, float, fmin)
DEFINE_GROUP_REDUCE(group_sum, float, PLUS)

/* NaN stands for what is infinite or beyond the row's end. */
INLINE floats finite_values(field f, cursor c)
{
    const floats values = values_at(f, c.row, c.column);
    const ints counts = (8 * c.column + OWN_LANES < f.g.size.x) & (fabs(values) < INFINITY);
    return counts ? values : NAN;
}

INLINE float least_lane(floats v)
{
    const float4 four = fmin(v.lo, v.hi);
    return fmin(fmin(four.x, four.y), fmin(four.z, four.w));
}

/* The least value, and the least of the negated ones. */
KERNEL find_range(FIELD_ARGUMENTS, global float2 *ranges)
{
    local float room[GROUP];
    floats least = INFINITY;
    floats most = -INFINITY;
    EACH_ENTRY (c, row_count(g), eighths_in_row(g)) {
        const floats values = finite_values(FIELD, c);
        least = smaller(values, least);
        most = larger(values, most);
    }
    const float low = group_least(least_lane(least), room);
    const float high = group_least(least_lane(-most), room);
    if (get_local_id(0) == 0)
        ranges[get_group_id(0)] = (float2)(low, high);
}

/* As in lib/mesh/level.c. A value v stands at x = sign * v, or at |v| if `sign` is 0. */
typedef struct {
    float16 marks;
    float sign;
    float origin, scale, power; /* its weight is ((x - origin) * scale)^power */
} scales;

/* For each of sixteen marks, the weight of all the values that stand at or above it. */
KERNEL weigh(FIELD_ARGUMENTS, scales s, global float *weights)
{
    local float room[GROUP];
    float16 sums = 0;
    float16 lost = 0;
    EACH_ENTRY (c, row_count(g), eighths_in_row(g)) {
        const floats values = finite_values(FIELD, c);
        const floats x = s.sign == 0 ? fabs(values) : s.sign * values;
        const floats base = x * s.scale - s.origin * s.scale;
        const floats weight = s.power == 0 ? 1 : s.power == 1 ? base : base * base;
        float16 part = -lost;
        UNROLL
        for (int lane = 0; lane < WIDTH; lane++)
            part += LANE(float, x, lane) >= s.marks ? LANE(float, weight, lane) : 0;
        const float16 total = sums + part;
        lost = (total - sums) - part;
        sums = total;
    }
    for (int mark = 0; mark < 16; mark++) {
        const float sum = group_sum(LANE(float, sums, mark), room);
        if (get_local_id(0) == 0)
            weights[16 * get_group_id(0) + mark] = sum;
    }
}
