#include "reference/isosurface.h"

typedef struct point {
    int at[3];
} point;

static point point_numbered(const reference_field *f, size_t n)
{
    return (point){{(int)(n % f->size[0]), (int)(n / f->size[0] % f->size[1]),
                    (int)(n / f->size[0] / f->size[1])}};
}

static size_t number_of(const reference_field *f, point p)
{
    return ((size_t)p.at[2] * f->size[1] + p.at[1]) * f->size[0] + p.at[0];
}

static size_t point_count(const reference_field *f)
{
    return (size_t)f->size[0] * f->size[1] * f->size[2];
}

static bool exists(const reference_field *f, point p)
{
    bool result = true;
    for (int k = 0; k < 3; k++)
        result &= p.at[k] >= 0 && p.at[k] < f->size[k];
    return result;
}

static point stepped(point p, int axis, int step)
{
    p.at[axis] += step;
    return p;
}

static double value_of(const reference_field *f, point p)
{
    return f->values[number_of(f, p)];
}

static gi_vector index_of(point p)
{
    return (gi_vector){p.at[0], p.at[1], p.at[2]};
}

static gi_vector between(gi_vector a, gi_vector b, double share)
{
    return gi_moved(a, share, gi_minus(b, a));
}

static gi_vector gradient_of(const reference_field *f, point p)
{
    gi_vector gradient = {0};
    for (int k = 0; k < 3; k++) {
        const point after = exists(f, stepped(p, k, 1)) ? stepped(p, k, 1) : p;
        const point before = exists(f, stepped(p, k, -1)) ? stepped(p, k, -1) : p;
        const double slope =
            (value_of(f, after) - value_of(f, before)) / (after.at[k] - before.at[k]);
        const gi_vector across = gi_cross(f->axes[(k + 1) % 3], f->axes[(k + 2) % 3]);
        gradient = gi_moved(gradient, slope / gi_dot(across, f->axes[k]), across);
    }
    return gradient;
}

static double share_of(const reference_field *f, point from, point to)
{
    return value_of(f, from) / (value_of(f, from) - value_of(f, to));
}

static reference_vertex vertex_between(const reference_field *f, point inner, point outer)
{
    const double share = share_of(f, inner, outer);
    const gi_vector index = between(index_of(inner), index_of(outer), share);
    return (reference_vertex){
        gi_moved(f->origin, 1, gi_combined(f->axes, index)),
        gi_scaled(between(gradient_of(f, inner), gradient_of(f, outer), share), -1),
        index,
        number_of(f, inner),
        number_of(f, outer),
    };
}

size_t reference_vertices(const reference_field *field, reference_vertex *vertices)
{
    size_t count = 0;
    for (size_t n = 0; n < point_count(field); n++) {
        const point p = point_numbered(field, n);
        const bool is_inside = value_of(field, p) >= 0;
        for (int edge = 1; edge < 8; edge++) {
            const point q = {{p.at[0] + edge % 2, p.at[1] + edge / 2 % 2, p.at[2] + edge / 4}};
            if (field->has_cubes && edge & (edge - 1))
                continue;
            if (exists(field, q) && (value_of(field, q) >= 0) != is_inside)
                vertices[count++] =
                    is_inside ? vertex_between(field, p, q) : vertex_between(field, q, p);
        }
    }
    return count;
}

static double area_of(gi_vector a, gi_vector b, gi_vector c)
{
    return gi_length(gi_cross(gi_minus(b, a), gi_minus(c, a))) / 2;
}

/* Returns the share of the tetrahedron that is inside. */
static double cut(const reference_field *f, const point corners[4], reference_totals *totals)
{
    point sides[2][4];
    int counts[2] = {0};
    for (int k = 0; k < 4; k++) {
        const int side = value_of(f, corners[k]) < 0;
        sides[side][counts[side]++] = corners[k];
    }
    gi_vector polygon[4];
    double shares[4];
    int count = 0;
    for (int i = 0; i < counts[0]; i++) {
        for (int k = 0; k < counts[1]; k++, count++) {
            polygon[count] = vertex_between(f, sides[0][i], sides[1][k]).position;
            shares[count] = share_of(f, sides[0][i], sides[1][k]);
        }
    }
    for (int k = 2; k < count; k++) {
        totals->area += area_of(polygon[k - 2], polygon[k - 1], polygon[k]);
        totals->triangles++;
    }
    switch (counts[0]) {
    case 1:
        return shares[0] * shares[1] * shares[2];
    case 2:
        return shares[0] * shares[1] + shares[1] * shares[2] * (1 - shares[0]) +
               shares[2] * shares[3] * (1 - shares[1]);
    case 3:
        return 1 - (1 - shares[0]) * (1 - shares[1]) * (1 - shares[2]);
    default:
        return counts[0] == 4;
    }
}

/*
 * The surface cuts a cube's faces into regions, with one loop fewer than there are regions. Inside
 * corners join along edges, and outside ones across faces too. A loop of n has n - 2 triangles.
 */
static size_t triangles_in_cube(const reference_field *f, point p)
{
    bool is_inside[8];
    int regions[8];
    for (int k = 0; k < 8; k++) {
        const point q = {{p.at[0] + k % 2, p.at[1] + k / 2 % 2, p.at[2] + k / 4}};
        if (!exists(f, q))
            return 0;
        is_inside[k] = value_of(f, q) >= 0;
        regions[k] = k;
    }
    size_t crossed = 0;
    size_t loops = 7;
    for (int pair = 0; pair < 64; pair++) {
        const int a = pair / 8;
        const int b = pair % 8;
        const int steps = __builtin_popcount(a ^ b);
        const int joined = regions[b];
        crossed += steps == 1 && is_inside[a] && !is_inside[b];
        if (is_inside[a] != is_inside[b] || steps > 2 - is_inside[a] || regions[a] == joined)
            continue;
        for (int k = 0; k < 8; k++)
            regions[k] = regions[k] == joined ? regions[a] : regions[k];
        loops--;
    }
    return crossed - 2 * loops;
}

/* A cell has one tetrahedron for each order in which the three steps across it can be taken. */
reference_totals reference_measure(const reference_field *field)
{
    const double cell = fabs(gi_dot(field->axes[0], gi_cross(field->axes[1], field->axes[2])));
    reference_totals totals = {0};
    for (size_t n = 0; n < point_count(field); n++) {
        if (field->has_cubes)
            totals.triangles += triangles_in_cube(field, point_numbered(field, n));
        for (int order = 0; order < 6 && !field->has_cubes; order++) {
            const int first = order / 2;
            const int second = (first + 1 + order % 2) % 3;
            point corners[4] = {point_numbered(field, n)};
            corners[1] = stepped(corners[0], first, 1);
            corners[2] = stepped(corners[1], second, 1);
            corners[3] = stepped(corners[2], 3 - first - second, 1);
            if (exists(field, corners[3]))
                totals.volume += cut(field, corners, &totals) * cell / 6;
        }
    }
    return totals;
}
