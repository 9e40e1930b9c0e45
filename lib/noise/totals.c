#include "noise/totals.h"

#include "base/size.h"

#include <math.h>

/* The rows of a work-group's totals, as in kernels/noise/blocks.cl. Each has four channels. */
enum {
    LOWEST,
    HIGHEST,
    MISSING,
    SUM,
    SQUARES,
    TOTALS,
};

gi_summary gi_summary_for(double centre, double scale)
{
    return (gi_summary){
        .range = {INFINITY, -INFINITY, centre, scale},
        .lowest = {INFINITY, INFINITY, INFINITY},
        .highest = {-INFINITY, -INFINITY, -INFINITY},
    };
}

static void merge(const gpuimg_image *parts, unsigned channel, gi_summary *s)
{
    for (size_t x = 0; x < parts->layout.width; x += TOTALS) {
        s->lowest[channel] = fmin(s->lowest[channel], gi_sample(parts, x + LOWEST, 0, channel));
        s->highest[channel] = fmax(s->highest[channel], gi_sample(parts, x + HIGHEST, 0, channel));
        s->has_holes |= gi_sample(parts, x + MISSING, 0, channel) > 0;
        s->counts[channel] -= gi_sample(parts, x + MISSING, 0, channel);
        s->sums[channel] += gi_sample(parts, x + SUM, 0, channel);
        s->squares[channel] += gi_sample(parts, x + SQUARES, 0, channel);
    }
    s->range.lowest = fmin(s->range.lowest, s->lowest[channel]);
    s->range.highest = fmax(s->range.highest, s->highest[channel]);
    const double count = fmax(s->counts[channel], 1);
    const double mean = s->sums[channel] / count;
    s->means[channel] = s->range.centre + s->range.scale * mean;
    s->deviations[channel] =
        s->range.scale * sqrt(fmax(s->squares[channel] / count - mean * mean, 0));
}

gpuimg_status gi_summarise(gi_work *work, gi_program *program, gpuimg_type precision,
                           const gpuimg_array *part, gi_area area, gi_summary *summary)
{
    const unsigned colours = gi_colours(gpuimg_array_layout(part));
    const gi_channel_layout layout = gi_channel_layout_of((gi_channels){part, 0, colours});
    const size_t rows = (size_t)(area.bottom - area.top);
    const size_t groups = gi_min(rows, gi_busy_groups(work->device));
    gpuimg_array *parts = NULL;
    GI_TRY(gi_array(work, &(gpuimg_layout){groups * TOTALS, 1, 4, precision}, &parts));
    GI_TRY(GI_LAUNCH(
        work, program, "summarise", groups, GI_ARRAY(part), GI_STRUCT(layout), GI_STRUCT(area),
        GI_REALS(precision, summary->range.centre, summary->range.scale), GI_ARRAY(parts)));
    gpuimg_image view;
    GI_TRY(gpuimg_array_view(parts, &view, work->error));
    for (unsigned channel = 0; channel < colours; channel++) {
        summary->counts[channel] += (double)rows * (area.right - area.left);
        merge(&view, channel, summary);
    }
    gi_discard(work, parts);
    return GPUIMG_OK;
}
