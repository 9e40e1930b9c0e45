/*
 * The solid under the graph of |f|. Its vertices are the grid's points, row by row from the highest
 * y, then three rings that go anticlockwise round the walls and the underside, then its middle.
 */
#include "device/prelude.cl"
#include "parallel/cursor.cl"
#include "render/triples.cl"

/* As kernel_solid in lib/mesh/landscape.c. */
typedef struct {
    float4 low, high; /* the corners of the solid's box; the plane of |f| = 0 is z = 0 */
    int columns, rows;
    float ceiling;
} solid;

typedef struct {
    global const float2 *values;
    long stride;
    solid s;
} grid;

#define RINGS 3
#define WALL_COLOUR ((uchar3)(232, 229, 222))

/* Points beyond the border are mirrored in it. */
NOINLINE float modulus_at(grid g, int column, int row)
{
    const int x = column < g.s.columns ? abs(column) : column - 2;
    const int y = row < g.s.rows ? abs(row) : row - 2;
    const float2 f = g.values[y * g.stride + x];
    return hypot(f.x / g.s.ceiling, f.y / g.s.ceiling);
}

/* |f| over the ceiling. A lone NaN, as sin(z) / z has at 0, takes its neighbours' mean; any other
 * is 0. */
NOINLINE float level_at(grid g, int column, int row)
{
    float level = modulus_at(g, column, row);
    if (isnan(level))
        level = (modulus_at(g, column - 1, row) + modulus_at(g, column + 1, row) +
                 modulus_at(g, column, row - 1) + modulus_at(g, column, row + 1)) /
                4;
    return level > 0 ? level : 0;
}

/* This is linear in the distance from a simple zero, and from a simple pole too. */
INLINE float compressed(float level)
{
    return level > 1 ? 1 - 1 / (1 + level) : level / (1 + level);
}

/* The fraction of the way from a point above the ceiling to the cut; 1 if the other is above too.
 */
INLINE float way_to_cut(float own, float other)
{
    const float way = (compressed(own) - 0.5f) / (compressed(own) - compressed(other));
    return other > 1 ? 1 : way < 0.98f ? way : 0.98f;
}

INLINE float2 position_of(solid s, float2 place)
{
    const float2 t = (float2)(place.x / (s.columns - 1), 1 - place.y / (s.rows - 1));
    return (float2)(t.x < 1 ? s.low.x + t.x * (s.high.x - s.low.x) : s.high.x,
                    t.y < 1 ? s.low.y + t.y * (s.high.y - s.low.y) : s.high.y);
}

/*
 * A point above the ceiling moves along the grid to the nearest place where |f| meets it, so that
 * the cut has a smooth outline. It does not leave the grid's border.
 */
INLINE float2 move_to_cut(solid s, int column, int row, float own, float4 around)
{
    const bool is_side = column == 0 || column == s.columns - 1;
    const bool is_end = row == 0 || row == s.rows - 1;
    const float left = is_side ? 1 : way_to_cut(own, around.s0);
    const float right = is_side ? 1 : way_to_cut(own, around.s1);
    const float before = is_end ? 1 : way_to_cut(own, around.s2);
    const float after = is_end ? 1 : way_to_cut(own, around.s3);
    const float across = left < right ? -left : right;
    const float down = before < after ? -before : after;
    if (fabs(across) < fabs(down))
        return (float2)(across, 0);
    return (float2)(0, down < 1 ? down : 0);
}

/* A cell is split along the diagonal whose ends differ least in height. */
INLINE void put_cell(grid g, int column, int row, global uint *triangles)
{
    const float4 levels = (float4)(level_at(g, column, row), level_at(g, column, row + 1),
                                   level_at(g, column + 1, row + 1), level_at(g, column + 1, row));
    const float4 h = levels > 1 ? (float4)2 : levels;
    const uint first = row * (uint)g.s.columns + column;
    const uint4 corners = first + (uint4)(0, g.s.columns, g.s.columns + 1, 1);
    const uint4 v = fabs(h.s0 - h.s2) <= fabs(h.s1 - h.s3) ? corners : corners.s1230;
    const long cell = first - row;
    put_triple(triangles, 2 * cell, v.s012);
    put_triple(triangles, 2 * cell + 1, v.s023);
}

KERNEL raise_grid(global const float2 *values, long stride, global const uchar *picture,
                  long picture_stride, solid s, global float *positions, global float *normals,
                  global uchar *colours, global uint *triangles)
{
    const grid g = {values, stride, s};
    const float2 steepness =
        s.high.z / (s.high.xy - s.low.xy) * (float2)(s.columns - 1, s.rows - 1);
    EACH_ENTRY (c, s.rows, s.columns) {
        const int column = c.column;
        const int row = c.row;
        const int4 n = (int4)(max(column - 1, 0), min(column + 1, s.columns - 1), max(row - 1, 0),
                              min(row + 1, s.rows - 1));
        const float4 around = (float4)(level_at(g, n.s0, row), level_at(g, n.s1, row),
                                       level_at(g, column, n.s2), level_at(g, column, n.s3));
        const float own = level_at(g, column, row);
        const float level = own < 1 ? own : 1;
        const float2 move = own > 1 ? move_to_cut(s, column, row, own, around) : (float2)0;
        const bool is_flat = own > 1 && move.x == 0 && move.y == 0;

        const float2 fall =
            (float2)((compressed(around.s0) - compressed(around.s1)) / (n.s1 - n.s0),
                     (compressed(around.s3) - compressed(around.s2)) / (n.s3 - n.s2));
        const float2 tilt = fall * steepness * (is_flat ? 0 : (1 + level) * (1 + level));
        const float3 normal = unit(max_normalised((float3)(tilt, 1), (float3)(0, 0, 1)));
        const float3 position =
            (float3)(position_of(s, (float2)(column, row) + move), level * s.high.z);
        const uchar3 colour = triple_at(uchar3, picture + row * picture_stride, column);
        put_triple(positions, c.item, position);
        put_triple(normals, c.item, normal);
        put_triple(colours, c.item, colour);
        if (n.s1 > column && n.s3 > row)
            put_cell(g, column, row, triangles);
    }
}

/* The column and the row of a point of the border, counted from the corner of lowest x and y. */
INLINE int2 border_point(solid s, int k)
{
    const int w = s.columns - 1;
    const int h = s.rows - 1;
    if (k < w + h)
        return k < w ? (int2)(k, h) : (int2)(w, w + h - k);
    return k < 2 * w + h ? (int2)(2 * w + h - k, 0) : (int2)(0, k - 2 * w - h);
}

INLINE uint vertex_at(solid s, int2 point)
{
    return point.y * (uint)s.columns + point.x;
}

/*
 * Adds the walls and the underside. The first ring lies just below the border and the last just
 * within the underside, so that edges look sharp although their vertices are shared.
 */
KERNEL enclose(solid s, global float *positions, global float *normals, global uchar *colours,
               global uint *triangles)
{
    const int count = 2 * (s.columns + s.rows - 2);
    const uint first = s.columns * (uint)s.rows;
    const uint last = first + RINGS * count;
    const float3 middle = (float3)(0.5f * (s.low.xy + s.high.xy), s.low.z);
    const float3 down = (float3)(0, 0, -1);
    const span block = group_range(count, GROUP);
    for (int k = block.begin + get_local_id(0); k < block.end; k += GROUP) {
        const int next = (k + 1) % count;
        const int2 point = border_point(s, k);
        const float3 top = triple_at(float3, positions, vertex_at(s, point));
        const float3 foot = (float3)(top.xy, s.low.z);
        const float3 outwards = unit((float3)((point.x == s.columns - 1) - (point.x == 0),
                                              (point.y == 0) - (point.y == s.rows - 1), 0));
        const float3 places[RINGS] = {(float3)(top.xy, top.z + s.low.z / 8), foot,
                                      foot + (middle - foot) / 128};

        long triangle = 2L * (s.columns - 1) * (s.rows - 1) + (2 * RINGS + 1L) * k;
        uint2 upper = (uint2)(vertex_at(s, point), vertex_at(s, border_point(s, next)));
        for (int ring = 0; ring < RINGS; ring++, triangle += 2) {
            const uint2 lower = first + ring * count + (uint2)(k, next);
            const float3 normal = ring < RINGS - 1 ? outwards : down;
            put_triple(positions, lower.x, places[ring]);
            put_triple(normals, lower.x, normal);
            put_triple(colours, lower.x, WALL_COLOUR);
            put_triple(triangles, triangle, (uint3)(upper.x, lower));
            put_triple(triangles, triangle + 1, (uint3)(upper.x, lower.y, upper.y));
            upper = lower;
        }
        put_triple(triangles, triangle, (uint3)(upper.x, last, upper.y));
        if (k == 0) {
            put_triple(positions, last, middle);
            put_triple(normals, last, down);
            put_triple(colours, last, WALL_COLOUR);
        }
    }
}
