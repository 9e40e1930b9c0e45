#include "morph/filter.h"

#include "base/image.h"
#include "base/size.h"

#include <stdlib.h>
#include <string.h>

extern const gi_source gi_cl_morph_box;
extern const gi_source gi_cl_morph_boxes;
extern const gi_source gi_cl_morph_nested;
extern const gi_source gi_cl_morph_points;
extern const gi_source gi_cl_morph_strips;

enum {
    LONGEST_SIDE = 1 << 27, /* keeps every offset along a row within an int */
    WORD = 4,               /* bytes that a work-item holds of each row of a tile */
    SECTOR = 32,            /* bytes that a GPU writes at once */
    TILE_ROWS = 16,         /* as many as its registers hold */
    SMALL_GROUP = 64,       /* work-items, below which some GPUs leave lanes idle */
    MEDIUM_GROUP = 128,
    MAX_POINTS = 9,     /* beyond these, sharing a tile is faster than loading each */
    PATCH_WIDTH = 4,    /* pixels that a work-item holds of each row, for nested columns */
    STRIP_BYTES = 4096, /* so that a strip's few busy rows fit the first cache */
    STRIP_ROWS = 64,    /* so that its block fits the second */
};

static const uint64_t reads_per_launch = (uint64_t)1 << 34;

/* What planning the passes of one filter needs. */
typedef struct planner {
    gi_work *work;
    const gpuimg_layout *layout; /* as the current pass sees the array */
    size_t depth;
    gi_direction direction;
    size_t group; /* the work-group size that the limits allow for */
    gi_limits limits;
    gi_boxes boxes;
    gi_plan plan;
    gi_filter *filter;
} planner;

static gi_limits limits_of(const planner *p)
{
    const bool strips = gi_uses_strips(p->work->device);
    const size_t tile = strips ? STRIP_BYTES : WORD * p->group;
    return (gi_limits){
        .channels = (int)p->layout->channels,
        .alignment = (int)((strips ? GI_ROW_ALIGNMENT : WORD) / gpuimg_type_size(p->layout->type)),
        .band_width = (int)gi_max(tile / 2 / gi_pixel_bytes(p->layout), 1),
        .box_height = strips ? 12 * STRIP_ROWS : 10 * TILE_ROWS,
        .block_rows = strips ? STRIP_ROWS : TILE_ROWS,
    };
}

static uint32_t neutral_word(const gpuimg_layout *layout, gi_direction direction)
{
    if (layout->type == GPUIMG_F32)
        return direction == GI_ERODE ? 0x7f800000 : 0xff800000; /* infinity, and minus it */
    if (layout->type == GPUIMG_U32)
        return direction == GI_ERODE ? UINT32_MAX : 0;
    const uint32_t sample = direction == GI_ERODE ? layout->maxval : 0;
    return sample * (layout->type == GPUIMG_U8 ? 0x01010101 : 0x00010001);
}

static bool is_one_box(const gi_plan *plan)
{
    for (size_t i = 1; i < plan->count; i++)
        if (plan->steps[i].action != GI_LENGTHEN || plan->steps[i - 1].width != 0)
            return false;
    return true;
}

static bool is_a_few_points(const gi_plan *plan, const gi_limits *limits)
{
    for (const gi_step *step = plan->steps; step < plan->steps + plan->count; step++)
        if (step->width != 1 || step->top != step->bottom || step->left % limits->alignment != 0)
            return false;
    return plan->count <= MAX_POINTS;
}

static const gi_source *choose_kernel(const planner *p)
{
    if (gi_uses_strips(p->work->device))
        return &gi_cl_morph_strips;
    if (p->plan.is_nested)
        return &gi_cl_morph_nested;
    if (is_a_few_points(&p->plan, &p->limits))
        return &gi_cl_morph_points;
    return is_one_box(&p->plan) ? &gi_cl_morph_box : &gi_cl_morph_boxes;
}

static gi_morph_frame frame_of(const planner *p, const gi_source *kernel)
{
    const size_t sample = gpuimg_type_size(p->layout->type);
    const size_t stride = gi_layout_stride(p->layout);
    size_t halo = kernel == &gi_cl_morph_points ? 0 : (size_t)p->plan.halo * sample;
    size_t tile = 0;
    size_t rows = TILE_ROWS;
    if (kernel == &gi_cl_morph_strips) {
        const size_t tiles = (stride - 1) / STRIP_BYTES + 1;
        tile = gi_round_up(gi_divide_up(stride, tiles), GI_ROW_ALIGNMENT);
        halo = gi_round_up(halo, GI_ROW_ALIGNMENT);
        rows = gi_min((size_t)p->plan.tallest_restart, STRIP_ROWS);
    } else if (kernel == &gi_cl_morph_nested) {
        halo = gi_round_up(halo, 2 * sample * PATCH_WIDTH);
        tile = PATCH_WIDTH * sample * p->group - halo;
        tile -= tile > SECTOR ? tile % SECTOR : 0;
        rows = sample == WORD ? TILE_ROWS / 2 : TILE_ROWS;
    } else {
        tile = WORD * p->group - gi_round_up(halo, WORD);
        tile -= tile > SECTOR ? tile % SECTOR : 0;
    }
    return (gi_morph_frame){
        .length = (int32_t)(p->layout->width * p->layout->channels),
        .stride = (int32_t)(stride / sample),
        .height = (int32_t)(p->layout->height / p->depth),
        .depth = (int32_t)p->depth,
        .channels = (int32_t)p->layout->channels,
        .neutral = neutral_word(p->layout, p->direction),
        .steps = (int32_t)p->plan.count,
        .last_step = p->plan.steps[p->plan.count - 1],
        .tile = (int32_t)(tile / sample),
        .block_rows = (int32_t)rows,
        .halo = (int32_t)(halo / sample),
    };
}

/* How many slices a step of a GPU's kernel merges, or 0 in an image. Strips need not be told. */
static int slices_per_step(const planner *p)
{
    if (p->depth == 1 || gi_uses_strips(p->work->device))
        return 0;
    for (size_t i = 0; i < p->plan.count; i++)
        if (p->plan.steps[i].front != p->plan.steps[i].back)
            return 2;
    return 1;
}

/* Makes a pass of the planner's plan, and empties that. */
static gpuimg_status add_pass(planner *p)
{
    const gi_source *kernel = choose_kernel(p);
    const size_t height = kernel == &gi_cl_morph_box ? (size_t)p->plan.tallest_restart : 0;
    gi_morph_pass *pass = &p->filter->passes[p->filter->pass_count++];
    GI_TRY(gi_program_get_within(p->work, p->group, kernel, &pass->program,
                                 "#define SAMPLE %s\n#define SAMPLE_BYTES %zu\n#define ERODE %d\n"
                                 "#define IS_FLOAT %d\n#define ROWS %d\n#define HEIGHT %zu\n"
                                 "#define SLICES %d",
                                 gi_kernel_type(p->layout->type), gpuimg_type_size(p->layout->type),
                                 p->direction == GI_ERODE, gi_is_float(p->layout->type), TILE_ROWS,
                                 gi_min(height, TILE_ROWS), slices_per_step(p)));
    gi_log(p->work->device, "%s by %s, steps: %zu",
           p->direction == GI_ERODE ? "erosion" : "dilation", kernel->name, p->plan.count);

    pass->frame = frame_of(p, kernel);
    const size_t rows = reads_per_launch / gi_max(p->plan.cost * gi_row_bytes(p->layout), 1);
    pass->launch_blocks =
        gi_round_up(gi_divide_up(gi_max(rows, 1), (size_t)pass->frame.block_rows), 16);
    GI_TRY(gi_list(p->work, GPUIMG_U32, p->plan.count * sizeof(gi_step) / sizeof(uint32_t),
                   p->plan.steps, &pass->steps));
    p->plan = (gi_plan){.steps = p->plan.steps, .capacity = p->plan.capacity};
    return GPUIMG_OK;
}

/* Dilation reflects the element. */
static gi_box oriented(const planner *p, gi_box box)
{
    return p->direction == GI_ERODE ? box : (gi_box){-box.right, -box.left, -box.bottom, -box.top};
}

static gpuimg_status plan_layer(planner *p, gi_layer layer)
{
    return gi_plan_boxes(&p->boxes, layer, &p->limits, &p->plan, p->work->error);
}

/* Adds the passes for a flat rectangle around the origin. */
static gpuimg_status add_rectangle(planner *p, gi_box rectangle)
{
    const gi_box whole = oriented(p, rectangle);
    gi_box done = {0};
    do {
        GI_TRY(gi_next_rectangle_pass(whole, &p->limits, &done, &p->boxes, p->work->error));
        GI_TRY(plan_layer(p, (gi_layer){0}));
        GI_TRY(add_pass(p));
    } while (memcmp(&done, &whole, sizeof done) != 0);
    return GPUIMG_OK;
}

static size_t slice_samples(const planner *p)
{
    return gi_layout_pitch(p->layout) * (p->layout->height / p->depth);
}

/* A line along z is a column of the image whose rows are the volume's slices. */
static gpuimg_status add_line_along_z(planner *p, gi_layer ends)
{
    const gpuimg_layout *volume = p->layout;
    const gpuimg_layout slices = {slice_samples(p), p->depth, 1, volume->type, volume->maxval};
    p->layout = &slices;
    p->depth = 1;
    p->limits = limits_of(p);
    const gpuimg_status status = add_rectangle(p, (gi_box){0, 0, ends.front, ends.back});
    p->layout = volume;
    p->depth = slices.height;
    return status;
}

static bool is_rectangle_around_origin(const gi_boxes *boxes)
{
    const gi_box *box = boxes->items;
    return boxes->count == 1 && box->left <= 0 && box->right >= 0 && box->top <= 0 &&
           box->bottom >= 0;
}

static bool is_grey_image(const planner *p)
{
    return p->depth == 1 && p->layout->channels == 1;
}

/* The halo may take up to half of a tile. */
static bool has_nested_columns(const planner *p)
{
    return !gi_uses_strips(p->work->device) && is_grey_image(p) &&
           gi_boxes_nest(&p->boxes, (int)(PATCH_WIDTH * (p->group / 4)));
}

static gpuimg_status add_nested_columns(planner *p)
{
    GI_TRY(gi_plan_nested(&p->boxes, &p->plan, p->work->error));
    if (4 * p->plan.halo <= PATCH_WIDTH * MEDIUM_GROUP)
        p->group = gi_min(p->group, MEDIUM_GROUP);
    return add_pass(p);
}

static gpuimg_status add_layers(planner *p, const gi_element *element)
{
    gpuimg_error *error = p->work->error;
    const size_t layers = gi_element_layers(element, p->layout, p->depth);
    for (size_t i = 0; i < layers; i++) {
        gi_layer layer;
        GI_TRY(gi_element_boxes(element, p->layout, p->depth, i, &layer, &p->boxes, error));
        if (layers == 1 && is_rectangle_around_origin(&p->boxes))
            return add_rectangle(p, p->boxes.items[0]);
        if (layers == 1 && has_nested_columns(p))
            return add_nested_columns(p);
        for (size_t b = 0; b < p->boxes.count; b++)
            p->boxes.items[b] = oriented(p, p->boxes.items[b]);
        if (p->boxes.count > 0)
            GI_TRY(plan_layer(p, p->direction == GI_ERODE ? layer
                                                          : (gi_layer){-layer.back, -layer.front}));
    }
    if (p->plan.count == 0) {
        /* No offset stays within the image. One that leaves it gives the same result. */
        const int below = (int)(p->layout->height / p->depth);
        GI_TRY(gi_boxes_add(&p->boxes, (gi_box){0, 0, below, below}, error));
        GI_TRY(plan_layer(p, (gi_layer){0}));
    }
    return add_pass(p);
}

static gpuimg_status add_passes(planner *p, const gi_element *element)
{
    gi_box section;
    gi_layer ends;
    if (!gi_element_is_block(element, p->layout, p->depth, &section, &ends) || ends.front == 0 ||
        slice_samples(p) > LONGEST_SIDE)
        return add_layers(p, element);
    if (section.left < 0 || section.top < 0)
        GI_TRY(add_rectangle(p, section));
    return add_line_along_z(p, ends);
}

static size_t smallest_group(const gi_filter *filter)
{
    size_t group = SIZE_MAX;
    for (size_t i = 0; i < filter->pass_count; i++)
        group = gi_min(group, gi_program_group(filter->passes[i].program));
    return group;
}

/* Smaller groups wait less at the barriers of a round element, but spend more on its halo. */
static size_t best_group(const planner *p, const gi_element *element)
{
    gi_box section;
    gi_layer ends;
    size_t group = gi_largest_group(p->work->device);
    if (gi_element_is_block(element, p->layout, p->depth, &section, &ends))
        return group;
    const size_t halo = (size_t)(section.right - section.left) * gi_pixel_bytes(p->layout);
    if (p->depth > 1) /* whose rows are short, and whose kernel takes more registers */
        group = gi_min(group, MEDIUM_GROUP);
    while (group > (is_grey_image(p) ? MEDIUM_GROUP : SMALL_GROUP) && 8 * halo <= WORD * group / 2)
        group /= 2;
    return group;
}

/* The plan chooses the kernels, yet depends on their group size, which is known only afterwards. */
static gpuimg_status add_passes_that_fit(planner *p, const gi_element *element)
{
    for (p->group = best_group(p, element);; p->group = smallest_group(p->filter)) {
        p->limits = limits_of(p);
        p->filter->pass_count = p->boxes.count = 0;
        GI_TRY(add_passes(p, element));
        if (smallest_group(p->filter) >= p->group)
            return GPUIMG_OK;
    }
}

gpuimg_status gi_filter_plan_volume(gi_work *work, const gi_element *element,
                                    gi_direction direction, const gpuimg_layout *layout,
                                    size_t depth, gi_filter *filter)
{
    if (layout->width > LONGEST_SIDE / layout->channels || layout->height > LONGEST_SIDE)
        return GI_FAIL(work->error, GPUIMG_ERROR_INPUT,
                       "morphology takes at most %d samples a row, and as many rows", LONGEST_SIDE);
    planner p = {work, layout, depth, direction, .filter = filter};
    const gpuimg_status status = add_passes_that_fit(&p, element);
    free(p.boxes.items);
    free(p.plan.steps);
    return status;
}

gpuimg_status gi_filter_plan(gi_work *work, const gi_element *element, gi_direction direction,
                             const gpuimg_layout *layout, gi_filter *filter)
{
    return gi_filter_plan_volume(work, element, direction, layout, 1, filter);
}

/* Blocks of rows are counted through all the slices. */
static gpuimg_status launch_blocks(gi_work *work, const gi_morph_pass *pass,
                                   const gpuimg_array *source, gpuimg_array *result, size_t first,
                                   size_t blocks)
{
    const gi_morph_frame frame = pass->frame;
    if (!gi_uses_strips(work->device)) {
        const size_t across = gi_divide_up((size_t)frame.length, (size_t)frame.tile);
        return GI_LAUNCH(work, pass->program, "filter", across * blocks, GI_ARRAY(source),
                         GI_ARRAY(result), GI_ARRAY(pass->steps), GI_STRUCT(frame), GI_INT(first));
    }
    /* Each strip holds a block of column extremes and three more rows. */
    const size_t strips = gi_min(blocks, gi_busy_groups(work->device));
    const size_t held = (size_t)(frame.block_rows + 3) * (size_t)(frame.tile + frame.halo + 64);
    gpuimg_array *scratch = NULL;
    GI_TRY(gi_list(work, gpuimg_array_layout(source)->type, strips * held, NULL, &scratch));
    GI_TRY(GI_LAUNCH(work, pass->program, "filter", strips, GI_ARRAY(source), GI_ARRAY(result),
                     GI_ARRAY(pass->steps), GI_STRUCT(frame), GI_INT(first), GI_INT(blocks),
                     GI_ARRAY(scratch)));
    gi_discard(work, scratch);
    return GPUIMG_OK;
}

gpuimg_status gi_filter_apply(gi_work *work, const gi_filter *filter, const gpuimg_array *image,
                              gpuimg_array **result)
{
    const gpuimg_layout *layout = gpuimg_array_layout(image);
    const gpuimg_array *source = image;
    for (const gi_morph_pass *pass = filter->passes; pass < filter->passes + filter->pass_count;
         pass++) {
        GI_TRY(gi_array(work, layout, result));
        const size_t blocks =
            (size_t)pass->frame.depth *
            gi_divide_up((size_t)pass->frame.height, (size_t)pass->frame.block_rows);
        for (size_t first = 0; first < blocks; first += pass->launch_blocks)
            GI_TRY(launch_blocks(work, pass, source, *result, first,
                                 gi_min(pass->launch_blocks, blocks - first)));
        if (source != image)
            gi_discard(work, source);
        source = *result;
    }
    return GPUIMG_OK;
}
