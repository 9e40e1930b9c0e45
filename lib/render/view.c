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

static bool is_resolved(gi_span span, size_t pixels, double epsilon)
{
    return step_of(span, pixels) >= fmax(fmax(-span.low, span.high) * epsilon, 1e-33);
}

gpuimg_status gi_view_settle(gi_view *view, bool squares, gpuimg_error *error)
{
    if (view->across.low >= view->across.high || view->up.low >= view->up.high)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "the domain is empty; write each span from its lower end to its higher");
    if (squares && view->width > view->height)
        view->across = spread(view->across, view->width, step_of(view->up, view->height));
    else if (squares)
        view->up = spread(view->up, view->height, step_of(view->across, view->width));
    const double epsilon = view->has_doubles ? DBL_EPSILON : FLT_EPSILON;
    if (!is_resolved(view->across, view->width, epsilon) ||
        !is_resolved(view->up, view->height, epsilon))
        return GI_FAIL(
            error, GPUIMG_ERROR_USAGE,
            "%s cannot tell apart the pixels of so small a domain; widen it, %slower `size`%s",
            view->has_doubles ? "doubles" : "floats", view->has_doubles ? "or " : "",
            view->has_doubles ? "" : ", or use `precision` f64");
    return GPUIMG_OK;
}

size_t gi_view_for_kernel(const gi_view *view, gi_kernel_view *result)
{
    const gi_kernel_view exact = {
        .doubles = {
            .centre = {middle_of(view->across), middle_of(view->up)},
            .step = {step_of(view->across, view->width), -step_of(view->up, view->height)},
            .width = (int32_t)view->width,
            .height = (int32_t)view->height,
        }};
    *result = exact;
    if (view->has_doubles)
        return sizeof result->doubles;
    for (int i = 0; i < 2; i++) {
        result->floats.centre[i] = (float)exact.doubles.centre[i];
        result->floats.step[i] = (float)exact.doubles.step[i];
    }
    result->floats.width = exact.doubles.width;
    result->floats.height = exact.doubles.height;
    return sizeof result->floats;
}
