/*
 * A relief: the keys of an image or volume in one flat list, with walls around every row and slice,
 * so that a pixel's neighbours lie at fixed offsets. The host defines DEEP, which is 1 for a
 * volume, and CORNERS, which is 1 if pixels touch across more than faces.
 */
#define TILE_WIDTH 1
#include "parallel/atomics.cl"
#include "parallel/grid.cl"

/* The level of a wall, and the cost of a source that is none. */
#define WALL UINT_MAX

/* As in lib/objects/flood.c. All four numbers are multiples of 16. */
typedef struct {
    grid g;
    int pitch, slice;
    int origin; /* the index of the first pixel */
    int count;
} relief;

#define EACH_INDEX(i, r)                  \
    EACH_OWN (vector_, (r).count / WIDTH) \
        for (int i = vector_ * WIDTH, once_ = 1; once_; once_ = 0)

/* Visits the offsets of a pixel's neighbours, from the least. */
#define EACH_NEIGHBOUR(offset, r)                                                               \
    UNROLL                                                                                      \
    for (int n_ = DEEP ? 0 : 9; n_ < (DEEP ? 27 : 18); n_++)                                    \
        for (int offset = (n_ / 9 - 1) * (r).slice + (n_ / 3 % 3 - 1) * (r).pitch + n_ % 3 - 1, \
                 is_due_ = (CORNERS ? ~(1 << 13) : 0x415410) >> n_ & 1;                         \
             is_due_; is_due_ = 0)

/* Within that loop: a bit for each axis along which the neighbour lies apart. */
#define NEIGHBOUR_AXES ((n_ % 3 != 1) | (n_ / 3 % 3 != 1) << 1 | (n_ / 9 != 1) << 2)

INLINE int index_of(relief r, place at)
{
    return r.origin + (at.row + (DEEP ? at.row / r.g.height : 0)) * r.pitch + at.x;
}

/* The row is -1 for an index within the walls above or below a slice. */
INLINE place place_in(relief r, int index)
{
    const uint inner = index - r.origin;
    const uint z = inner / r.slice;
    const uint y = (inner - z * r.slice) / r.pitch;
    const bool is_inside = index >= r.origin && z < r.g.depth && y < r.g.height;
    return (place){inner - z * r.slice - y * r.pitch, is_inside ? z * r.g.height + y : -1};
}
