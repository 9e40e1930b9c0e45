#include "blur/gaussian.h"

#include "base/image.h"
#include "base/size.h"

#include <stdio.h>

extern const gi_source gi_cl_blur_matrix;
extern const gi_source gi_cl_blur_strips;
extern const gi_source gi_cl_blur_tiles;

enum {
    X,
    Y,
    Z,
};

/* Except for the first, these are as in the kernels. */
enum {
    LONGEST_SIDE = 1 << 26, /* keeps every offset along a row or into a table within an int */
    TILE_COLUMNS = 256,
    TILE_ROWS = 24,
    MATRIX_ROWS = 8,
    MATRIX_VECTORS = 64,
};

/* As `frame` in kernels/blur/narrow.cl. */
typedef struct narrow_frame {
    int32_t width, height, depth;
    int32_t source_pitch, result_pitch;
    int32_t tile;
    gi_rounding rounding;
    float taps[2][GI_NARROW_RADIUS + 1];
} narrow_frame;

/* As `frame` in kernels/blur/matrix.cl. */
typedef struct matrix_frame {
    int64_t source_step, result_step;
    int64_t source_line, result_line;
    int64_t lines;
    int32_t across;
    int32_t blocks, outputs;
    int32_t reads_samples, writes_result;
    gi_rounding rounding;
} matrix_frame;

static bool is_narrow(const gi_blur_axis axes[3])
{
    return gi_blur_radius(&axes[X]) <= GI_NARROW_RADIUS &&
           gi_blur_radius(&axes[Y]) <= GI_NARROW_RADIUS;
}

static gpuimg_status add_matrix(gi_work *work, const gi_matrix *matrix, int axis,
                                gi_gaussian *gaussian)
{
    if (matrix->outputs == 0)
        return GPUIMG_OK;
    gi_gaussian_pass *pass = &gaussian->passes[gaussian->pass_count++];
    *pass = (gi_gaussian_pass){axis, matrix->outputs};
    GI_TRY(gi_list(work, GPUIMG_U32, matrix->block_count * sizeof(gi_block) / sizeof(uint32_t),
                   matrix->blocks, &pass->blocks));
    return gi_list(work, GPUIMG_F32, matrix->rows * GI_BLOCK_OUTPUTS, matrix->table, &pass->table);
}

/*
 * The passes along x come in the middle, where decimation has left the fewest rows. There is always
 * one, since only those tell samples from padding, and so can set the flag.
 */
static gpuimg_status add_passes(gi_work *work, gi_factors factors[3], gi_gaussian *gaussian)
{
    const bool narrow = is_narrow(gaussian->axes);
    for (int axis = Z; axis >= (narrow ? Z : X); axis--) {
        if (axis != X && gi_blur_radius(&gaussian->axes[axis]) == 0)
            continue;
        GI_TRY(gi_factorise(&gaussian->axes[axis], &factors[axis], work->error));
        GI_TRY(add_matrix(work, &factors[axis].analysis[0], axis, gaussian));
        GI_TRY(add_matrix(work, &factors[axis].analysis[1], axis, gaussian));
    }
    if (narrow)
        gaussian->passes[gaussian->pass_count++] = (gi_gaussian_pass){X, gaussian->axes[X].length};
    for (int axis = X; axis <= Z; axis++)
        GI_TRY(add_matrix(work, &factors[axis].synthesis, axis, gaussian));
    return GPUIMG_OK;
}

gpuimg_status gi_gaussian_plan(gi_work *work, const gi_blur_axis axes[3], gi_gaussian *gaussian)
{
    if (gi_max(axes[X].length, gi_max(axes[Y].length, axes[Z].length)) > LONGEST_SIDE)
        return GI_FAIL(work->error, GPUIMG_ERROR_INPUT, "a blur takes at most %d pixels a side",
                       LONGEST_SIDE);
    *gaussian = (gi_gaussian){{axes[X], axes[Y], axes[Z]}};
    gi_factors factors[3] = {0};
    const gpuimg_status status = add_passes(work, factors, gaussian);
    for (int axis = X; axis <= Z; axis++)
        gi_factors_free(&factors[axis]);
    return status;
}

uint64_t gi_gaussian_memory(const gi_blur_axis axes[3], unsigned channels)
{
    const uint64_t floats = gi_layout_bytes(
        &(gpuimg_layout){axes[X].length, axes[Y].length * axes[Z].length, channels, GPUIMG_F32});
    /* A decimated axis has a third of its samples or fewer. */
    return (gi_blur_radius(&axes[Z]) > 0 ? floats : 0) + (is_narrow(axes) ? 0 : floats / 2);
}

gi_rounding gi_rounding_between(const gpuimg_layout *source, const gpuimg_layout *result)
{
    const double maxval = gpuimg_full_scale(result);
    return (gi_rounding){(float)(maxval / gpuimg_full_scale(source)), (float)maxval};
}

gpuimg_status gi_blur_program(gi_work *work, const gi_source *source, gpuimg_type from,
                              gpuimg_type to, const char *macros, gi_program **program)
{
    return gi_program_get(work, source, program,
                          "#define SAMPLE %s\n#define RESULT %s\n#define READS_INTEGERS %d\n"
                          "#define WRITES_INTEGERS %d\n%s",
                          gi_kernel_type(from), gi_kernel_type(to), !gi_is_float(from),
                          !gi_is_float(to), macros);
}

/* The operands of one pass. */
typedef struct stage {
    const gpuimg_array *source;
    gpuimg_array *result, *flag;
    size_t from[3], to[3]; /* the sizes of the source and of the result */
    gi_rounding rounding;
} stage;

static gpuimg_status launch_narrow(gi_work *work, const gi_gaussian *gaussian, const stage *s)
{
    const gpuimg_layout *source = gpuimg_array_layout(s->source);
    const gpuimg_layout *result = gpuimg_array_layout(s->result);
    const gi_blur_axis *axes = gaussian->axes;
    const bool strips = gi_uses_strips(work->device);

    /* The radius is compiled in, so that a window stays in registers. Four programs serve all. */
    const size_t widest = gi_max(gi_blur_radius(&axes[X]), gi_blur_radius(&axes[Y]));
    const size_t radius = gi_round_up(gi_max(widest, 1), 4);
    char macros[64];
    snprintf(macros, sizeof macros, "#define RADIUS %zu\n#define CHANNELS %u", radius,
             source->channels);
    gi_program *program = NULL;
    GI_TRY(gi_blur_program(work, strips ? &gi_cl_blur_strips : &gi_cl_blur_tiles, source->type,
                           result->type, macros, &program));

    const size_t length = source->width * source->channels;
    const size_t widest_tile = (TILE_COLUMNS - 2 * radius * source->channels) / 16 * 16;
    const size_t tile = gi_round_up(gi_divide_up(length, gi_divide_up(length, widest_tile)), 16);
    narrow_frame frame = {
        .width = (int32_t)s->to[X],
        .height = (int32_t)s->to[Y],
        .depth = (int32_t)s->to[Z],
        .source_pitch = (int32_t)gi_layout_pitch(source),
        .result_pitch = (int32_t)gi_layout_pitch(result),
        .tile = (int32_t)tile,
        .rounding = s->rounding,
    };
    gi_narrow_taps(&axes[X], frame.taps[X]);
    gi_narrow_taps(&axes[Y], frame.taps[Y]);
    const size_t blocks = gi_divide_up(s->to[Y], TILE_ROWS) * s->to[Z];
    return GI_LAUNCH(work, program, strips ? "blur_strips" : "blur_tiles",
                     strips ? gi_groups_for(program, blocks) : blocks * gi_divide_up(length, tile),
                     GI_ARRAY(s->source), GI_ARRAY(s->result), GI_ARRAY(s->flag), GI_STRUCT(frame));
}

/* The samples from one pixel of such an array to the next along an axis. */
static int64_t step_along(int axis, const gpuimg_array *array, const size_t size[3])
{
    const gpuimg_layout *layout = gpuimg_array_layout(array);
    if (axis == X)
        return layout->channels;
    return (int64_t)(gi_layout_pitch(layout) * (axis == Z ? size[Y] : 1));
}

static gpuimg_status launch_matrix(gi_work *work, gi_program *program, const gi_gaussian_pass *pass,
                                   const stage *s)
{
    const gpuimg_layout *layout = gpuimg_array_layout(s->result);
    const bool strips = gi_program_has_strips(program);
    const int other = pass->axis == Y ? Z : Y;
    const size_t blocks = gi_divide_up(pass->outputs, GI_BLOCK_OUTPUTS);
    const size_t lines = pass->axis == X ? layout->height : s->to[other];
    const size_t vectors = gi_divide_up(layout->width * layout->channels, strips ? 8 : 4);
    const matrix_frame frame = {
        .source_step = step_along(pass->axis, s->source, s->from),
        .result_step = step_along(pass->axis, s->result, s->to),
        .source_line = step_along(other, s->source, s->from),
        .result_line = step_along(other, s->result, s->to),
        .lines = (int64_t)lines,
        .across = (int32_t)(pass->axis == X ? layout->channels : vectors),
        .blocks = (int32_t)blocks,
        .outputs = (int32_t)pass->outputs,
        .reads_samples = !gi_is_float(gpuimg_array_layout(s->source)->type),
        .writes_result = !gi_is_float(layout->type),
        .rounding = s->rounding,
    };
    size_t groups = 0;
    if (pass->axis == X) {
        const size_t items = strips ? 1 : blocks * GI_BLOCK_OUTPUTS * layout->channels;
        groups = gi_divide_up(items * gi_divide_up(lines, MATRIX_ROWS), gi_program_group(program));
    } else if (strips) {
        groups = blocks * lines * gi_divide_up(vectors, MATRIX_VECTORS);
    } else {
        groups = blocks * gi_divide_up(lines * vectors, gi_program_group(program));
    }
    static const char *const kernels[2][2] = {{"tiles_down", "tiles_across"},
                                              {"strips_down", "strips_across"}};
    return GI_LAUNCH(work, program, kernels[strips][pass->axis == X],
                     strips ? gi_min(groups, gi_busy_groups(work->device)) : groups,
                     GI_ARRAY(s->source), GI_ARRAY(s->result), GI_ARRAY(s->flag),
                     GI_ARRAY(pass->blocks), GI_ARRAY(pass->table), GI_STRUCT(frame));
}

gpuimg_status gi_gaussian_apply(gi_work *work, const gi_gaussian *gaussian,
                                const gpuimg_array *source, const gpuimg_layout *layout,
                                gpuimg_array *flag, gpuimg_array **result)
{
    const gpuimg_layout *original = gpuimg_array_layout(source);
    stage s = {source, .flag = flag};
    for (int axis = X; axis <= Z; axis++)
        s.from[axis] = s.to[axis] = gaussian->axes[axis].length;

    for (size_t i = 0; i < gaussian->pass_count; i++) {
        const gi_gaussian_pass *pass = &gaussian->passes[i];
        const bool is_last = i + 1 == gaussian->pass_count;
        s.to[pass->axis] = pass->outputs;
        s.rounding = is_last ? gi_rounding_between(original, layout) : (gi_rounding){1, 1};
        const gpuimg_layout floats = {s.to[X], s.to[Y] * s.to[Z], layout->channels, GPUIMG_F32};
        GI_TRY(gi_array(work, is_last ? layout : &floats, &s.result));
        if (pass->blocks) {
            gi_program *program = NULL;
            GI_TRY(gi_blur_program(work, &gi_cl_blur_matrix, original->type, layout->type, "",
                                   &program));
            GI_TRY(launch_matrix(work, program, pass, &s));
        } else {
            GI_TRY(launch_narrow(work, gaussian, &s));
        }
        if (s.source != source)
            gi_discard(work, s.source);
        s.source = s.result;
        s.from[pass->axis] = pass->outputs;
    }
    *result = s.result;
    return GPUIMG_OK;
}
