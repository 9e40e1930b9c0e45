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
    bool has_doubles; /* its kernel computes in them */
} gi_view;

/*
 * With `squares`, widens the span of the longer side about its middle until pixels are square.
 * Refuses a view that is empty, or whose pixels its precision cannot tell apart.
 */
gpuimg_status gi_view_settle(gi_view *view, bool squares, gpuimg_error *error);

/* `view` in kernels/ops/domaincolor.cl. */
typedef union gi_kernel_view {
    struct {
        float centre[2], step[2];
        int32_t width, height;
    } floats;
    struct {
        double centre[2], step[2];
        int32_t width, height, padding[2];
    } doubles;
} gi_kernel_view;

/* Fills in the member that suits the view's precision, and returns its size. */
size_t gi_view_for_kernel(const gi_view *view, gi_kernel_view *result);

#endif
