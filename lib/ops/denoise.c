/* denoise: by anisotropic or Perona-Malik diffusion, by Tikhonov restoration, or by a network. */
#include "ops/solving.h"

#include "base/size.h"
#include "diffuse/diffusion.h"
#include "diffuse/volume.h"
#include "job/tiles.h"
#include "learned/inference.h"
#include "learned/network.h"
#include "ops/noise.h"
#include "ops/tikhonov.h"

#include <math.h>

enum {
    METHOD,
    NOISE,
    STRENGTH,
    TIME,
    STEPS,
    CONTRAST,
    PRESMOOTH,
    FIDELITY,
    MU,
    BLUR,
    NOISE_MODEL,
    COLOR,
    SOLVER,
};

enum {
    ANISOTROPIC,
    PERONA_MALIK,
    TIKHONOV,
    LEARNED,
};

enum {
    VOLUME_HALO = 16,   /* slices */
    PYRAMID_HALO = 128, /* of a tile, whose coarsest level then has a halo of 32 */
};

static const char *const methods[] = {[ANISOTROPIC] = "anisotropic",
                                      [PERONA_MALIK] = "perona-malik",
                                      [TIKHONOV] = "tikhonov",
                                      [LEARNED] = "learned",
                                      NULL};
static const char *const blurs[] = {
    [GI_NO_BLUR] = "none", [GI_APPROXIMATE_BLUR] = "approx", [GI_EXACT_BLUR] = "exact", NULL};

static const gpuimg_option options[] = {
    [METHOD] = {"method", 0, GPUIMG_OPTION_CHOICE, "NAME", "anisotropic", .choices = methods,
                .help = "a kind of diffusion, or a neural network"},
    [NOISE] = {"noise", 0, GPUIMG_OPTION_INTENSITY, "SIGMA", .min = 0, .max = INFINITY,
               .help = "the noise's standard deviation, if it is not to be estimated"},
    [STRENGTH] = {"strength", 0, GPUIMG_OPTION_NUMBER, "X", "1", .min = 0, .max = 100,
                  .help = "act as if the noise were this many times as strong"},
    [TIME] = {"time", 0, GPUIMG_OPTION_NUMBER, "T", .min = 0, .max = 1e6,
              .help = "how long to diffuse, in square pixels"},
    [STEPS] = {"steps", 0, GPUIMG_OPTION_INTEGER, "N", "6", .min = 1, .max = 1e6,
               .help = "the semi-implicit steps that this takes"},
    [CONTRAST] = {"contrast", 0, GPUIMG_OPTION_INTENSITY, "LAMBDA", .min = 0, .max = INFINITY,
                  .help = "the gradient at which diffusion begins to stop"},
    [PRESMOOTH] = {"presmooth", 0, GPUIMG_OPTION_NUMBER, "SIGMA", .min = 0, .max = 20,
                   .help = "the Gaussian blur, in pixels, through which edges are sought"},
    [FIDELITY] = {"fidelity", 0, GPUIMG_OPTION_NUMBER, "C", .min = 0, .max = INFINITY,
                  .help = "how hard the input pulls the result back, in a unit of time"},
    [MU] = {"mu", 0, GPUIMG_OPTION_NUMBER, "M", .min = 0, .max = 1e6,
            .help = "for tikhonov: the weight of smoothness, on the unit square"},
    [BLUR] = {"blur", 0, GPUIMG_OPTION_CHOICE, "NAME", "none", .choices = blurs,
              .help = "for tikhonov: how to undo a slight blur"},
    [NOISE_MODEL] = {"noise-model", 0, GPUIMG_OPTION_CHOICE, "NAME", "auto",
                     .choices = gi_noise_kind_names, .help = "the kind of noise to estimate"},
    [COLOR] = {"color", 0, GPUIMG_OPTION_CHOICE, "NAME", "auto", .choices = gi_colour_mode_names,
               .help = "whether three channels share their edges, as red, green and blue do"},
    [SOLVER] = GI_SOLVER_OPTIONS,
    {0},
};

static const gpuimg_output outputs[] = {
    {"image", GPUIMG_IMAGE, .shows_input = true, .help = "the denoised image"},
    {0},
};

typedef struct state {
    gpuimg_array *weights; /* of the network, if that is the method */
} state;

static gpuimg_status check(const gi_setting *settings, gpuimg_error *error)
{
    GI_TRY(gi_check_solver(settings + SOLVER, error));
    const bool is_tikhonov = settings[METHOD].choice == TIKHONOV;
    const bool is_learned = settings[METHOD].choice == LEARNED;
    for (int option = TIME; option <= BLUR; option++)
        if (settings[option].given && (is_learned || (option >= MU) != is_tikhonov))
            return GI_FAIL(error, GPUIMG_ERROR_USAGE, "`%s` goes with `method` %s",
                           options[option].name,
                           option >= MU ? "tikhonov" : "anisotropic or perona-malik");
    for (int option = SOLVER; is_learned && option <= SOLVER + GI_PRECISION; option++)
        if (settings[option].given)
            return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                           "`method` learned solves no system; leave out `%s`",
                           options[option].name);
    return GPUIMG_OK;
}

static bool takes_f64(const gi_setting *settings)
{
    return gi_solves_in_f64(settings + SOLVER);
}

static bool any_given(const gi_setting *settings, int first, int last)
{
    bool given = false;
    for (int option = first; option <= last; option++)
        given |= settings[option].given;
    return given;
}

static gpuimg_status prepare(gi_run *run)
{
    const gi_setting *settings = run->settings;
    const size_t method = (size_t)settings[METHOD].choice;
    if (run->depth > 1 && (method == TIKHONOV || method == LEARNED))
        return GI_FAIL(run->work->error, GPUIMG_ERROR_USAGE,
                       "denoise has no 3-D form of %s; use another `method`", methods[method]);
    if (run->depth > 1 && any_given(settings, SOLVER, SOLVER + GI_PRECISION))
        return GI_FAIL(run->work->error, GPUIMG_ERROR_USAGE,
                       "denoise has no 3-D form of the solver's options; leave them out");
    GI_TRY(gi_check_planes(run));
    state *s = run->state;
    return method == LEARNED ? gi_load_weights(run->work, &s->weights) : GPUIMG_OK;
}

/* The sides of the voxels, as multiples of the shortest. */
static gi_voxels voxels_of(const gi_run *run)
{
    const double *aspect = run->aspect;
    const double shortest = fmin(aspect[0], fmin(aspect[1], aspect[2]));
    return (gi_voxels){run->depth,
                       {aspect[0] / shortest, aspect[1] / shortest, aspect[2] / shortest}};
}

/* A deviation that is given with no other model than white stands in for the estimate. */
static bool estimates_noise(const gi_setting *settings)
{
    const gi_setting *model = &settings[NOISE_MODEL];
    return !settings[NOISE].given || (model->given && model->choice != GI_WHITE_NOISE);
}

/* Whether the diffusion has one grid, which the options describe, and no pyramid. */
static bool is_plain(const gi_setting *settings)
{
    return settings[METHOD].choice == PERONA_MALIK || !estimates_noise(settings) ||
           any_given(settings, TIME, FIDELITY);
}

static void needs(const gi_run *run, gpuimg_needs *result)
{
    const gi_setting *settings = run->settings;
    const unsigned colours = gi_colours(run->layout);
    result->memory += gi_find_noise_bytes(run->layout);
    if (settings[METHOD].choice == TIKHONOV) {
        gi_need_planes(run, gi_has_alpha(run->layout) ? 9 : 7, result);
        result->halo_x = run->layout->width;
        result->halo_y = run->layout->height;
        return;
    }
    const gpuimg_layout plane = gi_plane_layout(run);
    gi_need_planes(run, 0, result);
    if (settings[METHOD].choice == LEARNED) {
        result->memory += gi_inference_bytes(run->layout);
        result->halo_x = result->halo_y = GI_NETWORK_HALO + GI_NETWORK_GRAIN;
        return;
    }
    if (run->depth > 1) {
        result->memory += gi_volume_diffusion_bytes(&plane);
        result->halo_z = gi_max(VOLUME_HALO, (size_t)(2 * sqrt(2 * settings[TIME].number)));
        return;
    }
    result->memory += gi_diffusion_bytes(&plane, colours);
    const double time = settings[TIME].number * (colours > 1 ? GI_CHROMINANCE_SPEED : 1);
    result->halo_x = result->halo_y = gi_max(PYRAMID_HALO, gi_diffusion_halo(time));
}

static gpuimg_status find_noise(gi_run *run, gi_findings *findings)
{
    const gi_setting *settings = run->settings;
    const bool is_linear = settings[METHOD].choice == TIKHONOV;
    gi_noise_request request = {
        .kind = (gi_noise_kind)settings[NOISE_MODEL].choice,
        .colour = is_linear && !settings[COLOR].given ? GI_JOINT_COLOUR
                                                      : (gi_colour_mode)settings[COLOR].choice,
        .is_estimated = estimates_noise(settings),
        .deviation = settings[NOISE].given ? gi_intensity(&settings[NOISE], run->layout) : -1,
    };
    if (run->depth > 1)
        request.colour = GI_SEPARATE_COLOUR;
    GI_TRY(gi_find_noise(run, &request, findings));
    for (unsigned group = 0; group < findings->groups; group++)
        gi_noise_amplify(&findings->noises[group], settings[STRENGTH].number);
    return GPUIMG_OK;
}

static void apply_options(const gi_run *run, gi_schedule *schedule)
{
    const gi_setting *settings = run->settings;
    gi_stage *stage = &schedule->stages[0];
    stage->steps = stage->steps > 0 ? (size_t)settings[STEPS].number : 0;
    stage->time = settings[TIME].given ? settings[TIME].number : stage->time;
    stage->presmooth = settings[PRESMOOTH].given ? settings[PRESMOOTH].number : stage->presmooth;
    stage->fidelity = settings[FIDELITY].given ? settings[FIDELITY].number : stage->fidelity;
    if (settings[CONTRAST].given) {
        schedule->noise = gi_white_noise(schedule->noise.components,
                                         gi_intensity(&settings[CONTRAST], run->layout));
        stage->contrast = 1;
    }
}

/* One run of diffusion or of the network, through all its tiles. */
typedef struct task {
    gi_findings found;
    gi_schedule schedules[3];
    gi_solving solving;
} task;

/* A long schedule is cut short. */
static void log_steps(const gi_run *run, const gi_schedule *schedule)
{
    for (size_t level = GI_PYRAMID_LEVELS; level-- > 0;) {
        for (size_t index = 0; index < gi_min(schedule->stages[level].steps, 10); index++) {
            const gi_step s = gi_step_at(schedule, level, index);
            gi_log(run->work->device,
                   "level %zu: times %.4g %.4g %.4g, contrasts %.4g %.4g %.4g, pull %.4g, "
                   "presmoothing %.4g, rho %.4g, linear %.4g, fade %.4g",
                   level, s.times[0], s.times[1], s.times[2], s.contrasts[0], s.contrasts[1],
                   s.contrasts[2], s.pull, s.presmooth, s.rho, s.linear, s.linear_fade);
        }
    }
}

static void choose_schedule(const gi_run *run, task *t, unsigned group)
{
    const gi_noise *noise = &t->found.noises[group];
    const gi_scene *scene = &t->found.scenes[group];
    gi_schedule *schedule = &t->schedules[group];
    const bool is_isotropic = run->settings[METHOD].choice == PERONA_MALIK;
    *schedule = is_plain(run->settings) ? gi_plain_schedule(noise, scene, is_isotropic)
                                        : gi_adaptive_schedule(noise, scene);
    if (run->depth > 1)
        gi_adapt_to_volume(schedule, voxels_of(run).sides);
    apply_options(run, schedule);
    gi_stage *finest = &schedule->stages[0];
    const double contrast = finest->contrast * gi_noise_deviation(&schedule->noise);
    if (contrast == 0 || finest->time == 0 || scene->deviation == 0)
        finest->steps = 0;
    else
        log_steps(run, schedule);
}

static gpuimg_status make_result(const gi_run *run, const task *t, gpuimg_array **result)
{
    gpuimg_layout layout = t->solving.result;
    layout.width = run->layout->width;
    layout.height = run->layout->height;
    return gi_array(run->work, &layout, result);
}

static gpuimg_status diffuse_tile(gi_run *run, void *user, gpuimg_array **result)
{
    task *t = user;
    GI_TRY(make_result(run, t, result));
    gi_diffusion d = {
        .exchange = {.range = t->found.summary.range, .precision = t->solving.plane.type},
        .solver = t->solving.options,
        .has_holes = t->found.summary.has_holes,
        .is_whole = any_given(run->settings, SOLVER, SOLVER + GI_PRECISION),
        .left = run->left,
        .top = run->top,
    };
    gi_range *range = &d.exchange.range;
    if (d.is_whole && range->highest > range->lowest) { /* fixed point needs all of -1..1 */
        range->scale = range->highest / 2 - range->lowest / 2;
        range->centre = range->lowest + range->scale;
    }
    /* Each step smooths away what the last one left, so solving further gains nothing. */
    if (!d.is_whole && !is_plain(run->settings))
        d.solver = (gi_solver_options){GI_CHEBYSHEV, .reduction = 0.25};

    gi_tally *tally = &t->solving.tally;
    tally->fraction = 1.0 / t->found.groups;
    for (unsigned group = 0; group < t->found.groups; group++) {
        d.schedule = t->schedules[group];
        d.exchange.basis = d.schedule.noise.basis;
        d.exchange.channels = (gi_channels){run->input->image, group, d.schedule.noise.components};
        const gpuimg_status status =
            run->depth > 1 && d.schedule.stages[0].steps > 0
                ? gi_diffuse_volume(run->work, &d, voxels_of(run), tally, *result)
                : gi_diffuse(run->work, &d, tally, *result);
        GI_TRY(gi_note_solves(&t->solving, status));
    }
    return GPUIMG_OK;
}

static gpuimg_status infer_tile(gi_run *run, void *user, gpuimg_array **result)
{
    task *t = user;
    const state *s = run->state;
    GI_TRY(make_result(run, t, result));
    t->solving.tally.fraction = 1.0 / t->found.groups;
    for (unsigned group = 0; group < t->found.groups; group++) {
        const gi_noise *noise = &t->found.noises[group];
        const gi_exchange exchange = {{run->input->image, group, noise->components},
                                      t->found.summary.range,
                                      noise->basis,
                                      GPUIMG_F32};
        const gi_inference inference = {
            s->weights, exchange, *noise, t->found.scenes[group].brightness, run->left, run->top};
        GI_TRY(gi_infer(run->work, &inference, &t->solving.tally, *result));
    }
    return GPUIMG_OK;
}

static gpuimg_status denoise_in_tiles(gi_run *run)
{
    task t;
    gi_begin_planes(run, &t.solving);
    if (run->tiling) /* the tiles report the progress */
        t.solving.tally.progress = NULL;
    GI_TRY(find_noise(run, &t.found));
    if (run->settings[METHOD].choice == LEARNED)
        return gi_emit_local(run, infer_tile, &t);
    for (unsigned group = 0; group < t.found.groups; group++)
        choose_schedule(run, &t, group);
    return gi_emit_local(run, diffuse_tile, &t);
}

static gpuimg_status restore(gi_run *run)
{
    const gi_setting *settings = run->settings;
    gi_solving solving;
    gi_findings found = {0};
    GI_TRY(gi_begin_solving(run, true, &solving));
    if (!settings[MU].given || settings[NOISE].given)
        GI_TRY(find_noise(run, &found));

    double ratio = 0;
    for (unsigned group = 0; group < found.groups; group++) {
        const double deviation = gi_noise_deviation(&found.noises[group]);
        ratio = fmax(ratio, deviation > 0 ? gi_noise_ratio(deviation, &found.scenes[group]) : 0);
    }
    const double area = pow((double)gi_max(run->layout->width, run->layout->height), 2);
    const double smoothness = settings[MU].given ? settings[MU].number * area : 3 * pow(ratio, 1.8);
    GI_TRY(gi_record_number(run->figures, "mu", smoothness / area, run->work->error));

    gpuimg_array *result = NULL;
    GI_TRY(gi_restore(&solving, smoothness, (gi_blur_model)settings[BLUR].choice, &result));
    return gi_emit_image(run, result);
}

static gpuimg_status run_denoise(gi_run *run)
{
    return run->settings[METHOD].choice == TIKHONOV ? restore(run) : denoise_in_tiles(run);
}

const gpuimg_operation gi_op_denoise = {
    .name = "denoise",
    .summary = "remove noise, and keep edges",
    .input = GPUIMG_IMAGE,
    .other_inputs = 1 << GPUIMG_VOLUME,
    .options = options,
    .outputs = outputs,
    .methods =
        &(const struct gpuimg_methods){
            .variant = SOLVER,
            .state_size = sizeof(state),
            .history_size = sizeof(gi_noise_history),
            .check = check,
            .prepare = prepare,
            .needs = needs,
            .run = run_denoise,
            .takes_f64 = takes_f64,
            .tiles = true,
        },
};
