/* pupil: a row for each frame, with the pupil's ellipse and how much of it shows. */
#include "ops/eye.h"

#include "base/size.h"
#include "iris/pictures.h"
#include "iris/pupil.h"

#include <math.h>

enum {
    MIN_CONFIDENCE = GI_EYE_OPTION_COUNT,
    BRIGHT,
    NO_TRACKING,
    FPS,
    MM_PER_PIXEL,
};

static const gpuimg_option options[] = {
    GI_EYE_OPTIONS("2:5000"),
    [MIN_CONFIDENCE] = {"min-confidence", 0, GPUIMG_OPTION_NUMBER, "C", "0.35", .min = 0, .max = 1,
                        .help = "below this confidence, the state is none"},
    [BRIGHT] = {"bright", 0, GPUIMG_OPTION_FLAG, .help = "the pupil is brighter than the iris"},
    [NO_TRACKING] = {"no-tracking", 0, GPUIMG_OPTION_FLAG,
                     .help = "search each frame without regard to the earlier ones"},
    [FPS] = {"fps", 0, GPUIMG_OPTION_NUMBER, "F", .min = 1e-6, .max = 1e6,
             .help = "the frames in a second, for a column of times"},
    [MM_PER_PIXEL] = {"mm-per-pixel", 0, GPUIMG_OPTION_NUMBER, "S", .min = 1e-6, .max = 1e3,
                      .help = "the scale, for a column of diameters in millimetres"},
    {0},
};

enum {
    TABLE,
    OVERLAY,
};

static const gpuimg_output outputs[] = {
    [TABLE] = {"pupil", GPUIMG_TABLE, .help = "a row for each frame"},
    [OVERLAY] = {"overlay", GPUIMG_IMAGE, .help = "the image with the ellipse"},
    {0},
};

typedef struct state {
    gi_pyramid pyramid;
    gi_pupil_finder finder;
} state;

typedef struct history {
    uint64_t frames;
    gi_track track;
} history;

static gpuimg_status prepare(gi_run *run)
{
    state *s = run->state;
    const gi_setting *radii = &run->settings[GI_EYE_PUPIL_RADIUS];
    s->finder = (gi_pupil_finder){{radii->low, radii->high}, .closing = -1};
    GI_TRY(gi_plan_eye_pyramid(run, &s->pyramid));
    s->pyramid.is_inverted = run->settings[BRIGHT].given;
    return gi_plan_pupil_finder(run->work, &s->pyramid, &s->finder);
}

static gpuimg_status emit_row(gi_run *run, uint64_t frame, const gi_pupil *pupil, gi_region region)
{
    static const char states[][8] = {
        [GI_PUPIL_NONE] = "none", [GI_PUPIL_PARTIAL] = "partial", [GI_PUPIL_OPEN] = "open"};
    const gi_setting *fps = &run->settings[FPS];
    const gi_setting *scale = &run->settings[MM_PER_PIXEL];
    const bool is_found = pupil->state != GI_PUPIL_NONE;
    double e[5];
    gi_describe_ellipse(is_found ? &pupil->ellipse : NULL, region, e);
    const struct {
        const char *name;
        double value;
        bool is_left_out;
    } fields[] = {
        {"time", fps->given ? gi_rounded((double)frame / fps->number, 1e6) : 0, !fps->given},
        {"state"},
        {"x", e[0]},
        {"y", e[1]},
        {"a", e[2]},
        {"b", e[3]},
        {"angle", e[4]},
        {"diameter", 2 * e[2]},
        {"diameter_mm", gi_rounded(2 * e[2] * scale->number, 1e6), !scale->given},
        {"confidence", gi_rounded(pupil->confidence, 1e4)},
        {"visible", is_found ? gi_rounded(pupil->visible, 100) : 0},
    };

    gpuimg_column columns[GI_COUNT(fields)];
    gpuimg_table table = {1, 0, columns};
    for (size_t i = 0; i < GI_COUNT(fields); i++) {
        gpuimg_column column = {fields[i].name, GPUIMG_COLUMN_NUMBER, 0, &fields[i].value};
        if (i == 1)
            column = (gpuimg_column){fields[i].name, GPUIMG_COLUMN_TEXT, 0, states[pupil->state]};
        if (!fields[i].is_left_out)
            columns[table.column_count++] = column;
    }
    GI_TRY(gi_record_text(run->figures, "state", states[pupil->state], run->work->error));
    GI_TRY(gi_record_number(run->figures, "diameter", 2 * e[2], run->work->error));
    return gi_emit(run, TABLE, (gpuimg_value){.kind = GPUIMG_TABLE, .table = &table});
}

static gpuimg_status run_pupil(gi_run *run)
{
    const state *s = run->state;
    history *past = run->history;
    const uint64_t frame = past->frames++;
    if (run->settings[NO_TRACKING].given)
        past->track = (gi_track){0};
    gi_pyramid pyramid = s->pyramid;
    gi_pupil pupil;
    GI_TRY(gi_find_pupil(run->work, &s->finder, run->settings[MIN_CONFIDENCE].number,
                         run->input->image, &pyramid, &past->track, &pupil));
    if (gi_wanted(run, OVERLAY)) {
        gpuimg_array *picture = NULL;
        GI_TRY(gi_draw_pupil(run->work, run->input->image, &pyramid, &pupil, &picture));
        GI_TRY(gi_emit(run, OVERLAY, (gpuimg_value){.kind = GPUIMG_IMAGE, .image = picture}));
    }
    return emit_row(run, frame, &pupil, pyramid.region);
}

const gpuimg_operation gi_op_pupil = {
    .name = "pupil",
    .summary = "measure the pupil in each frame, and notice blinks",
    .input = GPUIMG_IMAGE,
    .options = options,
    .outputs = outputs,
    .methods =
        &(const struct gpuimg_methods){
            .state_size = sizeof(state),
            .history_size = sizeof(history),
            .prepare = prepare,
            .needs = gi_eye_needs,
            .run = run_pupil,
            .effect = GPUIMG_EFFECT_REPLACES,
        },
};
