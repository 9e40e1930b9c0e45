/* The constants were fitted to the mean PSNR over the kinds of noise in tests/bench/exposures.py.
 */
#include "diffuse/schedule.h"

#include "base/size.h"

#include <math.h>

double gi_noise_ratio(double deviation, const gi_scene *scene)
{
    return gi_clamp(deviation / scene->deviation, 0.01, 1);
}

static gi_stage stage_for(double ratio, unsigned components, bool is_isotropic)
{
    return (gi_stage){
        .steps = 6,
        .time = (is_isotropic ? 25 : 90) * pow(fmin(ratio, 0.6), 0.6),
        .speeds = {1, GI_CHROMINANCE_SPEED, GI_CHROMINANCE_SPEED},
        .ratio = ratio,
        .contrast = (components > 1 ? 1.1 : 1) *
                    (is_isotropic ? 0.08 * pow(ratio, -0.2) : 0.076 * pow(ratio, -0.12)),
        .presmooth = 0.7 * pow(ratio, 0.2),
        .rho_scale = 1,
        .fidelity = -1,
    };
}

gi_schedule gi_plain_schedule(const gi_noise *noise, const gi_scene *scene, bool is_isotropic)
{
    const double ratio = gi_noise_ratio(gi_noise_deviation(noise), scene);
    return (gi_schedule){
        .noise = *noise,
        .is_plain = true,
        .is_isotropic = is_isotropic,
        .stages = {stage_for(ratio, noise->components, is_isotropic)},
    };
}

/* A component's noise on a level of the pyramid, at a scale this many octaves above its pixels. */
static double deviation_at(const gi_noise *noise, unsigned component, size_t level, double octaves)
{
    const double *spectrum = noise->spectrum[component];
    const double position = gi_clamp((double)level + octaves, 0, GI_NOISE_LEVELS - 1);
    const int below = (int)fmin(position, GI_NOISE_LEVELS - 2);
    const double weight = position - below;
    return sqrt(pow(spectrum[below], 1 - weight) * pow(spectrum[below + 1], weight)) /
           exp2((double)level);
}

/* From 0 for white noise to 1: how much of a level's noise the next finer level does not show. */
static double coarseness(const gi_noise *noise, unsigned component, size_t level)
{
    const double *spectrum = noise->spectrum[component];
    const double onset = 0.18;
    return gi_clamp((1 - sqrt(spectrum[level - 1] / spectrum[level]) - onset) / (1 - onset), 0, 1);
}

/* A scene with no fine detail, as behind a lens that blurs, loses nothing to some plain blurring.
 */
static void allow_for_softness(const gi_noise *noise, const gi_scene *scene, gi_stage *stage)
{
    const double *n = noise->spectrum[0];
    /* Clipping and flat areas leave less noise in the scene than the model has. */
    const double present = fmin(scene->spectrum[0][0] / n[0], 1);
    double detail[3] = {0};
    for (unsigned c = 0; c < noise->components; c++) {
        const double margin = c == 0 ? present : 2; /* the noise of chrominance is less certain */
        for (int level = 1; level < 3; level++)
            detail[level] +=
                fmax(scene->spectrum[c][level] - margin * noise->spectrum[c][level], 0);
    }
    const double odds = pow((detail[2] + 0.2 * n[2]) / (detail[1] + 0.025 * n[1]) / 14, 4);
    const double softness = 1 - 1 / (1 + odds);
    stage->linear_time = softness * 0.85 * pow(detail[2] / n[2] + 0.3, -0.23);
    stage->presmooth *= 1 + 0.12 * softness;
}

static gi_stage adaptive_stage(const gi_noise *noise, const gi_scene *scene, size_t level)
{
    const double ratio = gi_noise_ratio(deviation_at(noise, 0, level, 2.7), scene);
    gi_stage stage = stage_for(ratio, noise->components, false);
    double fastest = 0;
    for (unsigned c = 0; c < noise->components; c++) {
        const double excess =
            deviation_at(noise, c, level, 1.5) / deviation_at(noise, 0, level, 1.5);
        stage.speeds[c] = c == 0 ? 1 : 4 * pow(gi_clamp(excess, 0.7, 3), 0.45);
        if (level > 0)
            stage.speeds[c] *= (c == 0 ? 1.4 : 1.9) * coarseness(noise, c, level);
        fastest = fmax(fastest, stage.speeds[c]);
    }
    if (level == 0) {
        allow_for_softness(noise, scene, &stage);
    } else {
        stage.steps = fastest > 0 ? 2 : 0;
        stage.contrast *= 1.45;
        stage.rho_scale = 0.5;
    }
    return stage;
}

gi_schedule gi_adaptive_schedule(const gi_noise *noise, const gi_scene *scene)
{
    gi_schedule schedule = {*noise};
    for (size_t level = 0; level < GI_PYRAMID_LEVELS && gi_noise_deviation(noise) > 0; level++)
        schedule.stages[level] = adaptive_stage(noise, scene, level);
    return schedule;
}

/* A volume averages more samples in the same time, and the more so the closer its slices lie. */
void gi_adapt_to_volume(gi_schedule *schedule, const double sides[3])
{
    const double closeness = 1 / (sides[0] * sides[1] * sides[2]);
    gi_stage *finest = &schedule->stages[0];
    finest->time *= pow(0.38, closeness);
    finest->linear_time *= pow(0.25, closeness);
    finest->rho_scale = 0.25;
    for (size_t level = 1; level < GI_PYRAMID_LEVELS; level++)
        schedule->stages[level].steps = 0;
}

/* As the noise wanes, ever fainter edges can be told from it, given an ever wider view. */
gi_step gi_step_at(const gi_schedule *schedule, size_t level, size_t index)
{
    const gi_stage *stage = &schedule->stages[level];
    const gi_noise *noise = &schedule->noise;
    const bool is_coarse = level > 0;
    const double steps = (double)stage->steps;
    const double start = (double)index / steps;
    const double middle = start + 0.5 / steps;
    const double time = stage->time / steps;
    const double growth = 3.75;
    gi_step step = {
        /* Fidelity is explicit, and must not pull beyond the input. */
        .pull = stage->fidelity < 0 ? 0.5 * stage->ratio / steps : fmin(time * stage->fidelity, 1),
        .presmooth = stage->presmooth,
        .rho = schedule->is_isotropic ? 0 : fmin(4, 0.35 * pow(60, middle)) * stage->rho_scale,
        .linear = fmin(stage->linear_time / time * exp(growth * start) * expm1(growth / steps) /
                           expm1(growth),
                       1),
        .is_isotropic = schedule->is_isotropic,
    };
    const double decay = pow(8 / stage->ratio, (is_coarse ? 0.29 : 1) * (0.5 - start));
    const double octaves = is_coarse ? 0.68 + 0.8 * start : 1.12 + 1.3 * start;
    const double luminance = deviation_at(noise, 0, level, octaves);
    for (unsigned c = 0; c < noise->components; c++) {
        const double deviation =
            schedule->is_plain ? gi_noise_deviation(noise)
                               : fmax(deviation_at(noise, c, level, octaves), luminance / 1.4);
        step.times[c] = time * stage->speeds[c];
        step.contrasts[c] = stage->contrast * decay * deviation;
    }
    if (step.linear > 0)
        step.linear_fade = pow(stage->contrast * decay / 1.2, 2);
    return step;
}

size_t gi_diffusion_halo(double time)
{
    return (size_t)fmax(1.6 * sqrt(2 * time), 24);
}
