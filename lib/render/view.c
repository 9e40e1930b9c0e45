#include "render/view.h"

#include <float.h>
#include <math.h>

static double middle_of(gi_span span)
{
    return (span.low + span.high) / 2;
}

static double step_of(gi_span span, size_t pixels)
{
    return (span.high - span.low) / (double)pixels;
}

static gi_span spread(gi_span span, size_t pixels, double step)
{
    const double half_span = step * (double)pixels / 2;
    return (gi_span){middle_of(span) - half_span, middle_of(span) + half_span};
}

static bool is_resolved(gi_span span, size_t pixels)
{
    return step_of(span, pixels) >= fmax(fmax(-span.low, span.high) * FLT_EPSILON, 1e-33);
}

gpuimg_status gi_view_make(size_t width, size_t height, gi_span across, gi_span up, bool squares,
                           gi_view *view, gpuimg_error *error)
{
    if (across.low >= across.high || up.low >= up.high)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "the domain is empty; write each span from its lower end to its higher");
    *view = (gi_view){width, height, across, up};
    if (squares && width > height)
        view->across = spread(across, width, step_of(up, height));
    else if (squares)
        view->up = spread(up, height, step_of(across, width));
    if (!is_resolved(view->across, width) || !is_resolved(view->up, height))
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "floats cannot tell apart the pixels of so small a domain; widen it, or "
                       "lower `size`");
    return GPUIMG_OK;
}

gi_kernel_view gi_view_for_kernel(const gi_view *view)
{
    return (gi_kernel_view){
        .centre = {(float)middle_of(view->across), (float)middle_of(view->up)},
        .step = {(float)step_of(view->across, view->width),
                 (float)-step_of(view->up, view->height)},
        .width = (int32_t)view->width,
        .height = (int32_t)view->height,
    };
}
