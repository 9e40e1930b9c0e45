/* Each group adds up the areas of its triangles, and the signed volumes under them. */
#include "device/prelude.cl"
#include "parallel/group.cl"
#include "render/triples.cl"

DEFINE_GROUP_REDUCE(group_sum, float, PLUS)

/*
 * The volumes are of prisms along `axis`, down to the plane through `apex` whose height `gradient`
 * measures. If axis.w is 0, they are of cones. Lengths are multiplied by `apex.w`, so that their
 * fourth powers fit a float in any unit.
 */
KERNEL measure(global const float *positions, global const uint *triangles, long count, float4 apex,
               float4 axis, float4 gradient, global float2 *sums)
{
    local float scratch[GROUP];
    compensated area = {0};
    compensated volume = {0};
    const span block = group_range(count, GROUP);
    for (long i = block.begin + get_local_id(0); i < block.end; i += GROUP) {
        const uint3 corners = triple_at(uint3, triangles, i);
        const float3 a = triple_at(float3, positions, corners.x);
        const float3 u = apex.w * (triple_at(float3, positions, corners.y) - a);
        const float3 v = apex.w * (triple_at(float3, positions, corners.z) - a);
        const float3 across = outer(u, v), corner = apex.w * (a - apex.xyz);
        const float heights = inner(gradient.xyz, 3 * corner + (u + v));
        add_to(&area, sqrt(inner(across, across)));
        add_to(&volume, inner(across, axis.w != 0 ? heights * axis.xyz : corner));
    }
    const float2 sum =
        (float2)(group_sum(area.total, scratch) / 2, group_sum(volume.total, scratch) / 6);
    if (get_local_id(0) == 0)
        sums[get_group_id(0)] = sum;
}
