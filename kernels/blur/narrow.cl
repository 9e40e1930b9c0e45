/*
 * Definitions for both shapes of the kernel that applies narrow Gaussians along y and x at once.
 * The host defines CHANNELS, and RADIUS as a multiple of 4.
 */
#include "blur/samples.cl"

#define MAX_RADIUS 16
#define HALO (RADIUS * CHANNELS)

/* The weight of place t in a window, from 0 to 2 RADIUS. */
#define TAP(taps, t) (taps)[(t) < RADIUS ? RADIUS - (t) : (t)-RADIUS]

typedef struct {
    int width, height, depth;
    int source_pitch, result_pitch;
    int tile; /* the samples of a row that a tile makes */
    rounding rounding;
    float taps_x[MAX_RADIUS + 1], taps_y[MAX_RADIUS + 1]; /* by distance; 0 beyond the radius */
} frame;

INLINE int reflect(int i, int length)
{
    const int phase = (i < 0 ? -1 - i : i) % (2 * length);
    return min(phase, 2 * length - 1 - phase);
}

/* The sample of a row that stands for sample i, which may lie up to MAX_RADIUS pixels before it. */
INLINE int reflect_sample(int i, int width, int channels)
{
    const int shifted = i + MAX_RADIUS * channels;
    return reflect(shifted / channels - MAX_RADIUS, width) * channels + shifted % channels;
}
