/* iris-segment: the circles of the pupil and the iris, and pictures made from them. */
#include "ops/eye.h"

#include "base/size.h"
#include "iris/pictures.h"
#include "iris/sharpness.h"
#include "iris/stages.h"

#include <math.h>

enum {
    IRIS_RADIUS = GI_EYE_OPTION_COUNT,
    CLOSE,
    UNWRAP_SIZE,
};

static const gpuimg_option options[] = {
    GI_EYE_OPTIONS("3:5000"),
    [IRIS_RADIUS] = {"iris-radius", 0, GPUIMG_OPTION_INTERVAL, "MIN:MAX", "20:10000", .min = 0,
                     .max = INFINITY, .help = "accept only such an iris"},
    [CLOSE] = {"close", 0, GPUIMG_OPTION_NUMBER, "R", .min = 0, .max = 1e6,
               .help = "fill glints in the pupil up to this radius; by default it scales"},
    [UNWRAP_SIZE] = {"unwrap-size", 0, GPUIMG_OPTION_SIZE, "WxH", "512x64", .min = 1, .max = 16384,
                     .help = "the size of the rubber sheet and its mask"},
    {0},
};

enum {
    RECORD,
    FIRST_PICTURE,
    STAGES = FIRST_PICTURE + GI_SHEET_MASK + 1,
};

static const gpuimg_output outputs[] = {
    [RECORD] = {"record", GPUIMG_RECORD, .help = "the circles", .is_row = true},
    [FIRST_PICTURE +
        GI_MASK_PICTURE] = {"mask", GPUIMG_IMAGE, .help = "white where the iris is usable"},
    [FIRST_PICTURE +
        GI_OVERLAY] = {"overlay", GPUIMG_IMAGE,
                       .help = "the image with the circles, and red over what is hidden"},
    [FIRST_PICTURE + GI_SHEET] = {"unwrap", GPUIMG_IMAGE, .help = "the iris as a rubber sheet"},
    [FIRST_PICTURE +
        GI_SHEET_MASK] = {"unwrap-mask", GPUIMG_IMAGE, .help = "white where that sheet is usable"},
    [STAGES] = {"stages", GPUIMG_IMAGE, .help = "a picture of each step", .has_parts = true},
    {0},
};

typedef struct state {
    gi_pyramid pyramid;
    gi_locator locator;
    gi_usable_plan usable;
    gi_polar_grid sharpness;
} state;

static gpuimg_status check(const gi_setting *settings, gpuimg_error *error)
{
    if (settings[GI_EYE_PUPIL_RADIUS].low >= settings[IRIS_RADIUS].high)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "no pupil of `pupil-radius` fits into an iris of `iris-radius`");
    return GPUIMG_OK;
}

static gpuimg_status prepare(gi_run *run)
{
    state *s = run->state;
    const gi_setting *settings = run->settings;
    s->locator = (gi_locator){
        .pupils = {{settings[GI_EYE_PUPIL_RADIUS].low, settings[GI_EYE_PUPIL_RADIUS].high},
                   settings[CLOSE].given ? settings[CLOSE].number : -1},
        .iris = {settings[IRIS_RADIUS].low, settings[IRIS_RADIUS].high},
    };
    GI_TRY(gi_plan_eye_pyramid(run, &s->pyramid));
    GI_TRY(gi_plan_locator(run->work, &s->pyramid, &s->locator));
    GI_TRY(gi_plan_sharpness(run->work, &s->locator.pupils.profiles, &s->sharpness));
    return gi_plan_usable(run->work, &s->usable);
}

static gpuimg_status note(const gi_run *run, gpuimg_record *record, const char *name, double value,
                          double steps)
{
    return gi_record_number(record, name, gi_rounded(value, steps), run->work->error);
}

/* `oval` is NULL if there is none. */
static gpuimg_status note_circle(const gi_run *run, const char *name, gi_region region,
                                 const gi_oval *oval)
{
    gpuimg_record *circle = NULL;
    GI_TRY(gi_record_nest(run->figures, name, &circle, run->work->error));
    GI_TRY(note(run, circle, "x", oval ? oval->x + (double)region.left : NAN, 100));
    GI_TRY(note(run, circle, "y", oval ? oval->y + (double)region.top : NAN, 100));
    return note(run, circle, "r", oval ? oval->r : NAN, 100);
}

/* `ellipse` is NULL if there is none. */
static gpuimg_status note_ellipse(const gi_run *run, const char *name, gi_region region,
                                  const gi_ellipse *ellipse)
{
    static const char *const members[] = {"x", "y", "a", "b", "angle"};
    double numbers[GI_COUNT(members)];
    gi_describe_ellipse(ellipse, region, numbers);
    gpuimg_record *record = NULL;
    GI_TRY(gi_record_nest(run->figures, name, &record, run->work->error));
    for (size_t i = 0; i < GI_COUNT(members); i++)
        GI_TRY(gi_record_number(record, members[i], numbers[i], run->work->error));
    return GPUIMG_OK;
}

static gpuimg_status emit_picture(gi_run *run, size_t output, gpuimg_array *picture)
{
    GI_TRY(gi_emit(run, output, (gpuimg_value){.kind = GPUIMG_IMAGE, .image = picture}));
    gi_discard(run->work, picture);
    return GPUIMG_OK;
}

static gpuimg_status emit_pictures(gi_run *run, const gi_scene *scene,
                                   const gi_detection *detection, bool is_eye)
{
    gpuimg_array *picture = NULL;
    for (size_t i = 0; gi_wanted(run, STAGES) && i < gi_stage_count(detection); i++) {
        GI_TRY(gi_draw_stage(run->work, scene->pyramid, detection, is_eye, i, &picture));
        run->part = gi_stage_name(i);
        GI_TRY(emit_picture(run, STAGES, picture));
    }
    run->is_blank = !is_eye;
    for (size_t i = FIRST_PICTURE; i < STAGES; i++) {
        if (!gi_wanted(run, i))
            continue;
        GI_TRY(gi_draw_eye(run->work, scene, (gi_picture)(i - FIRST_PICTURE), &picture));
        GI_TRY(emit_picture(run, i, picture));
    }
    return GPUIMG_OK;
}

static gpuimg_status run_iris(gi_run *run)
{
    const state *s = run->state;
    gi_pyramid pyramid = s->pyramid;
    gi_detection detection;
    gi_usable usable = {0};
    GI_TRY(gi_pyramid_build(run->work, run->input->image, &pyramid));
    GI_TRY(gi_locate(run->work, &s->locator, &pyramid, gi_wanted(run, STAGES), &detection));
    const bool is_eye = detection.odds >= 0;
    const gi_rim *pupil = &detection.pupil.rim;
    double sharpness = NAN;
    if (is_eye) {
        GI_TRY(gi_measure_sharpness(run->work, &pyramid, &s->sharpness, pupil, &sharpness));
        GI_TRY(gi_find_usable(run->work, &s->usable, &pyramid, pupil, &detection.limbus, &usable));
    }

    GI_TRY(note_circle(run, "pupil", pyramid.region, is_eye ? &usable.eye.pupil : NULL));
    GI_TRY(note_circle(run, "iris", pyramid.region, is_eye ? &usable.eye.limbus : NULL));
    GI_TRY(note(run, run->figures, "confidence", gi_probability(detection.odds), 1e4));
    GI_TRY(note(run, run->figures, "usable_fraction", is_eye ? usable.fraction : NAN, 1e3));
    const gi_ellipse limbus = gi_ellipse_of(detection.limbus.oval);
    GI_TRY(note_ellipse(run, "pupil_ellipse", pyramid.region, is_eye ? &pupil->ellipse : NULL));
    GI_TRY(note_ellipse(run, "iris_ellipse", pyramid.region, is_eye ? &limbus : NULL));
    GI_TRY(note(run, run->figures, "sharpness", sharpness, 1e3));

    const gi_setting *size = &run->settings[UNWRAP_SIZE];
    const gi_scene scene = {run->input->image, &pyramid, &usable, size->width, size->height};
    GI_TRY(emit_pictures(run, &scene, &detection, is_eye));
    if (!is_eye)
        return GI_FAIL(run->work->error, GPUIMG_ERROR_NO_RESULT,
                       "found no iris; `stages` DIR shows what the search saw");
    return gi_emit(run, RECORD, (gpuimg_value){.kind = GPUIMG_RECORD, .record = run->figures});
}

const gpuimg_operation gi_op_iris_segment = {
    .name = "iris-segment",
    .summary = "find the pupil and the iris of an eye, and what is usable",
    .input = GPUIMG_IMAGE,
    .options = options,
    .outputs = outputs,
    .methods =
        &(const struct gpuimg_methods){
            .state_size = sizeof(state),
            .check = check,
            .prepare = prepare,
            .needs = gi_eye_needs,
            .run = run_iris,
        },
};
