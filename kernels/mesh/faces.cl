/*
 * The points on the grid's six faces, face by face: x = 0, x = last, y = 0 and so on. Each has a
 * square of two triangles, cut along the same diagonal as the tetrahedra behind it.
 */

typedef struct {
    int3 point;
    int axis;
    bool is_far;     /* on the face where that index is largest */
    bool has_square; /* which the last row and column lack */
} face_point;

/* Turns (x, y, z) so that `axis` comes first. */
INLINE int3 led_by(int3 v, int axis)
{
    return axis == 0 ? v : axis == 1 ? v.yzx : v.zxy;
}

INLINE long face_size(grid g, int axis)
{
    const int3 size = led_by(g.size.xyz, axis);
    return (long)size.y * size.z;
}

INLINE long face_point_count(grid g)
{
    return 2 * (face_size(g, 0) + face_size(g, 1) + face_size(g, 2));
}

INLINE face_point face_point_numbered(grid g, long number)
{
    int face = 0;
    while (number >= face_size(g, face / 2))
        number -= face_size(g, face++ / 2);
    const int3 size = led_by(g.size.xyz, face / 2);
    const int3 turned = (int3)(face % 2 ? size.x - 1 : 0, number % size.y, number / size.y);
    return (face_point){led_by(turned, (3 - face / 2) % 3), face / 2, face % 2,
                        turned.y < size.y - 1 && turned.z < size.z - 1};
}

/* Corner k of one of the square's two triangles, which run anticlockwise about the axis. */
INLINE int3 corner_of(face_point p, int triangle, int k)
{
    const int3 step = k == 0              ? (int3)(0, 0, 0)
                      : k + triangle == 2 ? (int3)(0, 1, 1)
                                          : (int3)(0, 1 - triangle, triangle);
    return p.point + led_by(step, (3 - p.axis) % 3);
}

/* A bit for each of the triangle's corners that is inside. */
INLINE uint inside_corners(field f, surface s, face_point p, int triangle)
{
    uint corners = 0;
    for (int k = 0; p.has_square && k < 3; k++)
        corners |= is_inside(s, value_at(f, corner_of(p, triangle, k))) << k;
    return corners;
}
