/* A field's values at a mesh's vertices, each interpolated among the eight points around it. */
#include "device/prelude.cl"

#include "mesh/field.cl"
#include "parallel/group.cl"
#include "render/triples.cl"

DEFINE_GROUP_REDUCE(group_sum, float, PLUS)

/* As in lib/mesh/colouring.c. */
typedef struct {
    float4 origin, duals[3];
    int4 periods; /* 0 unless the field is periodic */
} placement;

/*
 * A complex field gives two floats for each vertex, and a real one NaN for infinity. Beyond a
 * grid that is not periodic, the values on its faces hold. Each group counts in `outside` its
 * vertices that lie more than a step beyond.
 */
KERNEL probe(FIELD_ARGUMENTS, placement p, global const float *positions, long count,
             global float *values, global float *outside)
{
    local float scratch[GROUP];
    int beyond_count = 0;
    const bool wraps = p.periods.x > 0;
    const int3 steps = wraps ? p.periods.xyz : g.size.xyz - 1;
    const float3 last = convert_float3(steps);
    const span block = group_range(count, GROUP);
    for (long i = block.begin + get_local_id(0); i < block.end; i += GROUP) {
        const float3 offset = triple_at(float3, positions, i) - p.origin.xyz;
        const float3 index = (float3)(inner(offset, p.duals[0].xyz), inner(offset, p.duals[1].xyz),
                                      inner(offset, p.duals[2].xyz));
        const float3 wrapped = wraps ? index - last * floor(index / last) : index;
        const float3 place = fmin(fmax(wrapped, (float3)0), last);
        beyond_count += any(fabs(wrapped - place) > 1);
        const int3 low = min(convert_int3(place), steps - 1);
        const float3 beyond = place - convert_float3(low);
        float2 sum = 0;
        for (int k = 0; k < 8; k++) {
            const int3 step = (int3)(k, k >> 1, k >> 2) & 1;
            const float3 weights = step == 1 ? beyond : 1 - beyond;
            const float weight = weights.x * weights.y * weights.z;
            if (weight > 0)
                sum += weight * complex_at(FIELD, low + step < g.size.xyz ? low + step : 0);
        }
        if (FORM == REAL)
            values[i] = fabs(sum.x) < INFINITY ? sum.x : NAN;
        else
            ((global float2 *)values)[i] = sum;
    }
    const float total = group_sum(beyond_count, scratch);
    if (get_local_id(0) == 0)
        outside[get_group_id(0)] = total;
}
