#include "mesh/cases.h"

#include "base/size.h"

/* Tetrahedron k has the corners 0, ring[k], ring[k + 1] and 7, which makes it right-handed. */
static const int ring[] = {1, 3, 2, 6, 4, 5, 1};

/* The orders of four corners that keep a tetrahedron's handedness. */
static const int even_orders[12][4] = {
    {0, 1, 2, 3}, {0, 2, 3, 1}, {0, 3, 1, 2}, {1, 0, 3, 2}, {1, 2, 0, 3}, {1, 3, 2, 0},
    {2, 0, 1, 3}, {2, 1, 3, 0}, {2, 3, 0, 1}, {3, 0, 2, 1}, {3, 1, 0, 2}, {3, 2, 1, 0},
};

/* Of two corners of a tetrahedron, one has all the other's bits and more. The lesser owns it. */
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

gpuimg_status gi_cases_upload(gi_work *work, bool is_left_handed, gpuimg_array **cases)
{
    gi_cell_case cells[256] = {0};
    for (unsigned inside = 0; inside < GI_COUNT(cells); inside++)
        for (int k = 0; k < 6; k++)
            add_tetrahedron(&cells[inside], inside, (const int[]){0, ring[k], ring[k + 1], 7},
                            is_left_handed);
    return gi_list(work, GPUIMG_U8, sizeof cells, cells, cases);
}
