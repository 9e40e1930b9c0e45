/* median: the median, or another percentile, of a window around each sample. */
#include "ops/segmentation.h"

#include "base/memory.h"
#include "job/tiles.h"
#include "morph/element.h"
#include "objects/rank.h"

#include <math.h>
#include <stdlib.h>

enum {
    RADIUS,
    SHAPE,
    SIZE,
    PERCENTILE,
};

static const char *const shapes[] = {
    [GI_DISK] = "disk",
    [GI_SQUARE] = "square",
    [GI_DIAMOND] = "diamond",
    [GI_CROSS] = "cross",
    NULL,
};

static const gpuimg_option options[] = {
    [RADIUS] = {"radius", 'r', GPUIMG_OPTION_LENGTH, "R", "1", .min = 0, .max = 1000,
                .help = "the shape's radius in pixels; fractions are allowed"},
    [SHAPE] = {"shape", 0, GPUIMG_OPTION_CHOICE, "NAME", "disk", .choices = shapes,
               .help = "the window"},
    [SIZE] = {"size", 0, GPUIMG_OPTION_EXTENT, "WxH[xD]", .min = 1, .max = 2001,
              .help = "use a rectangle or box of this size"},
    [PERCENTILE] = {"percentile", 0, GPUIMG_OPTION_NUMBER, "P", "50", .min = 0, .max = 100,
                    .help = "the part of the window that lies below the result"},
    {0},
};

static const gpuimg_output outputs[] = {
    {"image", GPUIMG_IMAGE, .shows_input = true, .help = "the filtered image"},
    {0},
};

/* Lets a rim of pixels stay in the shape although the spacing was rounded. */
#define SLACK (1 + 1e-9)

static gpuimg_status check(const gi_setting *settings, gpuimg_error *error)
{
    if ((settings[RADIUS].given || settings[SHAPE].given) && settings[SIZE].given)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "give the window in one way: by `radius` and `shape`, or by `size`");
    return GPUIMG_OK;
}

/* The side of the window's bounding box along an axis. */
static int side_of(const gi_run *run, int axis)
{
    const gi_setting *size = &run->settings[SIZE];
    if (axis == 2 && !run->volume)
        return 1;
    if (size->given)
        return (int)fmax((double)(const size_t[]){size->width, size->height, size->depth}[axis], 1);
    return 2 * (int)fmin(run->settings[RADIUS].number * SLACK / run->aspect[axis], GI_MAX_WINDOW) +
           1;
}

static void needs(const gi_run *run, gpuimg_needs *result)
{
    result->halo_x = (size_t)side_of(run, 0) / 2;
    result->halo_y = (size_t)side_of(run, 1) / 2;
    result->halo_z = (size_t)side_of(run, 2) / 2;
    result->is_local = true;
    result->memory *= 3;
}

/* The rows in the shape's column at these offsets; 0 if it has none there. */
static int length_at(const gi_run *run, int x, int z)
{
    const gi_shape shape = (gi_shape)run->settings[SHAPE].choice;
    const double radius = run->settings[RADIUS].number * SLACK;
    const double across = abs(x);
    const double deep = abs(z) * run->aspect[2];
    if (run->settings[SIZE].given || shape == GI_SQUARE || (x == 0 && z == 0))
        return side_of(run, 1);
    if (shape == GI_CROSS)
        return x == 0 || z == 0;
    const double reach = shape == GI_DIAMOND
                             ? radius - across - deep
                             : sqrt(radius * radius - across * across - deep * deep);
    return reach >= 0 ? 2 * (int)fmin(reach / run->aspect[1], GI_MAX_WINDOW) + 1 : 0;
}

typedef struct window {
    gi_window_column *columns;
    size_t count, capacity;
} window;

static gpuimg_status list_columns(const gi_run *run, window *w)
{
    const int width = side_of(run, 0);
    const int depth = side_of(run, 2);
    int pixels = 0;
    if (run->settings[SIZE].depth > 1 && !run->volume)
        return GI_FAIL(run->work->error, GPUIMG_ERROR_INPUT,
                       "`size` has a depth, and the input is an image; read it with `volume`");
    for (int z = -(depth / 2); z < depth - depth / 2; z++) {
        for (int x = -(width / 2); x < width - width / 2; x++) {
            const int length = length_at(run, x, z);
            if (length == 0)
                continue;
            pixels += length;
            if (pixels > GI_MAX_WINDOW)
                return GI_FAIL(run->work->error, GPUIMG_ERROR_INPUT,
                               "the window has more than %d pixels; give a smaller `radius` or "
                               "`size`",
                               GI_MAX_WINDOW);
            gi_window_column *grown =
                gi_grow(w->columns, &w->capacity, w->count + 1, sizeof *grown);
            if (!grown)
                return GI_NO_MEMORY(run->work->error);
            w->columns = grown;
            grown[w->count++] = (gi_window_column){x, -(length / 2), z, length};
        }
    }
    return GPUIMG_OK;
}

static gpuimg_status filter(gi_run *run, void *user, gpuimg_array **result)
{
    const window *w = user;
    const unsigned last = run->layout->channels - 1;
    gi_dims dims;
    GI_TRY(gi_input_dims(run, &dims));
    GI_TRY(gi_rank_filter(run->work, run->input->image, dims, w->columns, w->count,
                          run->settings[PERCENTILE].number, result));
    if (gi_ends_in_alpha(run))
        GI_TRY(gi_copy_channel(run->work, dims, run->input->image, last, *result, last));
    return GPUIMG_OK;
}

static gpuimg_status run_median(gi_run *run)
{
    window w = {0};
    gpuimg_status status = list_columns(run, &w);
    if (status == GPUIMG_OK)
        status = gi_emit_local(run, filter, &w);
    free(w.columns);
    return status;
}

const gpuimg_operation gi_op_median = {
    .name = "median",
    .summary = "take the median, or another percentile, around each pixel",
    .input = GPUIMG_IMAGE,
    .other_inputs = 1U << GPUIMG_VOLUME,
    .options = options,
    .outputs = outputs,
    .methods =
        &(const struct gpuimg_methods){
            .check = check,
            .tiles = true,
            .takes_u32 = true,
            .needs = needs,
            .run = run_median,
            .takes_data_band = true,
            .effect = GPUIMG_EFFECT_SELECTS,
        },
};
