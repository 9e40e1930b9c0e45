/*
 * The volume that a surface without caps would gain from them. Seen from the grid's origin, that is
 * the cones over the inside parts of the three far faces. Each group writes its partial sum, in
 * cells.
 */
#include "device/prelude.cl"
#include "parallel/group.cl"

#include "mesh/field.cl"
#include "render/triples.cl"

#include "mesh/cells.cl"

#include "mesh/faces.cl"

DEFINE_GROUP_REDUCE(group_sum, float, PLUS)

INLINE float inside_fraction(field f, surface s, face_point p, int triangle)
{
    const uint inside = inside_corners(f, s, p, triangle);
    if (inside == 0 || inside == 7)
        return inside == 7;
    const bool is_lone_inside = popcount(inside) == 1;
    const int lone = (is_lone_inside ? inside : 7 - inside) / 2;
    const float apex = height_of(s, value_at(f, corner_of(p, triangle, lone)));
    float tip = 1;
    for (int k = 1; k < 3; k++)
        tip *= crossing(s, apex, height_of(s, value_at(f, corner_of(p, triangle, (lone + k) % 3))));
    return is_lone_inside ? tip : 1 - tip;
}

KERNEL measure_openings(FIELD_ARGUMENTS, surface s, global float *volumes)
{
    local float scratch[GROUP];
    compensated sum = {0};
    const span block = group_range(face_point_count(g), GROUP);
    for (long i = block.begin + get_local_id(0); i < block.end; i += GROUP) {
        const face_point p = face_point_numbered(g, i);
        for (int triangle = 0; p.is_far && triangle < 2; triangle++)
            add_to(&sum, inside_fraction(FIELD, s, p, triangle) * led_by(p.point, p.axis).x);
    }
    const float total = group_sum(sum.total, scratch);
    if (get_local_id(0) == 0)
        volumes[get_group_id(0)] = total / 6;
}
