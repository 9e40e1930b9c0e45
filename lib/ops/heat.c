/* heat: the heat equation by finite elements (Rumpf and Strzodka, section 6). */
#include "ops/solving.h"

#include "base/image.h"
#include "base/size.h"
#include "render/colorbar.h"
#include "render/colormap.h"
#include "solve/channel.h"
#include "solve/evolve.h"
#include "solve/plate.h"
#include "solve/weights.h"

#include <math.h>
#include <string.h>

enum {
    TIME,
    STEPS,
    STEADY,
    BOUNDARY,
    SOURCE,
    SINK,
    SOURCE_SCALE,
    FIXED,
    CONDUCTIVITY,
    FRAMES,
    COLORMAP,
    COLORBAR,
    SOLVER,
};

static const gpuimg_option options[] = {
    [TIME] = {"time", 0, GPUIMG_OPTION_NUMBER, "T", "2", .min = 0, .max = 1e12,
              .help =
                  "how long heat flows, in square pixels; much like a Gaussian blur of sqrt(2 T)"},
    [STEPS] = {"steps", 0, GPUIMG_OPTION_INTEGER, "N", .min = 1, .max = 1e9,
               .help = "take N implicit Euler steps, instead of following the exact flow"},
    [STEADY] = {"steady", 0, GPUIMG_OPTION_FLAG, .help = "give the state that the flow ends in"},
    [BOUNDARY] = GI_BOUNDARY_OPTION,
    [SOURCE] = {"source", 0, GPUIMG_OPTION_IMAGE, "FILE",
                .help = "heaters: what each pixel gains in a unit of time"},
    [SINK] = {"sink", 0, GPUIMG_OPTION_IMAGE, "FILE",
              .help = "coolers: what each pixel loses in a unit of time"},
    [SOURCE_SCALE] = {"source-scale", 0, GPUIMG_OPTION_NUMBER, "X", "1", .min = -1e12, .max = 1e12,
                      .help = "multiply the heaters and coolers by this"},
    [FIXED] = {"fixed", 0, GPUIMG_OPTION_MASK, "MASK",
               .help = "where this is not black, pixels keep their value"},
    [CONDUCTIVITY] = {"conductivity", 0, GPUIMG_OPTION_IMAGE, "FILE",
                      .help = "how well each pixel conducts; white is 1"},
    [FRAMES] = {"frames", 0, GPUIMG_OPTION_INTEGER, "N", .min = 1, .max = 1e6,
                .help = "give N images, evenly spaced in time, the last at T"},
    [COLORMAP] = {"colormap", 0, GPUIMG_OPTION_CHOICE, "NAME", .choices = gi_colormap_names,
                  .help = "show a grey result in colours"},
    [COLORBAR] = GI_COLORBAR_OPTION,
    [SOLVER] = GI_SOLVER_OPTIONS,
    {0},
};

static const gpuimg_output outputs[] = {
    {"image", GPUIMG_IMAGE, .shows_input = true, .help = "the temperatures"},
    {0},
};

/* A tenth of the 0.2% that is promised: an error may be some times larger at its worst pixel. */
static const double flow_error = 2e-4;

/* Dividing by a small weight magnifies the error. */
static const double weighted_flow_error = 1e-7;

/* Euler steps to a frame, where the solves are too rough for the exact flow's series. */
static const size_t rough_steps = 10;

static gpuimg_status check(const gi_setting *settings, gpuimg_error *error)
{
    GI_TRY(gi_check_solver(settings + SOLVER, error));
    GI_TRY(gi_colorbar_check(settings[COLORBAR].given, settings[COLORMAP].given, error));
    if (settings[STEADY].given &&
        (settings[TIME].given || settings[STEPS].given || settings[FRAMES].given))
        return GI_FAIL(
            error, GPUIMG_ERROR_USAGE,
            "`steady` has no time, so it goes with none of `time`, `steps` and `frames`");
    if (settings[STEPS].given && settings[STEPS].number < settings[FRAMES].number)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "%.0f frames need at least as many `steps`",
                       settings[FRAMES].number);
    return GPUIMG_OK;
}

static bool gives_frames(const gi_setting *settings)
{
    return settings[FRAMES].number > 1;
}

static const gpuimg_image *picture(const gi_run *run, int option)
{
    return run->settings[option].given ? &run->settings[option].image : NULL;
}

static gpuimg_status check_pictures(const gi_run *run)
{
    const gpuimg_layout *input = run->layout;
    const int sides[] = {SOURCE, SINK, FIXED, CONDUCTIVITY};
    for (size_t i = 0; i < GI_COUNT(sides); i++) {
        const gpuimg_image *side = picture(run, sides[i]);
        if (side && (side->layout.width != input->width || side->layout.height != input->height))
            return GI_FAIL(
                run->work->error, GPUIMG_ERROR_INPUT,
                "its size is %zux%zu, and that of the `%s` image %zux%zu; they must match",
                input->width, input->height, options[sides[i]].name, side->layout.width,
                side->layout.height);
        if (side && sides[i] <= SINK && gi_colours(&side->layout) > gi_colours(input))
            return GI_FAIL(run->work->error, GPUIMG_ERROR_INPUT,
                           "it is grey, and the `%s` image in colour; make that grey with 'gpuimg "
                           "convert --grey'",
                           options[sides[i]].name);
    }
    return run->settings[COLORMAP].given ? gi_colormap_check(input, run->work->error) : GPUIMG_OK;
}

static gpuimg_status check_steady(const gi_run *run, const gi_plate *plate)
{
    if (gi_is_singular(&plate->flow) && !plate->is_balanced)
        return GI_FAIL(run->work->error, GPUIMG_ERROR_NO_RESULT,
                       "the steady state is singular: the heaters and coolers do not cancel, and "
                       "no heat can leave; "
                       "add `boundary` dirichlet or `fixed`");
    if (plate->flow.contrast > GI_FLOAT_CONTRAST && gi_solves_in_codes(run->settings + SOLVER))
        return GI_FAIL(run->work->error, GPUIMG_ERROR_NO_RESULT,
                       "the conductivities differ by a factor of %.3g, which fixed point cannot "
                       "resolve; drop `precision`",
                       plate->flow.contrast);
    for (unsigned c = 0; plate->regions.count && plate->sources[0] && c < gi_colours(run->layout);
         c++)
        GI_TRY(gi_regions_check_source(run->work, &plate->regions, plate->sources[c]));
    return GPUIMG_OK;
}

static gpuimg_status prepare(gi_run *run)
{
    GI_TRY(gi_check_planes(run));
    GI_TRY(check_pictures(run));
    gi_plate *plate = run->state;
    const gi_plate_plan plan = {
        .plane = gi_plane_layout(run),
        .may_use_doubles = !run->settings[SOLVER + GI_PRECISION].given &&
                           gpuimg_device_describe(run->work->device)->has_f64,
        .is_insulated = run->settings[BOUNDARY].choice == GI_NEUMANN,
        .is_steady = run->settings[STEADY].given,
        .source = picture(run, SOURCE),
        .sink = picture(run, SINK),
        .source_scale = run->settings[SOURCE_SCALE].number,
        .fixed = picture(run, FIXED),
        .conductivity = picture(run, CONDUCTIVITY),
    };
    GI_TRY(gi_plate_make(run->work, &plan, plate));
    return plan.is_steady ? check_steady(run, plate) : GPUIMG_OK;
}

static bool takes_f64(const gi_setting *settings)
{
    return gi_solves_in_f64(settings + SOLVER);
}

static void needs(const gi_run *run, gpuimg_needs *result)
{
    const bool varies = picture(run, FIXED) || picture(run, CONDUCTIVITY);
    const bool is_heated = picture(run, SOURCE) || picture(run, SINK);
    const unsigned colours = gi_colours(run->layout);
    const unsigned for_alpha = gi_has_alpha(run->layout) ? 3 + (is_heated ? colours : 0) : 0;
    gi_need_planes(run, colours + for_alpha + (varies ? 12 : 7) + (is_heated ? 2 : 0), result);
}

/* A plane that flows, and what heats it. */
typedef struct field {
    gpuimg_array *plane;
    const gpuimg_array *source;
} field;

/*
 * The fields of a colour channel. With alpha or NaN, the temperature is multiplied by its weight,
 * which flows as well, and what the sources add flows apart from both.
 */
typedef struct channel_fields {
    field *temperature;
    field *weight, *added; /* NULL where there is no need */
} channel_fields;

/* One run. */
typedef struct flow {
    gi_solving solving;
    const gi_plate *plate;
    unsigned channels;
    gpuimg_array *sources[3];
    gi_weighting weighting;
    size_t field_count;
    field fields[9];
    channel_fields of[3];
    gi_evolution evolution;
} flow;

static gpuimg_status add_field(flow *f, const gpuimg_array *source, field **added)
{
    *added = &f->fields[f->field_count++];
    (*added)->source = source;
    return gi_array(f->solving.run->work, &f->solving.plane, &(*added)->plane);
}

static bool is_weighted(const flow *f)
{
    return f->weighting.alpha || f->solving.has_nan;
}

static gpuimg_status load_channel(flow *f, unsigned channel)
{
    gi_work *work = f->solving.run->work;
    channel_fields *own = &f->of[channel];
    const gpuimg_array *source = f->sources[channel];
    GI_TRY(add_field(f, is_weighted(f) ? NULL : source, &own->temperature));
    GI_TRY(gi_load_channel(&f->solving, channel, &own->temperature->plane));
    if (!is_weighted(f))
        return GPUIMG_OK;
    own->weight = f->of[0].weight;
    if (channel == 0 || f->solving.has_nan)
        GI_TRY(add_field(f, NULL, &own->weight));
    GI_TRY(gi_premultiply(work, &f->weighting, own->temperature->plane, own->weight->plane));
    if (!source)
        return GPUIMG_OK;
    GI_TRY(add_field(f, source, &own->added));
    return gi_zero(work, own->added->plane);
}

static gpuimg_status load_fields(flow *f)
{
    for (unsigned channel = 0; channel < f->channels; channel++)
        GI_TRY(load_channel(f, channel));
    f->solving.tally.fraction = 1 / (double)f->field_count;
    return GPUIMG_OK;
}

/* Grey floats need no loading: the heat kernel takes the first step from the input itself. */
static gpuimg_status begin_flow(flow *f, size_t *steps_taken)
{
    const gi_run *run = f->solving.run;
    *steps_taken = f->evolution.kernel.weights && run->layout->type == GPUIMG_F32 &&
                   run->layout->channels == 1 && f->solving.unit == 1 && !is_weighted(f) &&
                   !f->sources[0];
    if (*steps_taken == 0)
        return load_fields(f);
    GI_TRY(add_field(f, NULL, &f->of[0].temperature));
    return gi_apply_heat_kernel(run->work, &f->evolution.kernel, run->input->image,
                                f->fields[0].plane);
}

/* Gives a channel's temperatures, in its own field or else in `*spare`. */
static gpuimg_status finish_channel(flow *f, unsigned channel, gpuimg_array **spare,
                                    gpuimg_array **result)
{
    gi_work *work = f->solving.run->work;
    const channel_fields *own = &f->of[channel];
    *result = own->temperature->plane;
    if (own->weight) {
        GI_TRY(gi_load_channel(&f->solving, channel, spare));
        GI_TRY(gi_normalise(work, &f->weighting, *result, own->weight->plane, *spare));
        *result = *spare;
    }
    if (own->added)
        GI_TRY(gi_axpby(work, 1, *result, 1, own->added->plane, 0, *result));
    if (!f->plate->flow.fixed_pixels)
        return GPUIMG_OK;

    /* Summing a series rounds the fixed pixels, and so do weights and fixed point. */
    gpuimg_array *original = NULL;
    GI_TRY(gi_load_channel(&f->solving, channel, &original));
    GI_TRY(gi_plate_restore(work, f->plate, original, *result));
    gi_discard(work, original);
    return GPUIMG_OK;
}

static gpuimg_status colour_in(flow *f, const gpuimg_array *temperatures, gpuimg_array **image)
{
    const gi_solving *s = &f->solving;
    gi_run *run = s->run;
    run->shows_range = run->low != run->high;
    const double white = gpuimg_full_scale(run->layout) / s->unit;
    const double low = run->shows_range ? run->low : 0;
    const double span = run->shows_range ? run->high - run->low : 1;
    gpuimg_array *values = NULL;
    GI_TRY(gi_array(run->work, &(gpuimg_layout){s->plane.width, s->plane.height, 1, GPUIMG_F32},
                    &values));
    GI_TRY(gi_pack(run->work, temperatures, 1, 0, values));
    GI_TRY(gi_axpby(run->work, 1, values, 0, NULL, -low * white, values));

    /* With a range, floats are preferred only so that nothing is clamped before it is applied. */
    gpuimg_type type = gi_is_float(run->layout->type) ? GPUIMG_U8 : run->layout->type;
    if (run->preferred && !run->shows_range)
        type = s->result.type == GPUIMG_F64 ? GPUIMG_F32 : s->result.type;
    GI_TRY(gi_colormap(run->work, run->settings[COLORMAP].choice, values, 0, span * white, type,
                       image));
    gi_discard(run->work, values);
    const double scale = gpuimg_full_scale(run->layout);
    const gi_colorbar bar = {run->settings[COLORMAP].choice, low * scale, (low + span) * scale,
                             GI_PAPER_WHITE};
    return run->settings[COLORBAR].given ? gi_colorbar_append(run->work, &bar, image) : GPUIMG_OK;
}

static gpuimg_status emit(flow *f, bool is_last)
{
    gi_run *run = f->solving.run;
    gpuimg_array *image = NULL;
    gpuimg_array *spare = NULL;
    for (unsigned channel = 0; channel < f->channels; channel++) {
        gpuimg_array *result = NULL;
        GI_TRY(finish_channel(f, channel, &spare, &result));
        if (run->settings[COLORMAP].given)
            GI_TRY(colour_in(f, result, &image));
        else if (is_last && !spare)
            GI_TRY(gi_move_channel(&f->solving, result, channel, &image));
        else
            GI_TRY(gi_store_channel(&f->solving, result, channel, &image));
    }
    gi_discard(run->work, spare);
    GI_TRY(gi_note_solves(&f->solving, GPUIMG_OK));
    GI_TRY(gi_emit_image(run, image));
    gi_discard(run->work, image);
    return GPUIMG_OK;
}

static gpuimg_status solve_steady(flow *f)
{
    gi_solving *s = &f->solving;
    gi_solver *solver = &f->evolution.solver;
    GI_TRY(load_fields(f));
    GI_TRY(gi_solver_init(s->run->work, &f->plate->steady, &s->options, &s->tally, solver));
    gpuimg_array *settled = NULL;
    const gi_regions *regions = &f->plate->regions;
    for (field *each = f->fields; each < f->fields + f->field_count; each++) {
        GI_TRY(gi_solve(solver, each->source, each->plane, &settled));
        if (regions->count)
            GI_TRY(gi_regions_restore_means(s->run->work, regions, each->plane, &settled));
        gi_swap(&settled, &each->plane);
        /* A plane that the host has viewed is not to be written. */
        if (regions->count) {
            gi_discard(s->run->work, settled);
            settled = NULL;
        }
    }
    gi_solver_free(solver);
    return emit(f, true);
}

static gpuimg_status evolve(flow *f)
{
    gi_solving *s = &f->solving;
    const gi_setting *settings = s->run->settings;
    const double time = settings[TIME].number;
    const size_t frames = gi_max((size_t)settings[FRAMES].number, 1);
    const bool is_exact = !settings[STEPS].given && !s->options.codes && !s->options.is_counted;
    size_t steps = is_exact ? frames : frames * rough_steps;
    if (settings[STEPS].given || time == 0)
        steps = time == 0 ? 0 : (size_t)settings[STEPS].number;

    const double error = is_weighted(f) ? weighted_flow_error : flow_error;
    if (steps > 0)
        GI_TRY(gi_evolution_init(s->run->work, &f->plate->flow, time / (double)steps, steps,
                                 is_exact ? error : 0, &s->options, &s->tally, &f->evolution));
    size_t step = 0;
    GI_TRY(begin_flow(f, &step));
    s->tally.fraction /= (double)gi_max(steps * gi_evolution_solves(&f->evolution), 1);

    for (size_t frame = 1; frame <= frames; frame++) {
        for (; step < (frame * steps + frames / 2) / frames; step++)
            for (field *each = f->fields; each < f->fields + f->field_count; each++)
                GI_TRY(gi_evolve(&f->evolution, each->source, &each->plane));
        if (frame == frames)
            gi_solver_free(&f->evolution.solver);
        GI_TRY(emit(f, frame == frames));
        gi_progress(s->run, (double)frame / (double)frames);
    }
    return GPUIMG_OK;
}

/* Changes the unit of temperature where the squares of the result would leave the range of floats.
 */
static gpuimg_status scale_sources(flow *f)
{
    gi_solving *s = &f->solving;
    const gi_setting *settings = s->run->settings;
    const double span = settings[STEADY].given ? 1 / f->plate->flow.scale : settings[TIME].number;
    const double own = gi_is_float(s->run->layout->type) ? fmax(-s->lowest, s->highest) : 1;
    const double largest = fmax(own, span * f->plate->strongest);
    memcpy(f->sources, f->plate->sources, sizeof f->sources);
    if (!f->sources[0] || s->options.codes || largest < 1e-37 || (largest > 1e-6 && largest < 1e6))
        return GPUIMG_OK;
    const double factor = exp2(logb(fmin(largest, 1e30)));
    s->unit *= factor;
    for (unsigned channel = 0; channel < f->channels; channel++) {
        GI_TRY(gi_array(s->run->work, &s->plane, &f->sources[channel]));
        GI_TRY(gi_axpby(s->run->work, 1 / factor, f->plate->sources[channel], 0, NULL, 0,
                        f->sources[channel]));
    }
    return GPUIMG_OK;
}

static gpuimg_status run_heat(gi_run *run)
{
    flow f = {.plate = run->state, .channels = gi_colours(run->layout)};
    GI_TRY(gi_begin_solving_with_nan(run, !f.plate->sources[0], &f.solving));
    f.solving.plane = f.plate->flow.layout;
    gpuimg_array *alpha = NULL;
    GI_TRY(gi_load_alpha_unless_opaque(&f.solving, &alpha));
    f.weighting = (gi_weighting){alpha, 1, run->settings[BOUNDARY].choice == GI_DIRICHLET};
    GI_TRY(scale_sources(&f));
    const gpuimg_status status = run->settings[STEADY].given ? solve_steady(&f) : evolve(&f);
    gi_solver_free(&f.evolution.solver);
    return gi_note_solves(&f.solving, status);
}

const gpuimg_operation gi_op_heat = {
    .name = "heat",
    .summary = "solve the heat equation: blur, inpaint, or simulate a plate",
    .input = GPUIMG_IMAGE,
    .options = options,
    .outputs = outputs,
    .methods =
        &(const struct gpuimg_methods){
            .variant = SOLVER,
            .state_size = sizeof(gi_plate),
            .check = check,
            .prepare = prepare,
            .needs = needs,
            .run = run_heat,
            .takes_f64 = takes_f64,
            .gives_frames = gives_frames,
        },
};
