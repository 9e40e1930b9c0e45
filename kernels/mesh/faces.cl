/*
 * The points on the grid's six faces, face by face: x = 0, x = last, y = 0 and so on. Each has a
 * square of two polygons. Behind tetrahedra these are triangles, cut along the same diagonal.
 * Behind cubes both are the whole square, and the second serves only where that is ambiguous.
 */
#define SIDES (CUBES ? 4 : 3)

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

/* Corner k of one of the square's two polygons, which run anticlockwise about the axis. Corner
 * SIDES is corner 0 again. */
INLINE int2 corner_in_square(int polygon, int k)
{
    const int corner = k % SIDES == 0 ? 0 : CUBES ? k : k + polygon;
    return (int2)(corner + 1, corner) >> 1 & 1;
}

INLINE int3 corner_of(face_point p, int polygon, int k)
{
    return p.point + led_by((int3)(0, corner_in_square(polygon, k)), (3 - p.axis) % 3);
}

/* A bit for each of the polygon's corners that is inside. Of two opposite ones, each gets one. */
INLINE uint inside_corners(field f, surface s, face_point p, int polygon)
{
    uint corners = 0;
    for (int k = 0; p.has_square && k < SIDES; k++)
        corners |= is_inside(s, value_at(f, corner_of(p, polygon, k))) << k;
    if (CUBES && (corners == 5 || corners == 10))
        return corners & 3 << 2 * polygon;
    return CUBES && polygon ? 0 : corners;
}

/* Whether the surface crosses the side from corner k to the next. */
INLINE bool is_crossed(uint inside, int k)
{
    return (inside >> k ^ inside >> (k + 1) % SIDES) & 1;
}
