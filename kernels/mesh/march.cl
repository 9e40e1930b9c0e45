/*
 * Marching tetrahedra (Ghanem, section 4.3) and marching cubes. `mark` reads the field once, and
 * leaves one bit for each point. `count` and `list` work on 32 points at a time, with scans between
 * them. Only `write` goes back to the field, and only at active points.
 */
#include "device/prelude.cl"

#include "mesh/field.cl"
#include "render/triples.cl"

#include "mesh/cells.cl"

KERNEL mark(FIELD_ARGUMENTS, surface s, global uchar *inside)
{
    EACH_ENTRY (c, row_count(g), 4 * words_in_row(g)) {
        const floats values = values_at(FIELD, c.row, min(c.column, eighths_in_row(g) - 1));
        const ints bits = (s.sign * values >= s.level) & ((ints)1 << OWN_LANES);
        const int4 four = bits.lo | bits.hi;
        const int2 two = four.lo | four.hi;
#ifdef __ENDIAN_LITTLE__
        inside[c.item] = two.x | two.y;
#else
        inside[c.item ^ 3] = two.x | two.y;
#endif
    }
}

/* A word's points side by side, with one bit for each in every mask. */
typedef struct {
    uint corners[8]; /* which are inside */
    uint edges[8];   /* which are crossed; the first, if any is */
    uint cells;      /* which points have a cell */
} word;

INLINE uint lowest_bits(int count)
{
    return count >= 32 ? ~0u : (1u << count) - 1;
}

INLINE word word_at(global const uint *inside, grid g, cursor c)
{
    const int left = g.size.x - 32 * c.column;
    const uint slice = (uint)c.row / (uint)g.size.y;
    const bool has_y = (uint)c.row - slice * g.size.y < g.size.y - 1;
    const bool has_z = slice < g.size.z - 1;
    word w;
    w.edges[0] = 0;
    UNROLL
    for (int k = 0; k < 8; k += 2) {
        const bool exists = (has_y || !(k & 2)) && (has_z || !(k & 4));
        const long rows = exists ? (k >> 1 & 1) + (k >> 2) * g.size.y : 0;
        global const uint *bits = inside + c.item + rows * c.columns;
        w.corners[k] = bits[0];
        w.corners[k + 1] = bits[0] >> 1 | (left > 32 ? bits[1] << 31 : 0);
        w.cells = exists ? lowest_bits(left - 1) : 0;
        if (k > 0)
            w.edges[k] = (w.corners[0] ^ w.corners[k]) & lowest_bits(left);
        w.edges[k + 1] = (w.corners[0] ^ w.corners[k + 1]) & w.cells;
        w.edges[0] |= w.edges[k] | w.edges[k + 1];
    }
    return w;
}

/*
 * The six tetrahedra share corners 0 and 7. Each gives one triangle if an odd number of its corners
 * is inside, and two if two are.
 */
INLINE uint triangles_in_tetrahedra(const word *w)
{
    const uint ring[] = {w->corners[1], w->corners[3], w->corners[2], w->corners[6],
                         w->corners[4], w->corners[5], w->corners[1]};
    uint count = 0;
    UNROLL
    for (int k = 0; k < 6; k++) {
        const uint a = w->corners[0] ^ ring[k];
        const uint b = w->corners[0] ^ ring[k + 1];
        const uint c = w->corners[0] ^ w->corners[7];
        const uint cut = (a | b | c) & w->cells;
        count += popcount(cut) + popcount(cut & ~(a ^ b ^ c));
    }
    return count;
}

/* As in lib/mesh/cases.h: a cell's triangles, for each set of corners that are inside. */
typedef struct {
    uchar count;
    uchar edges[39]; /* three for each: 8 times the owning corner, plus the edge */
} cell_case;

INLINE int lowest_set_bit(uint bits)
{
    return popcount(~bits & (bits - 1));
}

/* One point's bit from each of eight masks. */
INLINE uint bits_of_point(const uint masks[8], int point)
{
    uint bits = 0;
    UNROLL
    for (int k = 0; k < 8; k++)
        bits |= (masks[k] >> point & 1) << k;
    return bits;
}

INLINE uint triangles_in_cubes(const word *w, global const cell_case *cases)
{
    uint count = 0;
    for (uint left = w->edges[0] & w->cells; left; left &= left - 1)
        count += cases[bits_of_point(w->corners, lowest_set_bit(left))].count;
    return count;
}

KERNEL count(grid g, global const uint *inside, global const cell_case *cases, global uint *active,
             global uint *points, global uint *vertices, global uint *triangles)
{
    EACH_ENTRY (c, row_count(g), words_in_row(g)) {
        const word w = word_at(inside, g, c);
        uint crossed = 0;
        UNROLL
        for (int edge = 1; edge < 8; edge++)
            crossed += EDGES_WITH_VERTICES >> edge & 1 ? popcount(w.edges[edge]) : 0;
        active[c.item] = w.edges[0];
        points[c.item] = popcount(w.edges[0]);
        vertices[c.item] = crossed;
        triangles[c.item] = CUBES     ? triangles_in_cubes(&w, cases)
                            : crossed ? triangles_in_tetrahedra(&w)
                                      : 0;
    }
}

/* The three lists hold the scans of those of `count`. */
KERNEL list(grid g, global const uint *inside, global const uint *active,
            global const uint *first_points, global const uint *first_vertices,
            global const uint *first_triangles, global const cell_case *cases, global uint4 *points)
{
    EACH_ENTRY (c, row_count(g), words_in_row(g)) {
        if (!active[c.item])
            continue;
        const word w = word_at(inside, g, c);
        global uint4 *next = points + first_points[c.item];
        active_point p = {c.item, 0, 0, 0, 0, first_vertices[c.item], first_triangles[c.item]};
        for (uint left = w.edges[0]; left; left &= left - 1) {
            p.bit = lowest_set_bit(left);
            p.edges = bits_of_point(w.edges, p.bit) & EDGES_WITH_VERTICES;
            p.corners = w.cells >> p.bit & 1 ? bits_of_point(w.corners, p.bit) : 0;
            *next++ = packed(p);
            p.first_vertex += popcount((uint)p.edges);
            p.first_triangle += cases[p.corners].count;
        }
    }
}

/* The gradient by index, then the height. Differences are one-sided on a face of the grid. */
INLINE float4 gradient_and_height_at(field f, surface s, int x, int y, int z)
{
    const int4 size = f.g.size;
    const long row = (long)z * size.y + y;
    const float4 after =
        (float4)(value_in_row(f, row, x + (x < size.x - 1)),
                 value_in_row(f, row + (y < size.y - 1), x),
                 value_in_row(f, row + (z < size.z - 1 ? size.y : 0), x), value_in_row(f, row, x));
    const float4 before =
        (float4)(value_in_row(f, row, x - (x > 0)), value_in_row(f, row - (y > 0), x),
                 value_in_row(f, row - (z > 0 ? size.y : 0), x), 0);
    const int4 p = (int4)(x, y, z, 0);
    const float4 rise = heights_of(s, after) - heights_of(s, before);
    return (p > 0) & (p < size - 1) ? 0.5f * rise : rise;
}

/* Where the gradient vanishes, or a neighbour is NaN, the edge stands in for it. */
INLINE void write_vertices(field f, surface s, int3 point, uint edges, mesh m, long vertex)
{
    const float4 here = gradient_and_height_at(f, s, point.x, point.y, point.z);
    const float outwards = is_inside(s, value_at(f, point)) ? 1 : -1;
    for (; edges; edges &= edges - 1) {
        const int edge = lowest_set_bit(edges);
        const int3 offset = offset_of(edge);
        const float3 step = convert_float3(offset);
        const float4 there = gradient_and_height_at(
            f, s, point.x + (edge & 1), point.y + (edge >> 1 & 1), point.z + (edge >> 2));
        const float fraction = crossing(s, here.w, there.w);
        const float3 downhill = (fraction - 1) * here.xyz - fraction * there.xyz;

        /* From the nearer end, whose own position rounds alike for all its edges. */
        const bool is_late = fraction > 0.5f;
        const float3 position = position_of(&s, is_late ? point + offset : point) +
                                (is_late ? fraction - 1 : fraction) * combined(s.axes, step);
        const float3 normal = unit(combined(s.duals, max_normalised(downhill, outwards * step)));
        put_vertex(m, vertex++, position, normal, s.colour);
    }
}

INLINE void write_triangles(directory d, grid g, active_point p, global const cell_case *cell,
                            uint last, uint first_vertex, global uint *indices)
{
    /* A corner that is not active gets another's entry, but then it has no vertex to ask for. */
    uint firsts[8], edges[8];
    UNROLL
    for (int k = 0; k < 8; k += 2) {
        const uint word = p.word + ((k >> 1 & 1) + (k >> 2) * (uint)g.size.y) * words_in_row(g);
        const uint number = d.firsts[word] + bits_below(d.bits[word], p.bit);
        const active_point left = point_numbered(d, min(number, last));
        const active_point right =
            point_numbered(d, min(number + (d.bits[word] >> p.bit & 1), last));
        firsts[k] = first_vertex + left.first_vertex;
        firsts[k + 1] = first_vertex + right.first_vertex;
        edges[k] = left.edges;
        edges[k + 1] = right.edges;
    }
    global const uchar *next = cell->edges;
    for (int left = cell->count; left > 0; left--) {
        UNROLL
        for (int k = 0; k < 3; k++) {
            const uint edge = *next++;
            *indices++ = firsts[edge >> 3] + bits_below(edges[edge >> 3], edge & 7);
        }
    }
}

/*
 * A CPU cannot foresee which samples the surface passes, and would wait for each from memory. These
 * are the two rows that no earlier point's gradients have read.
 */
INLINE void prefetch_samples(field f, active_point p)
{
#if CLANG_VECTORS && STRIPS
    const uint row = p.word / words_in_row(f.g);
    const long x =
        (32 * (p.word - row * words_in_row(f.g)) + p.bit) * (FORM == INTERLEAVED ? 2 : 1);
    const size_t here = (size_t)(f.samples + row * f.g.stride + x);
    const size_t row_bytes = f.g.stride * sizeof(SAMPLE);
    __builtin_prefetch((const void *)(here + (f.g.size.y + 1) * row_bytes));
    __builtin_prefetch((const void *)(here + 2 * f.g.size.y * row_bytes));
#endif
}

KERNEL write(FIELD_ARGUMENTS, surface s, MESH_ARGUMENTS, global const cell_case *cases, long count)
{
    const span block = group_range(count, GROUP);
    for (long i = block.begin + get_local_id(0); i < block.end; i += GROUP) {
        const active_point p = point_numbered(DIRECTORY, i);
        prefetch_samples(FIELD, point_numbered(DIRECTORY, min(i + 16, count - 1)));
        const uint row = p.word / words_in_row(g);
        const uint slice = row / g.size.y;
        const int3 point =
            (int3)(32 * (p.word - row * words_in_row(g)) + p.bit, row - slice * g.size.y, slice);
        if (p.edges)
            write_vertices(FIELD, s, point, p.edges, MESH, first_vertex + p.first_vertex);
        if (p.corners)
            write_triangles(DIRECTORY, g, p, cases + p.corners, count - 1, first_vertex,
                            triangles + 3L * (first_triangle + p.first_triangle));
    }
}
