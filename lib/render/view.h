/* The viewport of a plot: a rectangle of the complex plane, and the pixels that cover it. */
#ifndef GI_RENDER_VIEW_H
#define GI_RENDER_VIEW_H

#include "base/status.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct gi_span {
    double low, high;
} gi_span;

/* The spans reach to the outer edges of the pixels. The top row is at the high end of `up`. */
typedef struct gi_view {
    size_t width, height;
    gi_span across, up;
} gi_view;

/*
 * With `squares`, the span of the longer side is widened about its middle until pixels are square.
 * Refuses a view that is empty, or whose pixels floats cannot tell apart.
 */
gpuimg_status gi_view_make(size_t width, size_t height, gi_span across, gi_span up, bool squares,
                           gi_view *view, gpuimg_error *error);

/* `view` in kernels/ops/domaincolor.cl. */
typedef struct gi_kernel_view {
    float centre[2], step[2];
    int32_t width, height;
} gi_kernel_view;

gi_kernel_view gi_view_for_kernel(const gi_view *view);

#endif
