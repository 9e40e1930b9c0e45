/* kurtosis: a statistic of the window around each pixel. */
#include "job/tiles.h"

#include "base/image.h"
#include "moments/moments.h"
#include "render/colorbar.h"
#include "render/colormap.h"

#include <math.h>

enum {
    RADIUS,
    STATISTIC,
    COLORMAP,
    COLORBAR,
};

static const char *const statistics[] = {
    [GI_KURTOSIS] = "kurtosis",
    [GI_EXCESS] = "excess",
    [GI_MOMENT4] = "moment4",
    [GI_SKEWNESS] = "skewness",
    [GI_VARIANCE] = "variance",
    [GI_MEAN] = "mean",
    NULL,
};

static const gpuimg_option options[] = {
    [RADIUS] = {"radius", 'r', GPUIMG_OPTION_INTEGER, "R", "2", .min = 0, .max = 1e9,
                .help = "the window is a square of side 2R+1"},
    [STATISTIC] = {"statistic", 0, GPUIMG_OPTION_CHOICE, "NAME", "kurtosis", .choices = statistics,
                   .help = "what to measure"},
    [COLORMAP] = {"colormap", 0, GPUIMG_OPTION_CHOICE, "NAME", .choices = gi_colormap_names,
                  .help = "show the values of a grey image in colour"},
    [COLORBAR] = GI_COLORBAR_OPTION,
    {0},
};

static const gpuimg_output outputs[] = {
    {"image", GPUIMG_IMAGE, .shows_input = true, .help = "the statistic at each pixel",
     .is_measure = true},
    {0},
};

static gpuimg_status check(const gi_setting *settings, gpuimg_error *error)
{
    return gi_colorbar_check(settings[COLORBAR].given, settings[COLORMAP].given, error);
}

/* What a picture shows from black to white. A Gaussian's kurtosis and skewness are mid-grey. */
static void choose_range(const gi_run *run, gi_moments *moments)
{
    const double white = gpuimg_full_scale(run->layout);
    const double ranges[][2] = {
        [GI_KURTOSIS] = {1, 5},
        [GI_EXCESS] = {-2, 2},
        [GI_MOMENT4] = {0, pow(white / 8, 4)},
        [GI_SKEWNESS] = {-2, 2},
        [GI_VARIANCE] = {0, pow(white / 8, 2)},
        [GI_MEAN] = {0, white},
    };
    const bool is_given = run->low != run->high;
    moments->low = is_given ? run->low * white : ranges[moments->statistic][0];
    moments->high = is_given ? run->high * white : ranges[moments->statistic][1];
}

static gpuimg_type result_type(const gi_run *run)
{
    if (run->preferred && run->preferred != GPUIMG_F64)
        return run->preferred;
    return run->settings[COLORMAP].given ? GPUIMG_U8 : GPUIMG_F32;
}

/* A window's mean is still light, in the input's colour space. */
static gpuimg_effect effect_of(const gi_setting *settings)
{
    const bool is_light = settings[STATISTIC].choice == GI_MEAN && !settings[COLORMAP].given;
    return is_light ? GPUIMG_EFFECT_REPLACES : GPUIMG_EFFECT_MEASURES;
}

static void needs(const gi_run *run, gpuimg_needs *result)
{
    const bool has_colours = run->settings[COLORMAP].given;
    gpuimg_layout out = *run->layout;
    out.type = result_type(run);
    out.channels = has_colours ? 3 : out.channels;
    result->is_local = true;
    result->halo_x = result->halo_y = (size_t)run->settings[RADIUS].number;
    /* The kernels' own lists take no more than the input. */
    result->memory = 2 * result->memory + gi_layout_bytes(&out);
    if (has_colours)
        result->memory += gi_layout_bytes(&(gpuimg_layout){out.width, out.height, 1, GPUIMG_F32});
}

static gpuimg_status measure(gi_run *run, void *moments, gpuimg_array **result)
{
    const gi_setting *colormap = &run->settings[COLORMAP];
    GI_TRY(gi_local_moments(run->work, run->input->image, moments, result));
    if (!colormap->given)
        return GPUIMG_OK;
    GI_TRY(gi_colormap(run->work, colormap->choice, *result, 0, 1, result_type(run), result));
    const gi_moments *range = moments;
    const gi_colorbar bar = {colormap->choice, range->low, range->high, GI_PAPER_WHITE};
    return run->settings[COLORBAR].given ? gi_colorbar_append(run->work, &bar, result) : GPUIMG_OK;
}

static gpuimg_status run_kurtosis(gi_run *run)
{
    const gi_setting *colormap = &run->settings[COLORMAP];
    if (colormap->given)
        GI_TRY(gi_colormap_check(run->layout, run->work->error));
    if (run->settings[COLORBAR].given && run->tiling)
        return GI_FAIL(
            run->work->error, GPUIMG_ERROR_INPUT,
            "the image is too large for the device to hold with its colour bar; drop `colorbar`");
    gi_moments moments = {
        .statistic = (gi_statistic)run->settings[STATISTIC].choice,
        .radius = (size_t)run->settings[RADIUS].number,
        .type = colormap->given ? GPUIMG_F32 : result_type(run),
    };
    if (colormap->given || moments.type != GPUIMG_F32)
        choose_range(run, &moments);
    run->shows_range = true;
    return gi_emit_local(run, measure, &moments);
}

const gpuimg_operation gi_op_kurtosis = {
    .name = "kurtosis",
    .summary = "measure the kurtosis, or another moment, around each pixel",
    .input = GPUIMG_IMAGE,
    .options = options,
    .outputs = outputs,
    .methods =
        &(const struct gpuimg_methods){
            .check = check,
            .needs = needs,
            .run = run_kurtosis,
            .tiles = true,
            .effect_of = effect_of,
        },
};
