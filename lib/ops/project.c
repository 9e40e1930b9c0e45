/* project: the maximum, minimum, mean or sum of a volume along one axis. */
#include "job/tiles.h"

#include "base/image.h"

extern const gi_source gi_cl_ops_project;

enum {
    STATISTIC,
    AXIS,
};

/* As in the kernel. */
enum {
    MAXIMUM,
    MINIMUM,
    MEAN,
    SUM,
};

enum {
    Z = 2,
    CARRY_WORDS = 4, /* for each pixel, as in the kernel */
};

static const char *const statistics[] = {"max", "min", "mean", "sum", NULL};
static const char *const axes[] = {"x", "y", "z", NULL};

static const gpuimg_option options[] = {
    [STATISTIC] = {"statistic", 0, GPUIMG_OPTION_CHOICE, "NAME", "max", .choices = statistics,
                   .help = "what to take of each line of voxels"},
    [AXIS] = {"axis", 0, GPUIMG_OPTION_CHOICE, "AXIS", "z", .choices = axes,
              .help = "the direction of those lines"},
    {0},
};

static const gpuimg_output outputs[] = {{"image", GPUIMG_IMAGE, .help = "the projection"}, {0}};

/* The axes of the volume that become the result's columns and rows, and the one that goes. */
static const size_t roles[3][3] = {{1, 2, 0}, {0, 2, 1}, {0, 1, 2}};

static size_t slice_height(const gi_run *run)
{
    return (run->tiling ? run->tiling->tile.height : run->layout->height) / run->depth;
}

/* Of the whole volume. */
static size_t size_along(const gi_run *run, size_t role)
{
    const size_t sizes[] = {run->layout->width, slice_height(run),
                            run->volume ? run->volume->slices : run->depth};
    return sizes[roles[run->settings[AXIS].choice][role]];
}

static gpuimg_layout result_layout(const gi_run *run)
{
    const int statistic = run->settings[STATISTIC].choice;
    gpuimg_layout layout = {size_along(run, 0), size_along(run, 1), 1, run->layout->type};
    if (statistic == MEAN && run->preferred)
        layout.type = GPUIMG_F32;
    else if (statistic == SUM && layout.type != GPUIMG_F32)
        layout.type = GPUIMG_U32;
    else
        layout.maxval = run->layout->maxval;
    return layout;
}

static void needs(const gi_run *run, gpuimg_needs *result)
{
    const gpuimg_layout layout = result_layout(run);
    result->memory += gi_layout_bytes(&layout);
    if (run->settings[AXIS].choice == Z && run->depth < size_along(run, 2))
        result->memory += layout.width * layout.height * CARRY_WORDS * sizeof(uint32_t);
}

static gpuimg_status prepare(gi_run *run)
{
    const gpuimg_layout *input = run->layout;
    const gpuimg_type type = result_layout(run).type;
    GI_TRY(gi_check_sample_type("project", input->type, false, run->work->error));
    if (input->channels > 1)
        return GI_FAIL(run->work->error, GPUIMG_ERROR_INPUT,
                       "project takes a volume of one channel; make it grey with convert first");
    if (type == GPUIMG_U32 && (double)size_along(run, 2) > UINT32_MAX / gpuimg_full_scale(input))
        return GI_FAIL(run->work->error, GPUIMG_ERROR_INPUT,
                       "a sum of %zu samples may not fit in 32 bits; take the mean",
                       size_along(run, 2));
    return gi_program_get(
        run->work, &gi_cl_ops_project, run->state,
        "#define SAMPLE %s\n#define RESULT %s\n#define IS_FLOAT %d\n#define STATISTIC %d",
        gi_kernel_type(input->type), gi_kernel_type(type), gi_is_float(input->type),
        run->settings[STATISTIC].choice);
}

typedef struct projection {
    gpuimg_array *result;
    gpuimg_array *carried; /* the totals so far, where the axis crosses several slabs */
} projection;

static gpuimg_status add_slab(gi_run *run, gi_part kept, void *user)
{
    const projection *p = user;
    gi_program *program = *(gi_program **)run->state;
    const gpuimg_layout *layout = gpuimg_array_layout(p->result);
    const size_t *role = roles[run->settings[AXIS].choice];
    const size_t pitch = gi_layout_pitch(run->layout);
    const size_t steps[] = {1, pitch, pitch * slice_height(run)};
    const size_t first = (run->top + kept.top) / slice_height(run);
    const size_t slices = kept.height / slice_height(run);
    const bool is_along_z = role[2] == Z;
    const size_t length = is_along_z ? slices : size_along(run, 2);
    const size_t height = is_along_z ? layout->height : slices;
    return GI_LAUNCH(
        run->work, program, "project", gi_groups_for(program, layout->width * height * length),
        GI_ARRAY(run->tiling ? run->input->image : run->volume->samples), GI_LONG(kept.top * pitch),
        GI_LONG(steps[role[0]]), GI_LONG(steps[role[1]]), GI_LONG(steps[role[2]]), GI_LONG(length),
        GI_LONG(is_along_z ? first : 0), GI_LONG(size_along(run, 2)), GI_ARRAY(p->carried),
        GI_ARRAY(p->result), GI_LONG(gi_layout_pitch(layout)), GI_LONG(layout->width),
        GI_LONG(is_along_z ? 0 : first), GI_LONG(height),
        GI_FLOAT(layout->type == GPUIMG_F32 ? gpuimg_full_scale(run->layout) : 0));
}

static gpuimg_status run_project(gi_run *run)
{
    const size_t *role = roles[run->settings[AXIS].choice];
    const gpuimg_layout layout = result_layout(run);
    projection p = {0};
    GI_TRY(gi_array(run->work, &layout, &p.result));
    if (run->tiling && role[2] == Z)
        GI_TRY(gi_list(run->work, GPUIMG_U32, layout.width * layout.height * CARRY_WORDS, NULL,
                       &p.carried));
    GI_TRY(gi_visit_tiles(run, add_slab, &p));

    const gpuimg_volume plane = {.axes = {{run->spacing[role[0]]}, {0, run->spacing[role[1]]}},
                                 .unit = run->unit};
    run->plane = &plane;
    const gpuimg_status status = gi_emit_image(run, p.result);
    run->plane = NULL;
    return status;
}

const gpuimg_operation gi_op_project = {
    .name = "project",
    .summary = "flatten a volume: a maximum intensity projection, or another",
    .input = GPUIMG_VOLUME,
    .options = options,
    .outputs = outputs,
    .methods =
        &(const struct gpuimg_methods){
            .state_size = sizeof(gi_program *),
            .prepare = prepare,
            .needs = needs,
            .run = run_project,
            .tiles = true,
        },
};
