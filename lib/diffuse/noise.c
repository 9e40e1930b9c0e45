#include "diffuse/noise.h"

#include "base/size.h"
#include "parallel/parallel.h"

#include <float.h>
#include <math.h>

extern const gi_source gi_cl_diffuse_noise;

enum {
    BINS = 384, /* as in the kernel */
};

/* The kernels' planes. Energies are relative to the square of the picture's range. */
typedef struct evidence {
    gi_work *work;
    gi_program *program;
    gi_grid grid;
    size_t groups;
    gpuimg_array *residual, *detail, *unclipped, *kept, *bins;
} evidence;

static gpuimg_status gather(evidence *e, const gi_picture *picture)
{
    gi_work *work = e->work;
    const gpuimg_layout *layout = gpuimg_array_layout(picture->planes[0]);
    GI_TRY(gi_program_get(work, &gi_cl_diffuse_noise, &e->program,
                          "#define IS_DOUBLE 0\n#define STORED REAL\n#define CODES 0"));
    e->grid = gi_grid_of(layout);
    e->groups = gi_vector_groups(work, e->program, layout, GPUIMG_F32);
    gpuimg_array **planes[] = {&e->residual, &e->detail, &e->unclipped, &e->kept, &e->bins};
    for (size_t i = 0; i < GI_COUNT(planes); i++)
        GI_TRY(gi_array(work, layout, planes[i]));

    const double range = picture->highest - picture->lowest;
    const double rounding = 4 * FLT_EPSILON * fmax(-picture->lowest, picture->highest);
    GI_TRY(GI_LAUNCH(work, e->program, "measure", e->groups, GI_ARRAY(picture->planes[0]),
                     GI_ARRAY(picture->planes[1]), GI_ARRAY(picture->planes[2]),
                     GI_ARRAY(e->residual), GI_ARRAY(e->detail), GI_ARRAY(e->unclipped),
                     GI_STRUCT(e->grid),
                     GI_REALS(GPUIMG_F32, picture->lowest + rounding, picture->highest - rounding,
                              1 / (range * range * picture->channels))));
    return GI_LAUNCH(work, e->program, "grade", e->groups, GI_ARRAY(e->detail),
                     GI_ARRAY(e->unclipped), GI_ARRAY(e->kept), GI_ARRAY(e->bins),
                     GI_STRUCT(e->grid), GI_INT(picture->channels));
}

/* The noise's variance, from the pixels whose texture lies in the bins up to `last`. */
static gpuimg_status variance_up_to(const evidence *e, size_t last, double *variance)
{
    gpuimg_array *chosen = e->detail;
    gi_sums residual;
    gi_sums kept;
    GI_TRY(GI_LAUNCH(e->work, e->program, "choose", e->groups, GI_ARRAY(e->bins), GI_ARRAY(chosen),
                     GI_STRUCT(e->grid), GI_INT(last)));
    GI_TRY(gi_sums_of(e->work, chosen, e->residual, &residual));
    GI_TRY(gi_sums_of(e->work, chosen, e->kept, &kept));
    *variance = residual.ab / kept.ab;
    return GPUIMG_OK;
}

/* First from the smoothest twentieth, then from all whose texture that much noise explains. */
static gpuimg_status weigh(const evidence *e, double *variance)
{
    gpuimg_array *histogram = NULL;
    uint64_t counts[BINS];
    GI_TRY(gi_histogram(e->work, e->bins,
                        GPUIMG_HISTOGRAM_PARAMS(.bins = BINS, .low = -0.5, .high = BINS - 0.5),
                        &histogram));
    GI_TRY(gi_read(e->work, histogram, 0, BINS, counts));
    size_t usable = 0;
    for (size_t bin = 0; bin < BINS; bin++)
        usable += counts[bin];
    if (32 * usable < (size_t)(e->grid.width - 2) * (size_t)(e->grid.height - 2))
        return GPUIMG_OK;

    const size_t wanted = gi_min(usable, gi_max(usable / 20, 500));
    size_t first = 0;
    for (size_t seen = counts[0]; seen < wanted; seen += counts[first])
        first++;
    GI_TRY(variance_up_to(e, first, variance));
    const double explained = floor(8 * log2(1.2 * *variance + 1e-30)) + (BINS - 32);
    return explained > (double)first ? variance_up_to(e, (size_t)explained, variance) : GPUIMG_OK;
}

gpuimg_status gi_estimate_noise(gi_work *work, const gi_picture *picture, double *noise)
{
    const gpuimg_layout *layout = gpuimg_array_layout(picture->planes[0]);
    *noise = 0;
    if (picture->lowest == picture->highest || layout->width < 3 || layout->height < 3)
        return GPUIMG_OK;
    gi_work own = {.device = work->device, .error = work->error};
    evidence e = {.work = &own};
    double variance = 0;
    gpuimg_status status = gather(&e, picture);
    if (status == GPUIMG_OK)
        status = weigh(&e, &variance);
    *noise = sqrt(variance) * (picture->highest - picture->lowest);
    return gi_work_end(&own, status);
}
