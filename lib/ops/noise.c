#include "ops/noise.h"

#include "job/tiles.h"
#include "noise/colour.h"
#include "noise/estimate.h"

#include <math.h>

const char *const gi_noise_kind_names[] = {[GI_ANY_NOISE] = "auto",
                                           [GI_WHITE_NOISE] = "white",
                                           [GI_PHOTON_NOISE] = "photon",
                                           [GI_COARSE_NOISE] = "coarse",
                                           NULL};
const char *const gi_colour_mode_names[] = {
    [GI_ANY_COLOUR] = "auto", [GI_JOINT_COLOUR] = "joint", [GI_SEPARATE_COLOUR] = "separate", NULL};

static gpuimg_type precision_for(const gpuimg_layout *layout)
{
    return layout->type == GPUIMG_F64 ? GPUIMG_F64 : GPUIMG_F32;
}

size_t gi_find_noise_bytes(const gpuimg_layout *layout)
{
    return gi_survey_bytes(layout, precision_for(layout));
}

static gpuimg_status summarise_tile(gi_run *run, gi_part kept, void *user)
{
    gi_survey *survey = user;
    const gi_area area = {(int32_t)kept.left, (int32_t)kept.top, (int32_t)(kept.left + kept.width),
                          (int32_t)(kept.top + kept.height)};
    return gi_summarise(run->work, survey->program, precision_for(run->layout), run->input->image,
                        area, &survey->summary);
}

static gpuimg_status survey_tile(gi_run *run, gi_part kept, void *user)
{
    GI_TRY(gi_survey_add(run->work, user, run->input->image, run->left, run->top));
    return summarise_tile(run, kept, user);
}

/* The centre is 0 unless the samples lie far from it, so that dark floats keep their precision. */
static gi_summary summary_for_range(gi_range range)
{
    if (!(range.lowest <= range.highest))
        return gi_summary_for(0, 1);
    const double extent = range.highest - range.lowest;
    const bool is_far = fmax(range.lowest, -range.highest) > extent;
    const double centre = is_far ? range.lowest + extent / 2 : 0;
    const double scale = fmax(range.highest - centre, centre - range.lowest);
    return gi_summary_for(centre, scale > 1e-37 ? scale : 1);
}

static gpuimg_status survey_input(gi_run *run, gi_survey *survey)
{
    GI_TRY(gi_survey_begin(run->work, run->layout, precision_for(run->layout), survey));
    survey->summary = gi_summary_for(0, 1);
    GI_TRY(gi_visit_tiles(run, summarise_tile, survey));
    const gi_range range = survey->summary.range;
    if (range.lowest == -INFINITY || range.highest == INFINITY)
        return GI_FAIL(run->work->error, GPUIMG_ERROR_INPUT,
                       "a sample is infinite, and denoising would spread it over the image; "
                       "replace it with a number, or with NaN");
    survey->summary = summary_for_range(range);
    GI_TRY(gi_visit_tiles(run, survey_tile, survey));
    return gi_survey_finish(run->work, survey);
}

/* The threshold leans towards the last frame's decision, so that a stream does not flicker. */
static gi_colour_mode choose_colour(const gi_run *run, const gi_survey *survey,
                                    gi_colour_mode asked)
{
    static const double thresholds[] = {
        [GI_ANY_COLOUR] = 0.5, [GI_JOINT_COLOUR] = 0.4, [GI_SEPARATE_COLOUR] = 0.6};
    if (asked != GI_ANY_COLOUR)
        return asked;
    if (run->info->is_multiband)
        return GI_SEPARATE_COLOUR;
    const double *deviations = survey->summary.deviations;
    if (survey->levels < 3 || deviations[0] + deviations[1] + deviations[2] == 0)
        return GI_JOINT_COLOUR;

    gi_noise_history *history = run->history;
    const double agreement = gi_channel_agreement(survey);
    gi_log(run->work->device, "the channels' agreement is %.3f", agreement);
    history->colour =
        agreement > thresholds[history->colour] ? GI_JOINT_COLOUR : GI_SEPARATE_COLOUR;
    return history->colour;
}

static gpuimg_status describe_group(const gi_run *run, const gi_noise_request *request,
                                    const gi_survey *survey, unsigned first, unsigned count,
                                    gi_noise *noise, gi_scene *scene)
{
    *noise = gi_white_noise(count, 0);
    if (request->is_estimated)
        GI_TRY(gi_estimate_noise(run->work, survey, first, count, request->kind, noise));
    *scene = gi_describe_scene(survey, first, count, &noise->basis);

    gi_noise_history *history = run->history;
    const gi_origin origin = {run->info->series, run->info->channel, first,
                              gpuimg_full_scale(run->layout)};
    gi_track_noise(&history->noise, origin, scene, noise);
    if (request->deviation < 0)
        return GPUIMG_OK;
    if (gi_noise_deviation(noise) > 0)
        gi_noise_amplify(noise, request->deviation / gi_noise_deviation(noise));
    else
        *noise = gi_white_noise(count, request->deviation);
    return GPUIMG_OK;
}

/* Records a number for one group, and a list for several. */
static gpuimg_status record_each(gi_run *run, const char *name, const double *values,
                                 unsigned groups)
{
    if (groups == 1)
        return gi_record_number(run->figures, name, values[0], run->work->error);
    double *list = NULL;
    GI_TRY(gi_record_list(run->figures, name, groups, 1, &list, run->work->error));
    for (unsigned group = 0; group < groups; group++)
        list[group] = values[group];
    return GPUIMG_OK;
}

static gpuimg_status record_curves(gi_run *run, const gi_findings *found)
{
    double *list = NULL;
    GI_TRY(gi_record_list(run->figures, "noise_curve", GI_KNOTS, 2 * (size_t)found->groups, &list,
                          run->work->error));
    for (int k = 0; k < GI_KNOTS; k++) {
        for (const gi_noise *noise = found->noises; noise < found->noises + found->groups;
             noise++) {
            *list++ = noise->curve.knots[k];
            *list++ = gi_noise_deviation(noise) * sqrt(noise->curve.values[k]);
        }
    }
    return GPUIMG_OK;
}

static gpuimg_status record_spectra(gi_run *run, const gi_findings *found)
{
    double *list = NULL;
    GI_TRY(gi_record_list(run->figures, "noise_spectrum", gi_colours(run->layout), GI_NOISE_LEVELS,
                          &list, run->work->error));
    for (const gi_noise *noise = found->noises; noise < found->noises + found->groups; noise++)
        for (unsigned c = 0; c < noise->components; c++)
            for (int level = 0; level < GI_NOISE_LEVELS; level++)
                *list++ = sqrt(noise->spectrum[c][level]);
    return GPUIMG_OK;
}

static gpuimg_status record_luminance(gi_run *run, const gi_findings *found)
{
    if (found->noises[0].components == 1)
        return GPUIMG_OK;
    return record_each(run, "noise_luminance", found->noises[0].basis.rows[0], 3);
}

static gpuimg_status record(gi_run *run, const gi_findings *found)
{
    gi_noise_kind kind = GI_WHITE_NOISE;
    double deviations[3] = {0};
    double gains[3] = {0};
    double offsets[3] = {0};
    double overall = 0;
    for (unsigned group = 0; group < found->groups; group++) {
        const gi_noise *noise = &found->noises[group];
        kind = noise->kind > kind ? noise->kind : kind;
        deviations[group] = gi_noise_deviation(noise);
        gains[group] = noise->gain;
        offsets[group] = noise->gain > 0 ? noise->offset : deviations[group] * deviations[group];
        overall = hypot(overall, deviations[group] / sqrt(found->groups));
    }
    gpuimg_error *error = run->work->error;
    GI_TRY(gi_record_number(run->figures, "noise", overall, error));
    GI_TRY(gi_record_text(run->figures, "noise_model", gi_noise_kind_names[kind], error));
    if (gi_colours(run->layout) == 3) {
        const gi_colour_mode mode = found->groups > 1 ? GI_SEPARATE_COLOUR : GI_JOINT_COLOUR;
        GI_TRY(gi_record_text(run->figures, "color", gi_colour_mode_names[mode], error));
    }
    if (found->groups > 1)
        GI_TRY(record_each(run, "noise_channels", deviations, found->groups));
    if (kind == GI_PHOTON_NOISE && gains[0] + gains[1] + gains[2] > 0) {
        GI_TRY(record_each(run, "noise_gain", gains, found->groups));
        GI_TRY(record_each(run, "noise_offset", offsets, found->groups));
    }
    if (kind != GI_WHITE_NOISE)
        GI_TRY(record_curves(run, found));
    GI_TRY(record_spectra(run, found));
    return record_luminance(run, found);
}

gpuimg_status gi_find_noise(gi_run *run, const gi_noise_request *request, gi_findings *findings)
{
    gi_survey survey;
    GI_TRY(survey_input(run, &survey));
    const bool is_separate =
        survey.channels > 1 && choose_colour(run, &survey, request->colour) == GI_SEPARATE_COLOUR;
    *findings = (gi_findings){survey.summary, is_separate ? survey.channels : 1};
    for (unsigned group = 0; group < findings->groups; group++)
        GI_TRY(describe_group(run, request, &survey, group, survey.channels / findings->groups,
                              &findings->noises[group], &findings->scenes[group]));
    return record(run, findings);
}
