#include "moments/moments.h"

#include "base/image.h"
#include "base/size.h"

extern const gi_source gi_cl_moments_sliding;
extern const gi_source gi_cl_moments_centred;

enum {
    LONGEST_SIDE = 1 << 28,
    TEAM = 32,
    CENTRED_TILE = 1024,
};

/* Samples that one launch may visit, so that no desktop takes the device for hung. */
static const size_t launch_visits = (size_t)1 << 32;

/* As in kernels/moments/window.cl. */
typedef struct frame {
    int64_t stride, result_stride;
    int32_t width, height;
    int32_t radius;
    int32_t tiles;
    int32_t statistic;
    float low, gain;
    float white;
    float alpha_gain;
    int32_t band_rows;
} frame;

#define SHARED_MACROS \
    "#define SAMPLE %s\n#define CHANNELS %u\n#define RESULT %s\n#define WIDTH %zu\n"

static frame frame_of(const gpuimg_layout *in, const gpuimg_layout *out, const gi_moments *moments)
{
    const double white = gpuimg_full_scale(out);
    const bool has_range = moments->low != moments->high;
    return (frame){
        .stride = (int64_t)gi_layout_pitch(in),
        .result_stride = (int64_t)gi_layout_pitch(out),
        .width = (int32_t)in->width,
        .height = (int32_t)in->height,
        .radius = (int32_t)gi_min(moments->radius, gi_max(in->width, in->height)),
        .statistic = (int32_t)moments->statistic,
        .low = has_range ? (float)moments->low : 0,
        .gain = has_range ? (float)(white / (moments->high - moments->low)) : 1,
        .white = gi_is_float(out->type) ? 0 : (float)white,
        .alpha_gain = (float)(white / gpuimg_full_scale(in)),
    };
}

static size_t window_side(const frame *f, size_t image_side)
{
    return gi_min(2 * (size_t)f->radius + 1, image_side);
}

/*
 * A band first adds up the rows above it, so bands should be few. But unless they keep half the
 * device busy, that saves no time.
 */
static size_t band_rows(const gi_work *work, const frame *f, size_t groups_across)
{
    const size_t bands = gi_divide_up(gi_busy_groups(work->device), groups_across);
    const size_t rows = gi_divide_up((size_t)f->height, bands);
    return rows < 4 * (size_t)f->radius ? gi_min(4 * (size_t)f->radius, 2 * rows) : rows;
}

/* As the kernel describes. On a CPU, leaving out a sum where possible saves time. */
static size_t wrapping_sums(const gi_work *work, size_t window)
{
    if (window > (size_t)255 * 255)
        return 0;
    return window <= (size_t)31 * 31 && gi_uses_strips(work->device) ? 1 : 2;
}

static gpuimg_status slide(gi_work *work, const gpuimg_array *image, frame f, gpuimg_array *result)
{
    const gpuimg_layout *in = gpuimg_array_layout(image);
    const size_t wraps =
        wrapping_sums(work, window_side(&f, in->width) * window_side(&f, in->height));
    const size_t lanes = gi_uses_strips(work->device) ? 8 : 4;
    const size_t chunks = gi_uses_strips(work->device) ? 256 : 1;
    gi_program *program = NULL;
    GI_TRY(gi_program_get(work, &gi_cl_moments_sliding, &program,
                          SHARED_MACROS "#define CHUNKS %zu\n#define WRAPS %zu", "uchar",
                          in->channels, gi_kernel_type(gpuimg_array_layout(result)->type), lanes,
                          chunks, wraps));

    const size_t group = gi_program_group(program);
    const size_t tiles = gi_divide_up(in->width, gi_min(group, TEAM) * chunks * lanes);
    const size_t groups_across = gi_divide_up(in->width, group * chunks * lanes) * gi_colours(in);
    const size_t rows = band_rows(work, &f, groups_across);
    f.tiles = (int32_t)tiles;
    f.band_rows = (int32_t)rows;

    const size_t count = gi_colours(in) * tiles * in->height;
    gpuimg_array *margins = NULL;
    GI_TRY(gi_list(work, wraps ? GPUIMG_U32 : GPUIMG_U64, count * (4 + wraps), NULL, &margins));
    GI_TRY(GI_LAUNCH(work, program, "sum_margins", gi_groups_for(program, count), GI_ARRAY(image),
                     GI_STRUCT(f), GI_ARRAY(margins), GI_LONG(count)));
    GI_TRY(GI_LAUNCH(work, program, "slide", groups_across * gi_divide_up(in->height, rows),
                     GI_ARRAY(image), GI_STRUCT(f), GI_ARRAY(margins), GI_ARRAY(result)));
    gi_discard(work, margins);
    return GPUIMG_OK;
}

static gpuimg_status merge(gi_work *work, const gpuimg_array *image, frame f, gpuimg_array *result)
{
    const gpuimg_layout *in = gpuimg_array_layout(image);
    const size_t lanes = gi_uses_strips(work->device) ? 8 : 1;
    gi_program *program = NULL;
    GI_TRY(gi_program_get(work, &gi_cl_moments_centred, &program, SHARED_MACROS "#define TILE %d",
                          gi_kernel_type(in->type), in->channels,
                          gi_kernel_type(gpuimg_array_layout(result)->type), lanes, CENTRED_TILE));

    const size_t columns = gi_min(CENTRED_TILE + 2 * (size_t)f.radius, in->width);
    const size_t tiles = gi_divide_up(in->width, CENTRED_TILE);
    const size_t row_visits =
        gi_colours(in) * tiles * columns * window_side(&f, gi_max(in->width, in->height));
    const size_t rows = gi_min(gi_divide_up(launch_visits, row_visits), in->height);
    f.tiles = (int32_t)tiles;
    f.band_rows = (int32_t)rows;

    /* The scratch memory stays below the size of the input, unless that is small. */
    const size_t length = gi_round_up(columns + 4 * lanes, 16);
    const size_t capacity = gi_max(gi_layout_bytes(in), (size_t)8 << 20);
    const size_t groups = gi_min(gi_min(gi_busy_groups(work->device), tiles * rows),
                                 gi_divide_up(capacity, 6 * length * sizeof(float)));
    gpuimg_array *scratch = NULL;
    GI_TRY(gi_list(work, GPUIMG_F32, groups * 6 * length, NULL, &scratch));
    for (size_t top = 0; top < in->height; top += rows)
        GI_TRY(GI_LAUNCH(work, program, "merge", groups, GI_ARRAY(image), GI_STRUCT(f), GI_INT(top),
                         GI_ARRAY(scratch), GI_LONG(length), GI_ARRAY(result)));
    gi_discard(work, scratch);
    return GPUIMG_OK;
}

gpuimg_status gi_local_moments(gi_work *work, const gpuimg_array *image, const gi_moments *moments,
                               gpuimg_array **result)
{
    const gpuimg_layout *in = gpuimg_array_layout(image);
    if (in->width > LONGEST_SIDE || in->height > LONGEST_SIDE)
        return GI_FAIL(work->error, GPUIMG_ERROR_INPUT,
                       "local statistics take sides of up to %d pixels", LONGEST_SIDE);
    const gpuimg_layout out = {in->width, in->height, in->channels, moments->type};
    GI_TRY(gi_array(work, &out, result));
    const frame f = frame_of(in, &out, moments);
    return in->type == GPUIMG_U8 ? slide(work, image, f, *result) : merge(work, image, f, *result);
}
