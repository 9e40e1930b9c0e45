/* Definitions for both shapes of the kernel that applies narrow Gaussians along x and y at once. */
#include "blur/samples.cl"

#define MAX_RADIUS 16

typedef struct {
    int width, height, depth, channels;
    int source_pitch, result_pitch;
    int tile; /* the samples of a row that a work-group makes at a time */
    int radius_x, radius_y;
    rounding rounding;
    float taps_x[MAX_RADIUS + 1], taps_y[MAX_RADIUS + 1]; /* by distance; 0 beyond the radius */
} frame;

/* The place within 0..2 length of an index, in the period of an axis and its mirror image. */
INLINE int phase_of(int i, int length)
{
    const int remainder = i % (2 * length);
    return remainder < 0 ? remainder + 2 * length : remainder;
}

INLINE int reflect(int i, int length)
{
    const int phase = phase_of(i, length);
    return min(phase, 2 * length - 1 - phase);
}

/* The sample of a row that stands for sample i, which may lie up to MAX_RADIUS pixels before it. */
INLINE int reflect_sample(int i, int width, int channels)
{
    const int shifted = i + MAX_RADIUS * channels;
    return reflect(shifted / channels - MAX_RADIUS, width) * channels + shifted % channels;
}
