#include "mesh/cases.h"

#include "base/size.h"

/* Tetrahedron k has the corners 0, ring[k], ring[k + 1] and 7, which makes it right-handed. */
static const int ring[] = {1, 3, 2, 6, 4, 5, 1};

/* The orders of four corners that keep a tetrahedron's handedness. */
static const int even_orders[12][4] = {
    {0, 1, 2, 3}, {0, 2, 3, 1}, {0, 3, 1, 2}, {1, 0, 3, 2}, {1, 2, 0, 3}, {1, 3, 2, 0},
    {2, 0, 1, 3}, {2, 1, 3, 0}, {2, 3, 0, 1}, {3, 0, 2, 1}, {3, 1, 0, 2}, {3, 2, 1, 0},
};

/* Of an edge's two corners, one has all the other's bits and more. The lesser owns it. */
static uint8_t edge(int a, int b)
{
    return (uint8_t)(8 * (a & b) + (a ^ b));
}

static void add_triangle(gi_cell_case *cell, bool is_reversed, uint8_t p, uint8_t q, uint8_t r)
{
    uint8_t *edges = &cell->edges[(size_t)3 * cell->count++];
    edges[0] = p;
    edges[1] = is_reversed ? r : q;
    edges[2] = is_reversed ? q : r;
}

/* Turns the tetrahedron until its first corner stands alone, or its first two are inside. */
static void add_tetrahedron(gi_cell_case *cell, unsigned inside, const int corners[4],
                            bool is_left_handed)
{
    for (size_t i = 0; i < GI_COUNT(even_orders); i++) {
        unsigned pattern = 0;
        int c[4];
        for (int k = 0; k < 4; k++) {
            c[k] = corners[even_orders[i][k]];
            pattern |= (inside >> c[k] & 1) << k;
        }
        if (pattern == 1 || pattern == 14) {
            add_triangle(cell, is_left_handed != (pattern == 14), edge(c[0], c[1]),
                         edge(c[0], c[2]), edge(c[0], c[3]));
            return;
        }
        if (pattern == 3) {
            add_triangle(cell, is_left_handed, edge(c[0], c[2]), edge(c[0], c[3]),
                         edge(c[1], c[3]));
            add_triangle(cell, is_left_handed, edge(c[0], c[2]), edge(c[1], c[3]),
                         edge(c[1], c[2]));
            return;
        }
    }
}

static void add_tetrahedra(gi_cell_case *cell, unsigned inside, bool is_left_handed)
{
    for (int k = 0; k < 6; k++)
        add_tetrahedron(cell, inside, (const int[]){0, ring[k], ring[k + 1], 7}, is_left_handed);
}

/* The corners of each face of a cube, anticlockwise seen from outside. */
static const int faces[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};

/* The surface's outline on a cube's faces. Both lists are indexed by the crossed edges. */
typedef struct outline {
    uint8_t next[64];  /* the edge that follows in its loop; 0 if it is not crossed */
    uint8_t faces[64]; /* a bit for each of the two faces that it lies on */
} outline;

/*
 * A segment cuts off each run of inside corners round a face, so an ambiguous face keeps its two
 * apart. The segments depend on the face alone, which makes the cubes on both sides of it agree.
 */
static outline trace_faces(unsigned inside)
{
    outline o = {0};
    for (int face = 0; face < 6; face++) {
        const int *c = faces[face];
        for (int k = 0; k < 4; k++) {
            if (inside >> c[k] & 1 || !(inside >> c[(k + 1) % 4] & 1))
                continue;
            int last = k + 1;
            while (inside >> c[(last + 1) % 4] & 1)
                last++;
            const uint8_t from = edge(c[k], c[(k + 1) % 4]);
            const uint8_t to = edge(c[last % 4], c[(last + 1) % 4]);
            o.next[from] = to;
            o.faces[from] |= 1 << face;
            o.faces[to] |= 1 << face;
        }
    }
    return o;
}

/* A chord within a face could be the next cube's too, and would then have four triangles. */
static bool has_chord_in_face(const outline *o, uint8_t apex)
{
    for (uint8_t e = o->next[o->next[apex]]; o->next[e] != apex; e = o->next[e])
        if (o->faces[e] & o->faces[apex])
            return true;
    return false;
}

/* Each loop becomes a fan. At most one face has two of a loop's segments, so an apex exists. */
static void add_cube(gi_cell_case *cell, unsigned inside, bool is_left_handed)
{
    outline o = trace_faces(inside);
    for (size_t start = 0; start < GI_COUNT(o.next); start++) {
        uint8_t apex = (uint8_t)start;
        if (!o.next[apex] || has_chord_in_face(&o, apex))
            continue;
        for (uint8_t e = o.next[apex]; e != apex;) {
            const uint8_t next = o.next[e];
            if (next != apex)
                add_triangle(cell, is_left_handed, apex, e, next);
            o.next[e] = 0;
            e = next;
        }
    }
}

gpuimg_status gi_cases_upload(gi_work *work, gi_march_method method, bool is_left_handed,
                              gpuimg_array **cases)
{
    gi_cell_case cells[256] = {0};
    for (unsigned inside = 0; inside < GI_COUNT(cells); inside++)
        (method == GI_CUBES ? add_cube : add_tetrahedra)(&cells[inside], inside, is_left_handed);
    return gi_list(work, GPUIMG_U8, sizeof cells, cells, cases);
}
