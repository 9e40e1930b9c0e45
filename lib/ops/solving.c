#include "ops/solving.h"

#include "base/image.h"
#include "parallel/reduce.h"
#include "solve/channel.h"

#include <math.h>

enum {
    F32,
    F64,
    Q8,
    Q16,
    LONGEST_SIDE = 1 << 27, /* keeps the kernels' coordinates within an int */
};

const char *const gi_precision_names[] = {
    [F32] = "f32", [F64] = "f64", [Q8] = "q8", [Q16] = "q16", NULL};
const char *const gi_boundary_names[] = {
    [GI_NEUMANN] = "neumann", [GI_DIRICHLET] = "dirichlet", NULL};

gpuimg_status gi_check_solver(const gi_setting *settings, gpuimg_error *error)
{
    if (settings[GI_ITERATIONS].given &&
        (settings[GI_TOL].given || settings[GI_MAX_ITERATIONS].given))
        return GI_FAIL(
            error, GPUIMG_ERROR_USAGE,
            "`iterations` makes no test, so it goes with neither `tol` nor `max-iterations`");
    const int method = settings[GI_SOLVER].choice;
    if (gi_solves_in_codes(settings) && method != GI_AUTO && method != GI_JACOBI &&
        method != GI_GAUSS_SEIDEL)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "%s cannot work in fixed point; use `solver` jacobi or gauss-seidel with "
                       "`precision` %s",
                       gi_method_names[method], gi_precision_names[settings[GI_PRECISION].choice]);
    return GPUIMG_OK;
}

bool gi_solves_in_f64(const gi_setting *settings)
{
    return settings[GI_PRECISION].choice == F64;
}

bool gi_solves_in_codes(const gi_setting *settings)
{
    return settings[GI_PRECISION].choice >= Q8;
}

gpuimg_layout gi_plane_layout(const gi_run *run)
{
    return (gpuimg_layout){run->layout->width, run->layout->height, 1,
                           gi_solves_in_f64(run->settings + run->variant) ? GPUIMG_F64
                                                                          : GPUIMG_F32};
}

gpuimg_status gi_check_planes(const gi_run *run)
{
    const gpuimg_device_info *device = gpuimg_device_describe(run->work->device);
    if (gi_solves_in_f64(run->settings + run->variant) && !device->has_f64)
        return GI_FAIL(run->work->error, GPUIMG_ERROR_DEVICE,
                       "%s has no double precision; use `precision` f32, or another `device`",
                       device->name);
    if (run->layout->width > LONGEST_SIDE || run->layout->height > LONGEST_SIDE)
        return GI_FAIL(run->work->error, GPUIMG_ERROR_INPUT,
                       "the solvers take at most %d pixels a side", LONGEST_SIDE);
    return GPUIMG_OK;
}

void gi_need_planes(const gi_run *run, double planes, gpuimg_needs *needs)
{
    const gpuimg_layout plane = gi_plane_layout(run);
    needs->memory += (uint64_t)((planes + run->layout->channels) * (double)gi_layout_bytes(&plane));
}

static gi_solver_options options_of(const gi_setting *settings)
{
    const gpuimg_type codes[] = {[F32] = 0, [F64] = 0, [Q8] = GPUIMG_U8, [Q16] = GPUIMG_U16};
    const bool is_counted = settings[GI_ITERATIONS].given;
    return (gi_solver_options){
        .method = (gi_method)settings[GI_SOLVER].choice,
        .tolerance = settings[GI_TOL].number,
        .max_iterations = (size_t)settings[is_counted ? GI_ITERATIONS : GI_MAX_ITERATIONS].number,
        .is_counted = is_counted,
        .codes = codes[settings[GI_PRECISION].choice],
    };
}

/* Finds the range on the host, which is slow, but can name the first sample that is not finite. */
static gpuimg_status find_range_on_host(gi_solving *s)
{
    gpuimg_image view;
    GI_TRY(gpuimg_array_view(s->run->input->image, &view, s->run->work->error));
    s->lowest = INFINITY;
    s->highest = -INFINITY;
    for (size_t y = 0; y < view.layout.height; y++) {
        for (size_t x = 0; x < view.layout.width; x++) {
            for (unsigned channel = 0; channel < gi_colours(&view.layout); channel++) {
                const double value = gi_sample(&view, x, y, channel);
                s->has_nan |= isnan(value);
                if (isinf(value) || (isnan(value) && !s->takes_nan))
                    return GI_FAIL(
                        s->run->work->error, GPUIMG_ERROR_INPUT,
                        "the pixel at x = %zu, y = %zu is %s, which a solver would spread over the "
                        "whole image; replace it with a number",
                        x, y, isnan(value) ? "NaN" : "infinite");
                s->lowest = value < s->lowest ? value : s->lowest;
                s->highest = value > s->highest ? value : s->highest;
            }
        }
    }
    return GPUIMG_OK;
}

static gpuimg_status find_range(gi_solving *s)
{
    const gpuimg_layout *layout = s->run->layout;
    if (layout->type == GPUIMG_F64)
        return find_range_on_host(s);
    gi_totals totals;
    GI_TRY(gi_total(s->run->work, &(gi_terms){.image = s->run->input->image, .skip_alpha = true},
                    GI_WANT(GI_MIN_TERM) | GI_WANT(GI_MAX_TERM) | GI_WANT(GI_TERM_COUNT), &totals));
    s->lowest = totals.minimum;
    s->highest = totals.maximum;
    s->has_nan = totals.count < (double)(layout->width * layout->height * gi_colours(layout));
    const bool is_finite =
        (s->takes_nan || !s->has_nan) && isfinite(totals.maximum - totals.minimum);
    return is_finite ? GPUIMG_OK : find_range_on_host(s);
}

static void pass_on_progress(const void *run, double fraction)
{
    gi_progress(run, fraction);
}

void gi_begin_planes(gi_run *run, gi_solving *solving)
{
    const gpuimg_layout *input = run->layout;
    *solving = (gi_solving){
        .run = run,
        .options = options_of(run->settings + run->variant),
        .tally = {.progress = pass_on_progress, .user = run, .fraction = 1.0 / gi_colours(input)},
        .plane = gi_plane_layout(run),
        .result = *input,
        .unit = gpuimg_full_scale(input),
    };
    if (run->preferred >= GPUIMG_U8 && run->preferred <= solving->plane.type)
        solving->result =
            (gpuimg_layout){input->width, input->height, input->channels, run->preferred};
}

static gpuimg_status choose_unit(gi_solving *solving, bool may_rescale)
{
    const gpuimg_layout *input = solving->run->layout;
    if (!gi_is_float(input->type))
        return GPUIMG_OK;

    GI_TRY(find_range(solving));
    const double largest = fmax(-solving->lowest, solving->highest);
    if (may_rescale && largest > 1e-37 &&
        (largest < 1e-3 || largest > (solving->options.codes ? 1 : 1e3)))
        solving->unit = exp2(fmin(ceil(log2(largest)), input->type == GPUIMG_F64 ? 1023 : 127));
    return GPUIMG_OK;
}

gpuimg_status gi_begin_solving(gi_run *run, bool may_rescale, gi_solving *solving)
{
    gi_begin_planes(run, solving);
    return choose_unit(solving, may_rescale);
}

gpuimg_status gi_begin_solving_with_nan(gi_run *run, bool may_rescale, gi_solving *solving)
{
    gi_begin_planes(run, solving);
    solving->takes_nan = true;
    return choose_unit(solving, may_rescale);
}

gpuimg_status gi_load_alpha(const gi_solving *solving, gpuimg_array **alpha)
{
    const gi_run *run = solving->run;
    if (!gi_has_alpha(run->layout))
        return GPUIMG_OK;
    GI_TRY(gi_array(run->work, &solving->plane, alpha));
    return gi_unpack(run->work, run->input->image, gi_colours(run->layout),
                     gpuimg_full_scale(run->layout), *alpha);
}

gpuimg_status gi_load_alpha_unless_opaque(const gi_solving *solving, gpuimg_array **alpha)
{
    gi_work *work = solving->run->work;
    GI_TRY(gi_load_alpha(solving, alpha));
    if (!*alpha)
        return GPUIMG_OK;
    gpuimg_array *transparency = NULL;
    gi_sums sums;
    GI_TRY(gi_array(work, &solving->plane, &transparency));
    GI_TRY(gi_axpby(work, -1, *alpha, 0, NULL, 1, transparency));
    GI_TRY(gi_sums_of(work, transparency, transparency, &sums));
    gi_discard(work, transparency);
    if (sums.aa == 0) {
        gi_discard(work, *alpha);
        *alpha = NULL;
    }
    return GPUIMG_OK;
}

gpuimg_status gi_load_channel(const gi_solving *solving, unsigned channel, gpuimg_array **plane)
{
    gi_work *work = solving->run->work;
    GI_TRY(gi_ensure_plane(work, &solving->plane, plane));
    return gi_unpack(work, solving->run->input->image, channel, solving->unit, *plane);
}

gpuimg_status gi_store_channel(const gi_solving *solving, const gpuimg_array *plane,
                               unsigned channel, gpuimg_array **image)
{
    gi_work *work = solving->run->work;
    const double unit = solving->unit / gpuimg_full_scale(solving->run->layout) *
                        gpuimg_full_scale(&solving->result);
    if (!*image) {
        GI_TRY(gi_array(work, &solving->result, image));
        if (gi_has_alpha(&solving->result)) {
            gpuimg_array *alpha = NULL;
            GI_TRY(gi_load_channel(solving, gi_colours(&solving->result), &alpha));
            GI_TRY(gi_pack(work, alpha, unit, gi_colours(&solving->result), *image));
            gi_discard(work, alpha);
        }
    }
    return gi_pack(work, plane, unit, channel, *image);
}

gpuimg_status gi_move_channel(const gi_solving *solving, gpuimg_array *plane, unsigned channel,
                              gpuimg_array **image)
{
    if (solving->result.channels > 1 || solving->result.type != solving->plane.type ||
        solving->unit != gpuimg_full_scale(solving->run->layout))
        return gi_store_channel(solving, plane, channel, image);
    *image = plane;
    return GPUIMG_OK;
}

gpuimg_status gi_note_solves(const gi_solving *solving, gpuimg_status status)
{
    gi_run *run = solving->run;
    if (status != GPUIMG_OK && status != GPUIMG_ERROR_NO_RESULT)
        return status;
    GI_TRY(gi_record_number(run->figures, "iterations", (double)solving->tally.iterations,
                            run->work->error));
    GI_TRY(gi_record_number(run->figures, "residual", solving->tally.residual, run->work->error));
    return status;
}
