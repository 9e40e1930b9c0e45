/* Quadric errors: weighted sums of squared distances from planes, x'Ax + 2b'x + c. */
#ifndef GI_MESH_QUADRIC_H
#define GI_MESH_QUADRIC_H

#include "base/vector.h"

typedef struct gi_quadric {
    gi_vector a[3], b;
    double c;
} gi_quadric;

/* Adds the plane through `point` with a normal of length 1. */
static inline void gi_quadric_add_plane(gi_quadric *q, double weight, gi_vector normal,
                                        gi_vector point)
{
    const double offset = -gi_dot(normal, point);
    q->a[0] = gi_moved(q->a[0], weight * normal.x, normal);
    q->a[1] = gi_moved(q->a[1], weight * normal.y, normal);
    q->a[2] = gi_moved(q->a[2], weight * normal.z, normal);
    q->b = gi_moved(q->b, weight * offset, normal);
    q->c += weight * offset * offset;
}

static inline gi_quadric gi_quadric_sum(const gi_quadric *p, const gi_quadric *q)
{
    gi_quadric sum = {.b = gi_moved(p->b, 1, q->b), .c = p->c + q->c};
    for (int i = 0; i < 3; i++)
        sum.a[i] = gi_moved(p->a[i], 1, q->a[i]);
    return sum;
}

static inline double gi_quadric_at(const gi_quadric *q, gi_vector x)
{
    return gi_dot(gi_moved(gi_combined(q->a, x), 2, q->b), x) + q->c;
}

/* Where the error is least. Not finite if the planes leave that open. */
static inline gi_vector gi_quadric_minimum(const gi_quadric *q)
{
    const gi_vector adjugate[] = {gi_cross(q->a[1], q->a[2]), gi_cross(q->a[2], q->a[0]),
                                  gi_cross(q->a[0], q->a[1])};
    return gi_scaled(gi_combined(adjugate, q->b), -1 / gi_dot(q->a[0], adjugate[0]));
}

#endif
