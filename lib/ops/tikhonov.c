#include "ops/tikhonov.h"

#include "base/image.h"
#include "solve/weights.h"

typedef struct filter {
    gi_solver solver;
    gi_system blurring;
    bool blurs;
    gpuimg_array *spare;
} filter;

static gpuimg_status set_up(gi_solving *s, double smoothness, gi_blur_model model, filter *f)
{
    gi_work *work = s->run->work;
    f->blurs = model != GI_NO_BLUR;
    const gi_stencil blur = f->blurs ? gi_blur_stencil() : gi_identity_stencil();
    const gi_stencil fit = model == GI_EXACT_BLUR ? gi_stencil_compose(&blur, &blur) : blur;
    const gi_stencil roughness = gi_five_point_stencil();
    const gi_stencil stencil = gi_stencil_axpby(1, &fit, smoothness, &roughness);
    gi_system system;
    GI_TRY(gi_stencil_system(work, &stencil, &s->plane, true, &system));
    system.mass = 1; /* however large the smoothness is, and the weights' sum however rounded */
    GI_TRY(gi_solver_init(work, &system, &s->options, &s->tally, &f->solver));
    if (f->blurs)
        GI_TRY(gi_stencil_system(work, &blur, &s->plane, true, &f->blurring));
    return gi_array(work, &s->plane, &f->spare);
}

static gpuimg_status apply(filter *f, gpuimg_array **plane)
{
    if (f->blurs)
        GI_TRY(gi_apply(f->solver.work, &f->blurring, *plane, f->spare));
    else
        gi_swap(plane, &f->spare);
    return gi_solve(&f->solver, f->spare, f->spare, plane);
}

static gpuimg_status restore_channels(gi_solving *s, filter *f, gpuimg_array **result)
{
    gi_work *work = s->run->work;
    gpuimg_array *alpha = NULL;
    gpuimg_array *weights = NULL;
    GI_TRY(gi_load_alpha_unless_opaque(s, &alpha));
    const gi_weighting weighting = {alpha, .gain = 1};
    if (alpha) {
        s->tally.fraction = 1.0 / s->run->layout->channels;
        GI_TRY(gi_load_alpha(s, &weights));
        GI_TRY(apply(f, &weights));
    }

    gpuimg_array *plane = NULL;
    for (unsigned channel = 0; channel < gi_colours(s->run->layout); channel++) {
        GI_TRY(gi_load_channel(s, channel, &plane));
        if (alpha)
            GI_TRY(gi_premultiply(work, &weighting, plane, NULL));
        GI_TRY(apply(f, &plane));
        if (alpha) {
            GI_TRY(gi_load_channel(s, channel, &f->spare));
            GI_TRY(gi_normalise(work, &weighting, plane, weights, f->spare));
        }
        GI_TRY(gi_move_channel(s, alpha ? f->spare : plane, channel, result));
    }
    return GPUIMG_OK;
}

gpuimg_status gi_restore(gi_solving *solving, double smoothness, gi_blur_model model,
                         gpuimg_array **result)
{
    filter f = {0};
    gpuimg_status status = set_up(solving, smoothness, model, &f);
    if (status == GPUIMG_OK)
        status = restore_channels(solving, &f, result);
    gi_solver_free(&f.solver);
    return gi_note_solves(solving, status);
}
