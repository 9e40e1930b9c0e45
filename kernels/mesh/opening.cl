/*
 * The volume that a surface without caps would gain from them. Measured along one axis, that is
 * the prisms under the inside parts of its far face. Each group writes its partial sum, in cells.
 */
#include "device/prelude.cl"
#include "parallel/group.cl"

#include "mesh/field.cl"
#include "render/triples.cl"

#include "mesh/cells.cl"

#include "mesh/faces.cl"

DEFINE_GROUP_REDUCE(group_sum, float, PLUS)

/*
 * Twice the area of a polygon's inside part, by the shoelace formula. The outline enters and leaves
 * once at most.
 */
INLINE float inside_area(field f, surface s, face_point p, int polygon)
{
    const uint inside = inside_corners(f, s, p, polygon);
    if (inside == 0 || popcount(inside) == SIDES)
        return inside ? SIDES - 2 : 0;
    float area = 0;
    float2 entry = 0;
    float2 exit = 0;
    for (int k = 0; k < SIDES; k++) {
        const float2 from = convert_float2(corner_in_square(polygon, k));
        const float2 to = convert_float2(corner_in_square(polygon, k + 1));
        float part = inside >> k & 1;
        if (is_crossed(inside, k)) {
            const float4 ends =
                heights_of(s, (float4)(value_at(f, corner_of(p, polygon, k)),
                                       value_at(f, corner_of(p, polygon, k + 1)), 0, 0));
            const float t = crossing(s, ends.x, ends.y);
            *(part > 0 ? &exit : &entry) = from + t * (to - from);
            part = part > 0 ? t : 1 - t;
        }
        area += part * (from.x * to.y - from.y * to.x);
    }
    return area + (exit.x * entry.y - exit.y * entry.x);
}

KERNEL measure_openings(FIELD_ARGUMENTS, surface s, int axis, global float *volumes)
{
    local float scratch[GROUP];
    compensated sum = {0};
    const int3 squares = led_by(g.size.xyz, axis) - 1;
    const int3 u = led_by((int3)(0, 1, 0), (3 - axis) % 3);
    const int3 v = led_by((int3)(0, 0, 1), (3 - axis) % 3);
    EACH_ENTRY (c, squares.z, squares.y) {
        const int3 point = squares.x * (1 - u - v) + c.column * u + (int)c.row * v;
        const int inside =
            is_inside(s, value_at(FIELD, point)) + is_inside(s, value_at(FIELD, point + u)) +
            is_inside(s, value_at(FIELD, point + v)) + is_inside(s, value_at(FIELD, point + u + v));
        float area = inside == 4 ? 2 : 0;
        for (int polygon = 0; inside % 4 && polygon < 2; polygon++)
            area += inside_area(FIELD, s, (face_point){point, axis, true, true}, polygon);
        add_to(&sum, area * squares.x);
    }
    const float total = group_sum(sum.total, scratch);
    if (get_local_id(0) == 0)
        volumes[get_group_id(0)] = total / 2;
}
