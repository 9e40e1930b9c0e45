#include "diffuse/diffusion.h"

#include "diffuse/tensor.h"

#include <math.h>

/* Chrominance has less detail than luminance, and diffuses this many times as fast. */
static const double chroma_speed = 8;

gi_diffusion gi_diffusion_for(bool is_isotropic, unsigned channels, double noise, double ratio)
{
    return (gi_diffusion){
        .is_isotropic = is_isotropic,
        .ratio = ratio,
        .time = (is_isotropic ? 25 : 90) * pow(fmin(ratio, 0.6), 0.6),
        .contrast = noise * (channels > 1 ? 1.1 : 1) *
                    (is_isotropic ? 0.08 * pow(ratio, -0.2) : 0.076 * pow(ratio, -0.12)),
        .presmooth = 0.7 * pow(ratio, 0.2),
        .fidelity = -1,
    };
}

/* As the noise wanes, ever fainter edges can be told from it, given an ever wider view. */
static gi_steering steering_at(const gi_diffusion *d, size_t step)
{
    const double start = (double)step / (double)d->steps;
    const double middle = ((double)step + 0.5) / (double)d->steps;
    return (gi_steering){
        .contrast = d->contrast * pow(8 / d->ratio, 0.5 - start),
        .presmooth = d->presmooth,
        .rho = d->is_isotropic ? 0 : fmin(4, 0.35 * pow(60, middle)),
        .is_isotropic = d->is_isotropic,
    };
}

/* One run. */
typedef struct flow {
    gi_work *work;
    const gi_diffusion *diffusion;
    const gi_solver_options *options;
    gi_tally *tally;
    gi_picture *picture;
    gpuimg_array *originals[3];
    gpuimg_array *right_side;
    gi_tensors room;
    gi_solver solvers[2]; /* for luminance and for chrominance, which differ in stiffness */
} flow;

static gpuimg_status take_step(flow *f, size_t step)
{
    const gi_diffusion *d = f->diffusion;
    const double tau = d->time / (double)d->steps;
    /* Fidelity is explicit, and must not pull beyond the original. */
    const double pull =
        d->fidelity < 0 ? 0.5 * d->ratio / (double)d->steps : fmin(tau * d->fidelity, 1);
    gi_steering steering = steering_at(d, step);
    steering.contrast *= gi_picture_gain(f->picture);
    gi_system system;
    GI_TRY(gi_steer(f->work, f->picture, &steering, &f->room, f->right_side, &system));
    system.mass = 1;

    for (unsigned channel = 0; channel < f->picture->channels; channel++) {
        gi_solver *solver = &f->solvers[channel > 0];
        gpuimg_array **plane = &f->picture->planes[channel];
        system.scale = channel > 0 ? chroma_speed * tau : tau;
        if (channel < 2)
            GI_TRY(step == 0 ? gi_solver_init(f->work, &system, f->options, f->tally, solver)
                             : gi_solver_update(solver, &system));
        GI_TRY(gi_axpby(f->work, 1 - pull, *plane, pull, f->originals[channel], 0, f->right_side));
        GI_TRY(gi_solve(solver, f->right_side, f->right_side, plane));
    }
    return GPUIMG_OK;
}

static gpuimg_status take_steps(flow *f)
{
    GI_TRY(gi_picture_normalise(f->work, f->picture));
    GI_TRY(gi_array(f->work, gpuimg_array_layout(f->picture->planes[0]), &f->right_side));
    for (unsigned channel = 0; channel < f->picture->channels; channel++) {
        GI_TRY(gi_array(f->work, gpuimg_array_layout(f->right_side), &f->originals[channel]));
        GI_TRY(
            gi_axpby(f->work, 1, f->picture->planes[channel], 0, NULL, 0, f->originals[channel]));
    }
    for (size_t step = 0; step < f->diffusion->steps; step++)
        GI_TRY(take_step(f, step));
    return gi_picture_restore(f->work, f->picture);
}

gpuimg_status gi_diffuse(gi_work *work, const gi_diffusion *diffusion,
                         const gi_solver_options *options, gi_tally *tally, gi_picture *picture)
{
    flow f = {work, diffusion, options, tally, picture};
    tally->fraction /= (double)diffusion->steps;
    const gpuimg_status status = take_steps(&f);
    gi_solver_free(&f.solvers[0]);
    gi_solver_free(&f.solvers[1]);
    return status;
}
