/* threshold: a mask of the samples above a level, which is given or chosen. */
#include "ops/segmentation.h"

#include "objects/levels.h"
#include "objects/threshold.h"

#include <math.h>

enum {
    METHOD,
    LEVEL,
    BELOW,
    RADIUS,
    WEIGHT,
};

enum {
    SAUVOLA = GI_TRIANGLE + 1,
};

static const char *const methods[] = {
    [GI_OTSU] = "otsu", [GI_LI] = "li", [GI_TRIANGLE] = "triangle", [SAUVOLA] = "sauvola", NULL,
};

static const gpuimg_option options[] = {
    [METHOD] = {"method", 0, GPUIMG_OPTION_CHOICE, "NAME", "otsu", .choices = methods,
                .help = "how the level is chosen"},
    [LEVEL] = {"level", 0, GPUIMG_OPTION_INTENSITY, "LEVEL", .min = -INFINITY, .max = INFINITY,
               .help = "use this level instead"},
    [BELOW] = {"below", .help = "take the samples that are not above the level"},
    [RADIUS] = {"radius", 'r', GPUIMG_OPTION_LENGTH, "R", "7", .min = 1, .max = 4000,
                .help = "Sauvola's window is a square of side 2R+1"},
    [WEIGHT] = {"weight", 0, GPUIMG_OPTION_NUMBER, "K", "0.2", .min = -10, .max = 10,
                .help = "Sauvola's k: how far below the mean a flat window's level lies"},
    {0},
};

static const gpuimg_output outputs[] = {
    {"mask", GPUIMG_IMAGE, .shows_input = true, .help = "8 bits: white where a sample is taken"},
    {0},
};

static gpuimg_status check(const gi_setting *settings, gpuimg_error *error)
{
    if (settings[LEVEL].given && settings[METHOD].given)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "`method` chooses a level and `level` gives one; give only one");
    if ((settings[RADIUS].given || settings[WEIGHT].given) && settings[METHOD].choice != SAUVOLA)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "`radius` and `weight` need `method` sauvola");
    return GPUIMG_OK;
}

static void needs(const gi_run *run, gpuimg_needs *result)
{
    const size_t sums = run->settings[METHOD].choice != SAUVOLA ? 0 : run->depth > 1 ? 32 : 16;
    gi_need_per_pixel(run, 1 + sums + (run->layout->channels > 1 ? 12 : 0), result);
}

static gpuimg_status find_level(gi_run *run, const gpuimg_array *grey, gi_dims dims, double *level)
{
    const gi_setting *given = &run->settings[LEVEL];
    if (given->given) {
        *level = gi_intensity(given, run->layout);
        if (run->layout->type != GPUIMG_F32 && !given->is_percent && *level > 0 && *level < 1 &&
            gpuimg_full_scale(run->layout) > 1)
            gi_warn(run->warnings, "`level` is in the samples' own units, which are whole numbers; "
                                   "for a part of full scale, give a percentage such as 50%%");
        return GPUIMG_OK;
    }
    const gi_level_method method = (gi_level_method)run->settings[METHOD].choice;
    gi_bins bins;
    GI_TRY(gi_count_bins(run->work, grey, dims, method == GI_LI ? GI_FINE_BINS : GI_COARSE_BINS,
                         &bins));
    *level = gi_level_of(&bins, method);
    if (gi_takes_only_outliers(&bins, *level))
        gi_warn(run->warnings, "a few very bright samples have drawn the level above everything "
                               "else; if they are hot pixels, begin the line with median");
    return GPUIMG_OK;
}

static gpuimg_status run_threshold(gi_run *run)
{
    const gi_setting *settings = run->settings;
    gpuimg_array *grey = NULL;
    gpuimg_array *mask = NULL;
    double level = NAN;
    gi_dims dims;
    GI_TRY(gi_input_dims(run, &dims));
    GI_TRY(gi_grey_input(run, dims, &grey));
    if (settings[METHOD].choice == SAUVOLA) {
        double radii[3];
        for (int axis = 0; axis < 3; axis++)
            radii[axis] = settings[RADIUS].number / run->aspect[axis] * (1 + 1e-9);
        GI_TRY(gi_sauvola(run->work, grey, dims, radii, settings[WEIGHT].number,
                          settings[BELOW].given, &mask));
    } else {
        GI_TRY(find_level(run, grey, dims, &level));
        GI_TRY(gi_threshold(run->work, grey, dims, level, settings[BELOW].given, &mask));
    }
    GI_TRY(gi_record_number(run->figures, "level", level, run->work->error));
    return gi_emit_image(run, mask);
}

const gpuimg_operation gi_op_threshold = {
    .name = "threshold",
    .summary = "make a mask of the samples above a level",
    .input = GPUIMG_IMAGE,
    .other_inputs = 1U << GPUIMG_VOLUME,
    .options = options,
    .outputs = outputs,
    .methods =
        &(const struct gpuimg_methods){
            .check = check,
            .needs = needs,
            .run = run_threshold,
            .takes_data_band = true,
            .effect = GPUIMG_EFFECT_REPLACES,
        },
};
