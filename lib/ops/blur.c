/* blur: a Gaussian blur. */
#include "job/tiles.h"

#include "base/image.h"
#include "blur/blur.h"

#include <math.h>

enum {
    SIGMA,
};

static const gpuimg_option options[] = {
    [SIGMA] = {"sigma", 0, GPUIMG_OPTION_LENGTH, "S", "1", .min = 0, .max = INFINITY,
               .help = "the Gaussian's standard deviation, in pixels or with a unit"},
    {0},
};

static const gpuimg_output outputs[] = {
    {"image", GPUIMG_IMAGE, .shows_input = true, .help = "the blurred image"},
    {0},
};

static void find_axes(const gi_run *run, gi_blur_axis axes[3])
{
    const double sigma = run->settings[SIGMA].number;
    axes[0] = (gi_blur_axis){run->layout->width, run->left, sigma};
    axes[1] = (gi_blur_axis){run->layout->height / run->depth, run->volume ? 0 : run->top,
                             sigma / run->aspect[1]};
    axes[2] = (gi_blur_axis){run->depth, gi_front(run), sigma / run->aspect[2]};
}

static gpuimg_layout result_layout(const gi_run *run)
{
    const gpuimg_layout *input = run->layout;
    if (run->preferred < GPUIMG_U8 || run->preferred > GPUIMG_F32)
        return *input;
    return gi_layout_normal(
        &(gpuimg_layout){input->width, input->height, input->channels, run->preferred});
}

static void needs(const gi_run *run, gpuimg_needs *result)
{
    gi_blur_axis axes[3];
    find_axes(run, axes);
    const gpuimg_layout layout = result_layout(run);
    result->is_local = true;
    result->halo_x = gi_blur_radius(&axes[0]);
    result->halo_y = gi_blur_radius(&axes[1]);
    result->halo_z = gi_blur_radius(&axes[2]);
    result->memory += gi_layout_bytes(&layout) + gi_blur_memory(axes, run->layout);
}

static gpuimg_status plan(const gi_run *run, gi_gaussian *gaussian)
{
    gi_blur_axis axes[3];
    find_axes(run, axes);
    return gi_gaussian_plan(run->work, axes, gaussian);
}

/* A tile's plan depends on where it lies, so each makes its own. */
static gpuimg_status prepare(gi_run *run)
{
    return run->tiling ? GPUIMG_OK : plan(run, run->state);
}

static gpuimg_status filter(gi_run *run, void *user, gpuimg_array **result)
{
    (void)user;
    if (run->tiling)
        GI_TRY(plan(run, run->state));
    const gpuimg_layout layout = result_layout(run);
    return gi_blur(run->work, run->state, run->input->image, &layout, result);
}

static gpuimg_status run_blur(gi_run *run)
{
    return gi_emit_local(run, filter, NULL);
}

const gpuimg_operation gi_op_blur = {
    .name = "blur",
    .summary = "smooth with a Gaussian of any width",
    .input = GPUIMG_IMAGE,
    .other_inputs = 1U << GPUIMG_VOLUME,
    .options = options,
    .outputs = outputs,
    .methods =
        &(const struct gpuimg_methods){
            .state_size = sizeof(gi_gaussian),
            .prepare = prepare,
            .needs = needs,
            .run = run_blur,
            .tiles = true,
        },
};
