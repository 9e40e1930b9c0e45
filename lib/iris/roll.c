#include "iris/roll.h"

#include <math.h>

enum {
    RAYS = GI_PROFILE_RAYS,
    PLACES = 16,
};

/* The places run from 1.3 to 6 radii, as far apart as the rays. */
#define NEAREST 1.3
#define STEP (2 * M_PI / RAYS)

/* Samples are blurred until lashes fade, and leave the lids' margins, their folds and the brow. */
gpuimg_status gi_plan_roll(gi_work *work, const gi_profile_plan *profiles, gi_polar_grid *grid)
{
    float distances[PLACES];
    for (int i = 0; i < PLACES; i++)
        distances[i] = (float)(NEAREST * exp(i * STEP));
    *grid = (gi_polar_grid){RAYS, PLACES, 0.2F, profiles->grid.directions};
    return gi_list(work, GPUIMG_F32, PLACES, distances, &grid->distances);
}

/* Each gradient counts by its length, with its angle doubled so that opposite ones agree. */
static gi_roll roll_of(const float *greys)
{
    double x = 0;
    double y = 0;
    double total = 1e-9;
    for (size_t k = 0; k < RAYS; k++) {
        const float *own = greys + k * PLACES;
        const float *before = greys + (k + RAYS - 1) % RAYS * PLACES;
        const float *after = greys + (k + 1) % RAYS * PLACES;
        const double cosine = cos(2 * STEP * (double)k);
        const double sine = sin(2 * STEP * (double)k);
        for (int i = 1; i < PLACES - 1; i++) {
            const double along = own[i + 1] - own[i - 1];
            const double across = after[i] - before[i];
            const double length = sqrt(along * along + across * across);
            if (!(length > 0))
                continue;
            const double u = (along * along - across * across) / length;
            const double v = 2 * along * across / length;
            x += cosine * u - sine * v;
            y += sine * u + cosine * v;
            total += length;
        }
    }
    return (gi_roll){(float)(atan2(-y, -x) / 2), (float)(hypot(x, y) / total)};
}

gpuimg_status gi_measure_roll(gi_work *work, const gi_pyramid *pyramid, const gi_polar_grid *grid,
                              gi_oval pupil, gi_roll *roll)
{
    gpuimg_array *strip = NULL;
    gpuimg_image view;
    GI_TRY(gi_sample_strips(work, pyramid, grid, &(gi_oval){pupil.x, pupil.y, pupil.r}, 1, &strip));
    GI_TRY(gpuimg_array_view(strip, &view, work->error));
    *roll = roll_of(view.data);
    gi_discard(work, strip);
    return GPUIMG_OK;
}
