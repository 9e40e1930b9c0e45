/* Where the iris is exposed. Coordinates are the pyramid's. */
#include "iris/oval.cl"

/* The patch is a square picture of the iris and its surroundings. */
#define PATCH_SIDE 144
#define PATCH_STRIDE 192
#define PATCH_RADIUS 64 /* the iris's, in its pixels */

/* As gi_lid and gi_eye. */
typedef struct {
    float height, tilt, bend;
} lid;

typedef struct {
    oval pupil, limbus;
    lid upper, lower;
    float along_x, along_y;
} eye;

/* How far some points lie outside an oval, and outside the circle of its mean radius. */
INLINE floats beyond_oval(oval o, floats x, floats y, floats *beyond_circle)
{
    const floats dx = x - o.x;
    const floats dy = y - o.y;
    const floats square = dx * dx + dy * dy + 1e-12f;
    *beyond_circle = sqrt(square) - o.r;
    return *beyond_circle - o.r * (o.wide * (dx * dx - dy * dy) + o.skew * 2 * dx * dy) / square;
}

/* How far some points lie from the nearer lid. Lengths are in radii, from the iris's centre. */
INLINE floats within_lids(eye e, floats x, floats y)
{
    const floats u = e.along_x * x + e.along_y * y;
    const floats v = e.along_x * y - e.along_y * x;
    return smaller(e.upper.height + u * (e.upper.tilt - u * e.upper.bend) + v,
                   e.lower.height + u * (e.lower.tilt - u * e.lower.bend) - v);
}

/* Between the lids, and between the pupil and the limbus both as circles and as ovals. */
INLINE ints is_exposed(eye e, floats x, floats y)
{
    floats from_pupil, from_limbus;
    const floats from_pupil_oval = beyond_oval(e.pupil, x, y, &from_pupil);
    const floats from_limbus_oval = beyond_oval(e.limbus, x, y, &from_limbus);
    return smaller(from_pupil, from_pupil_oval) > 0 && larger(from_limbus, from_limbus_oval) < 0 &&
           within_lids(e, (x - e.limbus.x) / e.limbus.r, (y - e.limbus.y) / e.limbus.r) > 0;
}
