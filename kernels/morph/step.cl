/*
 * Definitions for both shapes of the morphology kernel. lib/morph/plan.h explains the steps.
 * The host defines SAMPLE, SAMPLE_BYTES, IS_FLOAT, and ERODE: 1 for minima and 0 for maxima.
 */

enum {
    KEEP,
    GROW,
    RESTART,
    LENGTHEN,
};

typedef struct {
    int action;
    int column;      /* samples from an output sample to the start of the band */
    int top, bottom; /* rows from an output sample */
    int left;        /* samples from the start of the band to the box */
    int width;       /* pixels; 0 if the step takes no box */
    int run;         /* pixels along the row that each extreme stands for, after the action */
    int front, back; /* slices from an output sample to the two that the columns are in */
} box_step;

/* Lengths along a row are in samples. */
typedef struct {
    int length, stride, height, depth, channels;
    uint neutral; /* four bytes of the sample that changes no extreme */
    int steps;
    box_step last_step;
    int tile;       /* the output that a work-group makes at a time: its width, */
    int block_rows; /* and its height */
    int halo;       /* the further samples that it holds in each row */
} frame;

/* The slices of a step that lie within the volume. They are equal if only one does. */
typedef struct {
    int first, second;
    bool exist;
} slice_pair;

INLINE slice_pair slices_of(int front, int back, int depth)
{
    const bool has_front = front >= 0 && front < depth;
    const bool has_back = back >= 0 && back < depth;
    return (slice_pair){has_front ? front : back, has_back ? back : front, has_front || has_back};
}

#if ERODE
#define FARTHER(a, b) ((a) < (b) ? (a) : (b))
#else
#define FARTHER(a, b) ((a) > (b) ? (a) : (b))
#endif

/* The extreme of two samples or vectors. NaN wins: FARTHER yields b if either is one. */
#if IS_FLOAT
#define EXTREME(a, b) ((a) != (a) ? (a) : FARTHER(a, b))
#else
#define EXTREME(a, b) FARTHER(a, b)
#endif

/* How many runs LENGTHEN joins into one. */
#define TAPS 4
