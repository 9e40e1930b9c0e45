#include "parallel/grid.h"

#include "base/image.h"
#include "base/size.h"

#include <gpuimg/parallel.h>

#include <math.h>
#include <string.h>

extern const gi_source gi_cl_parallel_grids;

gpuimg_status gi_dims_of(const gpuimg_layout *layout, size_t depth, gi_dims *grid,
                         gpuimg_error *error)
{
    const size_t height = layout->height / depth;
    if ((double)gi_round_up(layout->width + 1, 32) * (double)layout->height >= 0x1p31)
        return GI_FAIL(error, GPUIMG_ERROR_INPUT,
                       "%zux%zux%zu is too large for this operation, which takes fewer than 2^31 "
                       "pixels; crop it",
                       layout->width, height, depth);
    *grid =
        (gi_dims){(int32_t)layout->width, (int32_t)height, (int32_t)depth, (int32_t)layout->height};
    return GPUIMG_OK;
}

gpuimg_status gi_dims_array(gi_work *work, gi_dims grid, gpuimg_type type, gpuimg_array **array)
{
    return gi_array(work, &(gpuimg_layout){(size_t)grid.width, (size_t)grid.rows, 1, type}, array);
}

size_t gi_dims_groups(const gi_program *program, gi_dims grid)
{
    return gi_groups_for(program, gi_divide_up((size_t)grid.width, 4) * (size_t)grid.rows);
}

gpuimg_status gi_zeros(gi_work *work, gpuimg_type type, size_t length, gpuimg_array **list)
{
    GI_TRY(gi_list(work, type, length, NULL, list));
    return gi_zero(work, *list);
}

static gpuimg_status get_program(gi_work *work, gi_program **program)
{
    return gi_program_get(work, &gi_cl_parallel_grids, program, "%s", "");
}

gpuimg_status gi_make_mask(gi_work *work, gi_dims grid, gi_mask *mask)
{
    *mask = (gi_mask){grid, .word_count = ((size_t)grid.width / 32 + 1) * (size_t)grid.rows};
    return gi_list(work, GPUIMG_U32, mask->word_count, NULL, &mask->words);
}

gpuimg_status gi_pack_mask(gi_work *work, const gpuimg_array *image, gi_dims grid, bool takes_black,
                           gi_mask *mask, uint32_t *white)
{
    const gpuimg_layout *layout = gpuimg_array_layout(image);
    gi_program *program = NULL;
    gpuimg_array *values = NULL;
    GI_TRY(get_program(work, &program));
    GI_TRY(gi_make_mask(work, grid, mask));
    if (white)
        GI_TRY(gi_zeros(work, GPUIMG_U32, 2, &values));
    GI_TRY(GI_LAUNCH(work, program, "pack", gi_groups_for(program, mask->word_count),
                     GI_ARRAY(image), GI_STRUCT(grid), GI_INT(layout->type),
                     GI_INT(layout->channels), GI_INT(gi_colours(layout)),
                     GI_INT(takes_black ? -1 : 0), GI_ARRAY(mask->words), GI_ARRAY(values)));
    if (!white)
        return GPUIMG_OK;
    const uint32_t float_infinity = 0x7f800000;
    uint32_t found[2];
    GI_TRY(gi_read(work, values, 0, 2, found));
    gi_discard(work, values);
    const bool is_positive = layout->type != GPUIMG_F32 || found[0] <= float_infinity;
    *white = found[0] + found[1] == 0 && is_positive ? found[0] : 0;
    return GPUIMG_OK;
}

double gi_value_of_key(uint32_t key, gpuimg_type type)
{
    if (type != GPUIMG_F32)
        return key;
    const uint32_t bits = key >> 31 ? key ^ 0x80000000U : ~key;
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

gpuimg_status gi_finite_range(gi_work *work, const gpuimg_array *image, gi_dims grid, double *low,
                              double *high)
{
    const gpuimg_type type = gpuimg_array_layout(image)->type;
    gi_program *program = NULL;
    gpuimg_array *range = NULL;
    uint32_t keys[2];
    GI_TRY(get_program(work, &program));
    GI_TRY(gi_zeros(work, GPUIMG_U32, 2, &range));
    GI_TRY(GI_LAUNCH(work, program, "find_range", gi_dims_groups(program, grid), GI_ARRAY(image),
                     GI_STRUCT(grid), GI_INT(type), GI_ARRAY(range)));
    GI_TRY(gi_read(work, range, 0, 2, keys));
    gi_discard(work, range);
    *low = gi_value_of_key(~keys[1], type);
    *high = gi_value_of_key(keys[0], type);
    return GPUIMG_OK;
}

/* As in the kernel. */
typedef struct channel {
    int32_t type, channels, channel;
} channel;

static channel channel_of(const gpuimg_array *array, unsigned index)
{
    const gpuimg_layout *layout = gpuimg_array_layout(array);
    return (channel){(int32_t)layout->type, (int32_t)layout->channels, (int32_t)index};
}

gpuimg_status gi_copy_channel(gi_work *work, gi_dims grid, const gpuimg_array *source,
                              unsigned from, gpuimg_array *target, unsigned to)
{
    const channel in = channel_of(source, from);
    const channel out = channel_of(target, to);
    gi_program *program = NULL;
    GI_TRY(get_program(work, &program));
    return GI_LAUNCH(work, program, "copy_channel", gi_dims_groups(program, grid), GI_ARRAY(source),
                     GI_STRUCT(in), GI_ARRAY(target), GI_STRUCT(out), GI_STRUCT(grid));
}

gpuimg_status gi_grey(gi_work *work, gpuimg_array *image, gi_dims grid, gpuimg_array **grey)
{
    gpuimg_layout layout = *gpuimg_array_layout(image);
    *grey = image;
    if (layout.channels == 1)
        return GPUIMG_OK;
    layout.channels = 1;
    gpuimg_array *luma = NULL;
    GI_TRY(gi_array(work, &layout, grey));
    GI_TRY(gpuimg_array_convert(image, GPUIMG_CONVERT_PARAMS(.grey = true), &luma, work->error));
    const gpuimg_status status = gi_copy_channel(work, grid, luma, 0, *grey, 0);
    gpuimg_array_release(luma);
    return status;
}
