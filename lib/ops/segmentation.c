#include "ops/segmentation.h"

#include "base/image.h"
#include "base/size.h"

const char *const gi_connectivities[] = {"face", "full", NULL};

gpuimg_status gi_input_dims(const gi_run *run, gi_dims *dims)
{
    return gi_dims_of(run->layout, run->depth, dims, run->work->error);
}

void gi_need_per_pixel(const gi_run *run, size_t bytes, gpuimg_needs *needs)
{
    needs->memory += (uint64_t)gi_round_up(run->layout->width, 16) * run->layout->height * bytes;
}

gpuimg_status gi_grey_input(gi_run *run, gi_dims dims, gpuimg_array **grey)
{
    if (run->layout->channels > 1 && (run->info->is_multiband || run->info->has_data_band))
        gi_warn(run->warnings, "the channels are separate measurements, yet were taken for one "
                               "grey picture; choose one with `channel`");
    return gi_grey(run->work, run->input->image, dims, grey);
}

gpuimg_status gi_check_side_size(const gi_run *run, const gi_setting *side, const char *option)
{
    const gpuimg_layout *ours = run->layout;
    const gpuimg_layout *theirs = &side->image.layout;
    const size_t depth = gi_max(side->volume.slices, 1);
    if (theirs->width == ours->width && theirs->height == ours->height && depth == run->depth)
        return GPUIMG_OK;
    if (depth == 1 && run->depth == 1)
        return GI_FAIL(run->work->error, GPUIMG_ERROR_INPUT,
                       "its size is %zux%zu, and that of `%s` %zux%zu; they must match",
                       ours->width, ours->height, option, theirs->width, theirs->height);
    return GI_FAIL(run->work->error, GPUIMG_ERROR_INPUT,
                   "its size is %zux%zux%zu, and that of `%s` %zux%zux%zu; they must match",
                   ours->width, ours->height / run->depth, run->depth, option, theirs->width,
                   theirs->height / depth, depth);
}

gpuimg_status gi_upload_side(const gi_run *run, const gi_setting *side, const char *option,
                             gpuimg_array **array)
{
    GI_TRY(gi_check_side_size(run, side, option));
    if (side->image.layout.type != GPUIMG_U32)
        GI_TRY(gi_check_sample_type(option, side->image.layout.type, false, run->work->error));
    return gi_upload(run->work, &side->image, array);
}

gpuimg_status gi_take_channel(gi_work *work, gi_dims dims, gpuimg_array *array, unsigned channel,
                              gpuimg_array **plane)
{
    gpuimg_layout layout = *gpuimg_array_layout(array);
    *plane = array;
    if (layout.channels == 1)
        return GPUIMG_OK;
    layout.channels = 1;
    GI_TRY(gi_array(work, &layout, plane));
    return gi_copy_channel(work, dims, array, channel, *plane, 0);
}

gpuimg_status gi_emit_by_channel(gi_run *run, gi_plane_filter *filter)
{
    gi_work *work = run->work;
    gpuimg_array *input = run->input->image;
    gpuimg_array *result = NULL;
    gi_dims dims;
    GI_TRY(gi_input_dims(run, &dims));
    if (run->layout->channels == 1) {
        GI_TRY(filter(run, dims, input, 0, &result));
        return gi_emit_image(run, result);
    }
    GI_TRY(gi_copy_rows(work, input, 0, run->layout->height, &result));
    for (unsigned c = 0; c < run->layout->channels - gi_ends_in_alpha(run); c++) {
        gpuimg_array *plane = NULL;
        gpuimg_array *filtered = NULL;
        GI_TRY(gi_take_channel(work, dims, input, c, &plane));
        GI_TRY(filter(run, dims, plane, c, &filtered));
        GI_TRY(gi_copy_channel(work, dims, filtered, 0, result, c));
        gi_discard(work, plane);
        gi_discard(work, filtered);
    }
    return gi_emit_image(run, result);
}
