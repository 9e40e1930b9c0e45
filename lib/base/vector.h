/* Arithmetic on 3-D vectors. */
#ifndef GI_BASE_VECTOR_H
#define GI_BASE_VECTOR_H

#include <math.h>

typedef struct gi_vector {
    double x, y, z;
} gi_vector;

/* A float3 or float4, as a kernel takes it within a struct. */
typedef struct gi_float4 {
    _Alignas(16) float x;
    float y, z, w;
} gi_float4;

static inline gi_vector gi_vector_of(const double parts[3])
{
    return (gi_vector){parts[0], parts[1], parts[2]};
}

static inline gi_float4 gi_float4_of(gi_vector a, double w)
{
    return (gi_float4){(float)a.x, (float)a.y, (float)a.z, (float)w};
}

static inline gi_vector gi_scaled(gi_vector a, double factor)
{
    return (gi_vector){a.x * factor, a.y * factor, a.z * factor};
}

/* a + factor b */
static inline gi_vector gi_moved(gi_vector a, double factor, gi_vector b)
{
    return (gi_vector){a.x + factor * b.x, a.y + factor * b.y, a.z + factor * b.z};
}

static inline gi_vector gi_minus(gi_vector a, gi_vector b)
{
    return gi_moved(a, -1, b);
}

static inline double gi_dot(gi_vector a, gi_vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline gi_vector gi_cross(gi_vector a, gi_vector b)
{
    return (gi_vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double gi_length(gi_vector a)
{
    return sqrt(gi_dot(a, a));
}

static inline gi_vector gi_unit(gi_vector a)
{
    return gi_scaled(a, 1 / gi_length(a));
}

/* The sum of three vectors, weighed by the parts of `weights`. */
static inline gi_vector gi_combined(const gi_vector vectors[3], gi_vector weights)
{
    return gi_moved(gi_moved(gi_scaled(vectors[0], weights.x), weights.y, vectors[1]), weights.z,
                    vectors[2]);
}

/* A direction at right angles to `a`, which must not be zero. */
static inline gi_vector gi_across(gi_vector a)
{
    const gi_vector other = fabs(a.x) < fabs(a.y) ? (gi_vector){1, 0, 0} : (gi_vector){0, 1, 0};
    return gi_unit(gi_cross(a, other));
}

#endif
