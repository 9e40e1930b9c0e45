/*
 * Planes: the solvers' vectors, each one channel of an image, with zeros in the padding.
 * The host defines IS_DOUBLE.
 */

#if IS_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define REAL double
#define FLAG long
#else
#define REAL float
#define FLAG int
#endif

/*
 * Pixels that a work-item takes at once. A padded row holds an even number of these vectors, unless
 * the program has chosen 16.
 */
#ifndef WIDTH
#if STRIPS && !IS_DOUBLE
#define WIDTH 8
#else
#define WIDTH 4
#endif
#endif
#include "parallel/lanes.cl"

typedef REAL real;
typedef PASTE(REAL, 2) real2;
typedef PASTE(REAL, 4) real4;
typedef PASTE(REAL, 8) real8;
typedef PASTE(REAL, WIDTH) vector;
typedef PASTE(FLAG, WIDTH) flags; /* what comparing vectors gives */

#define to_vector PASTE(convert_, PASTE(REAL, WIDTH))
#define to_flags PASTE(convert_, PASTE(FLAG, WIDTH))
#define load_vector PASTE(vload, WIDTH)

typedef struct {
    int width, height, stride;
} grid;

#define AT(plane, g, x, y) ((plane) + (long)(y) * (g).stride + (x))
#define VECTOR_AT(plane, g, x, y) (*(global vector *)AT(plane, g, x, y))

/* Zero in the lanes that lie in the padding. */
INLINE vector within(vector v, grid g, int x)
{
    return x + WIDTH <= g.width ? v : to_flags(OWN_LANES + x < g.width) ? v : 0;
}

/*
 * Runs the statement that follows for this work-item's part of `columns` by `rows` items. A strip
 * takes whole rows. A GPU's group takes a tile, so that the rows it shares stay in its cache.
 * gi_plane_groups is the host's side of this.
 */
#if STRIPS
#define FOR_EACH(column, row, columns, rows)                                                       \
    for (int row = group_range(rows, 1).begin, end_ = group_range(rows, 1).end; row < end_; row++) \
        for (int column = 0; column < (columns); column++)
#else
#define TILE_COLUMNS (GROUP < 32 ? GROUP : 32)
#define TILE_ROWS (GROUP / TILE_COLUMNS)
#define TILES_ACROSS(columns) (((uint)(columns) + TILE_COLUMNS - 1) / TILE_COLUMNS)
#define FOR_EACH(column, row, columns, rows)                                          \
    const int column = (uint)get_group_id(0) % TILES_ACROSS(columns) * TILE_COLUMNS + \
                       (uint)get_local_id(0) % TILE_COLUMNS;                          \
    const int row = (uint)get_group_id(0) / TILES_ACROSS(columns) * TILE_ROWS +       \
                    (uint)get_local_id(0) / TILE_COLUMNS;                             \
    if (column < (columns) && row < (rows))
#endif

/* Folds i into 0..size-1 by reflection about the edges: ... b a | a b ... */
INLINE int mirror(int i, int size)
{
    while (i < 0 || i >= size)
        i = i < 0 ? -1 - i : 2 * size - 1 - i;
    return i;
}
