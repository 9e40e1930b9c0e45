/* Finds whether a periodic field stores both ends of its cell, and repeats the cell. */
#include "device/prelude.cl"
#include "mesh/field.cl"
#include "parallel/group.cl"

DEFINE_GROUP_REDUCE(group_sum, float, PLUS)

/* Each group sums how far the first faces differ from the last ones, and from the second. */
KERNEL compare_faces(FIELD_ARGUMENTS, global float2 *differences)
{
    local float scratch[GROUP];
    float2 sums = 0;
    for (int axis = 0; axis < 3; axis++) {
        const int3 step = (int3)(axis == 0, axis == 1, axis == 2);
        const int3 across = step.zxy * g.size.xyz;
        const int3 down = step.yzx * g.size.xyz;
        EACH_ENTRY (c, down.x + down.y + down.z, across.x + across.y + across.z) {
            const int3 point = c.column * step.zxy + (int)c.row * step.yzx;
            const float2 others = (float2)(value_at(FIELD, point + (g.size.xyz - 1) * step),
                                           value_at(FIELD, point + step));
            const float2 terms = fabs(others - value_at(FIELD, point));
            sums += terms.x + terms.y < INFINITY ? terms : 0;
        }
    }
    const float from_last = group_sum(sums.x, scratch);
    const float from_second = group_sum(sums.y, scratch);
    if (get_local_id(0) == 0)
        differences[get_group_id(0)] = (float2)(from_last, from_second);
}

KERNEL repeat(FIELD_ARGUMENTS, int4 periods, global float *result, grid whole)
{
    EACH_ENTRY (c, row_count(whole), whole.size.x) {
        const int3 point = point_at(whole, c);
        put_value(result, whole, point, complex_at(FIELD, point % periods.xyz));
    }
}
