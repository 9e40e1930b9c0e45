/*
 * Caps: the parts of the grid's faces that are inside. Each inside point of a face becomes a
 * vertex, and the rim is made of the surface's own vertices, so the two close up.
 */
#include "device/prelude.cl"

#include "mesh/field.cl"
#include "render/triples.cl"

#include "mesh/cells.cl"

#include "mesh/faces.cl"

/* A point that lies on several faces belongs to the first. */
INLINE long face_number_of(grid g, int3 point)
{
    long before = 0;
    for (int axis = 0;; axis++) {
        const int3 size = led_by(g.size.xyz, axis);
        const int3 turned = led_by(point, axis);
        if (turned.x == 0 || turned.x == size.x - 1 || axis == 2)
            return before + (turned.x > 0) * face_size(g, axis) + (long)turned.z * size.y +
                   turned.y;
        before += 2 * face_size(g, axis);
    }
}

INLINE bool has_vertex(field f, surface s, face_point p, long number)
{
    return face_number_of(f.g, p.point) == number && is_inside(s, value_at(f, p.point));
}

KERNEL count_caps(FIELD_ARGUMENTS, surface s, global uint *vertices, global uint *triangles)
{
    const span block = group_range(face_point_count(g), GROUP);
    for (long i = block.begin + get_local_id(0); i < block.end; i += GROUP) {
        const face_point p = face_point_numbered(g, i);
        uint count = 0;
        for (int polygon = 0; polygon < 2; polygon++) {
            const uint inside = popcount(inside_corners(FIELD, s, p, polygon));
            count += inside == SIDES ? SIDES - 2 : inside;
        }
        vertices[i] = has_vertex(FIELD, s, p, i);
        triangles[i] = count;
    }
}

/* On an edge or a corner of the grid, the mean of the faces' normals. */
INLINE float3 face_normal(grid g, surface s, int3 point)
{
    const float3 side = convert_float3((point == 0) - (point == g.size.xyz - 1));
    return unit(side.x * unit(s.duals[0].xyz) + side.y * unit(s.duals[1].xyz) +
                side.z * unit(s.duals[2].xyz));
}

INLINE uint vertex_between(directory d, grid g, int3 a, int3 b)
{
    const int3 step = max(a, b) - min(a, b);
    return vertex_on(point_numbered(d, number_of(d, g, min(a, b))),
                     step.x + 2 * step.y + 4 * step.z);
}

/* `first_vertex` is the surface's, and `first_triangle` the caps'. The two lists are scanned. */
KERNEL write_caps(FIELD_ARGUMENTS, surface s, MESH_ARGUMENTS, uint first_cap_vertex,
                  global const uint *vertices_before, global const uint *triangles_before,
                  int is_left_handed)
{
    const span block = group_range(face_point_count(g), GROUP);
    for (long i = block.begin + get_local_id(0); i < block.end; i += GROUP) {
        const face_point p = face_point_numbered(g, i);
        if (has_vertex(FIELD, s, p, i))
            put_vertex(MESH, first_cap_vertex + vertices_before[i], position_of(&s, p.point),
                       face_normal(g, s, p.point), s.colour);

        uint next = first_triangle + triangles_before[i];
        for (int polygon = 0; polygon < 2; polygon++) {
            const uint inside = inside_corners(FIELD, s, p, polygon);
            uint outline[SIDES + 1];
            int count = 0;
            for (int k = 0; inside && k < SIDES; k++) {
                const int3 corner = corner_of(p, polygon, k);
                if (inside >> k & 1)
                    outline[count++] =
                        first_cap_vertex + vertices_before[face_number_of(g, corner)];
                if (is_crossed(inside, k))
                    outline[count++] = first_vertex + vertex_between(DIRECTORY, g, corner,
                                                                     corner_of(p, polygon, k + 1));
            }
            for (int k = 2; k < count; k++, next++) {
                const uint3 fan = (uint3)(outline[0], outline[k - 1], outline[k]);
                put_triple(triangles, next, p.is_far != is_left_handed ? fan : fan.xzy);
            }
        }
    }
}
