/*
 * The surface r = |f(theta, phi)| (Ghanem, section 3). Its vertices are the north pole, then each
 * circle of latitude, then the south pole. The three tables have a row for each pole too.
 */
#include "device/prelude.cl"
#include "parallel/cursor.cl"
#include "render/triples.cl"

typedef struct {
    global const float2 *values, *by_theta, *by_phi;
} tables;

/* The point of the unit circle with the phase of `z`; that of `otherwise` if `z` is zero. */
INLINE float2 phase_of(float2 z, float2 otherwise)
{
    return unit(max_normalised((float3)(z, 0),
                               max_normalised((float3)(otherwise, 0), (float3)(1, 0, 0))))
        .xy;
}

INLINE float along(float2 z, float2 phase)
{
    return z.x * phase.x + z.y * phase.y;
}

/* The gradient of r on the unit sphere. At a pole it comes from two meridians' slopes. */
INLINE float3 gradient_at(tables t, long at, float2 phase, float2 polar, float2 turn, int steps)
{
    const float down = along(t.by_theta[at], phase);
    if (polar.y == 0) {
        const float angle = (float)(steps / 2) / steps;
        const float aside = along(t.by_theta[at + steps / 2], phase);
        return polar.x * (float3)(down, (aside - down * cospi(angle)) / sinpi(angle), 0);
    }
    const float around = along(t.by_phi[at], phase) / polar.y;
    return down * (float3)(polar.x * turn, -polar.y) + around * (float3)(-turn.y, turn.x, 0);
}

INLINE uint vertex_at(int row, int column, int steps)
{
    return row == 0 ? 0 : 1 + (row - 1) * 2 * steps + (row == steps ? 0 : column % (2 * steps));
}

/*
 * `phases` gets the phase of each vertex. Where f is zero, it and the normal are the limits from
 * the side to which f rises fastest; on a pole that is the tip of a cone, whose normal is its axis.
 * What is not finite counts as zero.
 */
KERNEL deform(global const float2 *values, global const float2 *by_theta,
              global const float2 *by_phi, long stride, int steps, global float *positions,
              global float *normals, global float2 *phases, global uint *triangles)
{
    const tables t = {values, by_theta, by_phi};
    EACH_ENTRY (c, steps + 1, 2 * steps) {
        const int row = c.row;
        const bool is_pole = row == 0 || row == steps;
        if (is_pole && c.column > 0)
            continue;
        const long at = row * stride + c.column;
        const float2 polar =
            (float2)(cospi((float)row / steps), is_pole ? 0 : sinpi((float)row / steps));
        const float2 turn =
            (float2)(cospi((float)c.column / steps), sinpi((float)c.column / steps));
        const float3 outwards = (float3)(polar.y * turn, polar.x);

        const float2 f = all(fabs(values[at]) < 0.5f * FLT_MAX) ? values[at] : 0;
        const float2 a = fabs(by_theta[at]) * polar.y;
        const float2 b = fabs(by_phi[at]);
        const float2 phase = phase_of(f, a.x + a.y >= b.x + b.y ? by_theta[at] : by_phi[at]);
        const float radius = along(f, phase);
        const float3 gradient =
            is_pole && radius == 0 ? 0 : gradient_at(t, at, phase, polar, turn, steps);

        const uint vertex = vertex_at(row, c.column, steps);
        const float3 normal = unit(max_normalised(radius * outwards - gradient, outwards));
        put_triple(positions, vertex, radius * outwards);
        put_triple(normals, vertex, normal);
        phases[vertex] = phase;
        if (is_pole)
            continue;
        const uint next = vertex_at(row, c.column + 1, steps);
        put_triple(triangles, 2 * vertex - 2,
                   (uint3)(vertex, next, vertex_at(row - 1, c.column + 1, steps)));
        put_triple(triangles, 2 * vertex - 1,
                   (uint3)(next, vertex, vertex_at(row + 1, c.column, steps)));
    }
}
