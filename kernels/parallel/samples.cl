/*
 * Walking through the samples of an image, sixteen at a time. The host defines SAMPLE.
 *
 * The image is taken as a flat list of vectors, padding and all. A group has a consecutive range of
 * them, in which its work-items interleave: coalesced loads on a GPU, and one stream on a CPU.
 */

typedef PASTE(SAMPLE, 16) samples;

typedef struct {
    long vectors;     /* in the whole image */
    long row_vectors; /* from one row to the next */
    long row_samples;
    long alpha_channels; /* the channels of a pixel if its last is to be left out, or 0 */
} extent;

typedef struct {
    long index, end; /* of vectors */
    long column;     /* the index within its row */
    int advance;
} walk;

INLINE walk start_walk(extent e)
{
    const span block = group_range(e.vectors, GROUP);
    const long index = block.begin + get_local_id(0);
    return (walk){index, block.end, index % e.row_vectors, GROUP % e.row_vectors};
}

INLINE void step_on(walk *w, extent e)
{
    w->index += GROUP;
    w->column += w->advance;
    if (w->column >= e.row_vectors)
        w->column -= e.row_vectors;
}

/* Whether every lane of every vector counts. */
INLINE bool is_solid(extent e)
{
    return !e.alpha_channels && e.row_vectors * 16 == e.row_samples;
}

/* Whether all sixteen lanes count: the common case, which needs no mask. */
INLINE bool is_whole(walk w, extent e)
{
    return !e.alpha_channels && (w.column + 1) * 16 <= e.row_samples;
}

/* True in the lanes that count. */
INLINE int16 lanes_within(walk w, extent e)
{
    const int left = clamp(e.row_samples - w.column * 16, 0L, 16L);
    return (LANES < left) & ~alpha_lanes(e.alpha_channels);
}
