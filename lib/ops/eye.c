#include "ops/eye.h"

#include "base/size.h"

#include <math.h>

/* The pyramid, and for an image that is searched to the end, its stack of masks with their runs. */
void gi_eye_needs(const gi_run *run, gpuimg_needs *result)
{
    const gi_setting *roi = &run->settings[GI_EYE_ROI];
    const size_t width = roi->given ? gi_min(roi->width, run->layout->width) : run->layout->width;
    const size_t height =
        roi->given ? gi_min(roi->height, run->layout->height) : run->layout->height;
    result->memory += 24 * (uint64_t)width * height + ((uint64_t)4 << 20);
}

gpuimg_status gi_plan_eye_pyramid(const gi_run *run, gi_pyramid *pyramid)
{
    const gi_setting *roi = &run->settings[GI_EYE_ROI];
    const size_t width = run->layout->width;
    const size_t height = run->layout->height;
    if (!roi->given)
        return gi_pyramid_plan(run->work, (gi_region){0, 0, width, height}, pyramid);
    if (roi->left >= width || roi->top >= height)
        return GI_FAIL(run->work->error, GPUIMG_ERROR_INPUT,
                       "`roi` begins at +%zu+%zu, outside the image of %zux%zu", roi->left,
                       roi->top, width, height);
    const gi_region region = {roi->left, roi->top, gi_min(roi->width, width - roi->left),
                              gi_min(roi->height, height - roi->top)};
    return gi_pyramid_plan(run->work, region, pyramid);
}

double gi_rounded(double value, double steps)
{
    return round(value * steps) / steps;
}

void gi_describe_ellipse(const gi_ellipse *ellipse, gi_region region, double numbers[5])
{
    const gi_ellipse e = ellipse ? *ellipse : (gi_ellipse){NAN, NAN, NAN, NAN, NAN};
    numbers[0] = gi_rounded(e.x + (double)region.left, 100);
    numbers[1] = gi_rounded(e.y + (double)region.top, 100);
    numbers[2] = gi_rounded(e.a, 100);
    numbers[3] = gi_rounded(e.b, 100);
    numbers[4] = fmod(round(e.angle * 1800 / M_PI) + 1800, 1800) / 10;
}
