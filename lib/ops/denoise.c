/* denoise: by anisotropic diffusion, by Perona and Malik's, or by Tikhonov restoration. */
#include "ops/solving.h"

#include "base/image.h"
#include "diffuse/diffusion.h"
#include "diffuse/noise.h"
#include "parallel/reduce.h"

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
    SOLVER,
};

enum {
    ANISOTROPIC,
    PERONA_MALIK,
    TIKHONOV,
};

enum {
    NO_BLUR,
    APPROXIMATE_BLUR,
    EXACT_BLUR,
};

static const char *const methods[] = {
    [ANISOTROPIC] = "anisotropic", [PERONA_MALIK] = "perona-malik", [TIKHONOV] = "tikhonov", NULL};
static const char *const blurs[] = {
    [NO_BLUR] = "none", [APPROXIMATE_BLUR] = "approx", [EXACT_BLUR] = "exact", NULL};

static const gpuimg_option options[] = {
    [METHOD] = {"method", 0, GPUIMG_OPTION_CHOICE, "NAME", "anisotropic", .choices = methods,
                .help = "the model"},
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
    [SOLVER] = GI_SOLVER_OPTIONS,
    {0},
};

static const gpuimg_output outputs[] = {
    {"image", GPUIMG_IMAGE, .shows_input = true, .help = "the denoised image"},
    {0},
};

static gpuimg_status check(const gi_setting *settings, gpuimg_error *error)
{
    GI_TRY(gi_check_solver(settings + SOLVER, error));
    const bool is_tikhonov = settings[METHOD].choice == TIKHONOV;
    for (int option = TIME; option <= BLUR; option++)
        if (settings[option].given && (option >= MU) != is_tikhonov)
            return GI_FAIL(error, GPUIMG_ERROR_USAGE, "--%s goes with --method %s",
                           options[option].name,
                           is_tikhonov ? "anisotropic or perona-malik" : "tikhonov");
    return GPUIMG_OK;
}

static gpuimg_status prepare(gi_run *run)
{
    return gi_check_planes(run);
}

static bool takes_f64(const gi_setting *settings)
{
    return gi_solves_in_f64(settings + SOLVER);
}

static void needs(const gi_run *run, gpuimg_needs *result)
{
    const unsigned colours = gi_colours(run->layout);
    gi_need_planes(run, run->settings[METHOD].choice == TIKHONOV ? colours + 6 : 3 * colours + 9,
                   result);
}

/* One run. Intensities are in the planes' units. */
typedef struct task {
    gi_solving solving;
    gi_picture picture;
    double noise; /* times the strength */
    double ratio; /* of that to the picture's spread */
} task;

static gpuimg_status load(task *t)
{
    const gi_solving *s = &t->solving;
    t->picture.channels = gi_colours(s->run->layout);
    for (unsigned channel = 0; channel < t->picture.channels; channel++)
        GI_TRY(gi_load_channel(s, channel, &t->picture.planes[channel]));
    return GPUIMG_OK;
}

static gpuimg_status find_range(task *t)
{
    const gi_solving *s = &t->solving;
    gi_totals totals = {.minimum = s->lowest, .maximum = s->highest};
    if (!gi_is_float(s->run->layout->type))
        GI_TRY(gi_total(s->run->work,
                        &(gi_terms){.image = s->run->input->image, .skip_alpha = true},
                        GI_WANT(GI_MIN_TERM) | GI_WANT(GI_MAX_TERM), &totals));
    t->picture.lowest = totals.minimum / s->unit;
    t->picture.highest = totals.maximum / s->unit;
    return GPUIMG_OK;
}

/* The estimate needs no more than floats. */
static gpuimg_status estimate(const task *t, double *noise)
{
    gi_work *work = t->solving.run->work;
    if (t->solving.plane.type == GPUIMG_F32)
        return gi_estimate_noise(work, &t->picture, noise);
    task coarse = {.solving = t->solving,
                   .picture = {.lowest = t->picture.lowest, .highest = t->picture.highest}};
    coarse.solving.plane.type = GPUIMG_F32;
    GI_TRY(load(&coarse));
    GI_TRY(gi_estimate_noise(work, &coarse.picture, noise));
    for (unsigned channel = 0; channel < coarse.picture.channels; channel++)
        gi_discard(work, coarse.picture.planes[channel]);
    return GPUIMG_OK;
}

/* A file's first image sets the noise for the rest, so that a sequence does not flicker. */
static gpuimg_status find_noise(task *t)
{
    gi_run *run = t->solving.run;
    const double white = gpuimg_full_scale(run->layout);
    const gpuimg_field *known = gpuimg_record_find(run->learned, "noise");
    double noise = known ? known->number * white : gi_intensity(&run->settings[NOISE], run->layout);
    GI_TRY(find_range(t));
    if (!known && !run->settings[NOISE].given) {
        GI_TRY(estimate(t, &noise));
        noise *= t->solving.unit;
        GI_TRY(gi_record_number(run->learned, "noise", noise / white, run->work->error));
    }
    GI_TRY(gi_record_number(run->figures, "noise", noise, run->work->error));

    double spread = 0;
    GI_TRY(gi_picture_spread(run->work, &t->picture, &spread));
    t->noise = run->settings[STRENGTH].number * noise / t->solving.unit;
    t->ratio = fmin(fmax(t->noise / spread, 0.01), 1);
    return GPUIMG_OK;
}

static gpuimg_status diffuse(task *t)
{
    gi_solving *s = &t->solving;
    const gi_setting *settings = s->run->settings;
    gi_diffusion d = gi_diffusion_for(settings[METHOD].choice == PERONA_MALIK, t->picture.channels,
                                      t->noise, t->ratio);
    d.steps = (size_t)settings[STEPS].number;
    d.time = settings[TIME].given ? settings[TIME].number : d.time;
    d.presmooth = settings[PRESMOOTH].given ? settings[PRESMOOTH].number : d.presmooth;
    d.fidelity = settings[FIDELITY].given ? settings[FIDELITY].number : d.fidelity;
    if (settings[CONTRAST].given)
        d.contrast = gi_intensity(&settings[CONTRAST], s->run->layout) / s->unit;
    gi_log(s->run->work->device, "time %.3g, contrast %.3g, presmoothing %.3g", d.time,
           d.contrast * s->unit, d.presmooth);
    if (d.contrast == 0 || d.time == 0 || t->picture.lowest == t->picture.highest)
        return GPUIMG_OK;
    return gi_diffuse(s->run->work, &d, &s->options, &s->tally, &t->picture);
}

/* Solves (B - alpha Laplacian) u = K f in pixels, where B is I, K or K^2, and K is left out with I.
 */
static gpuimg_status restore(task *t, gi_solver *solver)
{
    gi_solving *s = &t->solving;
    gi_work *work = s->run->work;
    const gi_setting *settings = s->run->settings;
    const double side = fmax((double)s->plane.width, (double)s->plane.height);
    const double by_noise = t->noise > 0 ? 3 * pow(t->ratio, 1.8) : 0;
    const double alpha = settings[MU].given ? settings[MU].number * side * side : by_noise;
    GI_TRY(gi_record_number(s->run->figures, "mu", alpha / (side * side), work->error));

    const int model = settings[BLUR].choice;
    const gi_stencil blur = model == NO_BLUR ? gi_identity_stencil() : gi_blur_stencil();
    const gi_stencil fit = model == EXACT_BLUR ? gi_stencil_compose(&blur, &blur) : blur;
    const gi_stencil roughness = gi_five_point_stencil();
    const gi_stencil stencil = gi_stencil_axpby(1, &fit, alpha, &roughness);
    gi_system system;
    gi_system blurring;
    GI_TRY(gi_stencil_system(work, &stencil, &s->plane, true, &system));
    system.mass = 1; /* however large alpha is, and the weights' sum however rounded */
    GI_TRY(gi_solver_init(work, &system, &s->options, &s->tally, solver));
    if (model != NO_BLUR)
        GI_TRY(gi_stencil_system(work, &blur, &s->plane, true, &blurring));

    gpuimg_array *other = NULL;
    GI_TRY(gi_array(work, &s->plane, &other));
    for (gpuimg_array **plane = t->picture.planes; plane < t->picture.planes + t->picture.channels;
         plane++) {
        if (model == NO_BLUR)
            gi_swap(plane, &other);
        else
            GI_TRY(gi_apply(work, &blurring, *plane, other));
        GI_TRY(gi_solve(solver, other, other, plane));
    }
    return GPUIMG_OK;
}

static gpuimg_status run_denoise(gi_run *run)
{
    task t = {0};
    GI_TRY(gi_begin_solving(run, true, &t.solving));
    GI_TRY(load(&t));
    if (!run->settings[MU].given || run->settings[NOISE].given)
        GI_TRY(find_noise(&t));

    gi_solver solver = {0};
    const gpuimg_status status =
        run->settings[METHOD].choice == TIKHONOV ? restore(&t, &solver) : diffuse(&t);
    gi_solver_free(&solver);
    GI_TRY(gi_note_solves(&t.solving, status));
    gpuimg_array *result = NULL;
    for (unsigned channel = 0; channel < t.picture.channels; channel++)
        GI_TRY(gi_store_channel(&t.solving, t.picture.planes[channel], channel, &result));
    return gi_emit_image(run, result);
}

const gpuimg_operation gi_op_denoise = {
    .name = "denoise",
    .summary = "remove noise, and keep edges",
    .input = GPUIMG_IMAGE,
    .options = options,
    .outputs = outputs,
    .methods =
        &(const struct gpuimg_methods){
            .variant = SOLVER,
            .check = check,
            .prepare = prepare,
            .needs = needs,
            .run = run_denoise,
            .takes_f64 = takes_f64,
        },
};
