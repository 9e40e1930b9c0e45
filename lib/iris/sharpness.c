#include "iris/sharpness.h"

#include <math.h>

enum {
    RAYS = GI_PROFILE_RAYS,
    PLACES = 192,
    REACH = 64, /* the places on each side of an edge that its profile has */
    END = 12,   /* those at each end of it that give its two greys */
    SPAN = 2 * REACH,
};

#define STEP 0.005F /* between places, in radii */

gpuimg_status gi_plan_sharpness(gi_work *work, const gi_profile_plan *profiles, gi_polar_grid *grid)
{
    float distances[PLACES];
    for (int i = 0; i < PLACES; i++)
        distances[i] = 1 + STEP * ((float)i - PLACES / 2.0F);
    *grid = (gi_polar_grid){RAYS, PLACES, 0, profiles->grid.directions};
    return gi_list(work, GPUIMG_F32, PLACES, distances, &grid->distances);
}

static float mean_of(const float *greys, int count)
{
    float sum = 0;
    for (int i = 0; i < count; i++)
        sum += greys[i];
    return sum / (float)count;
}

/*
 * A pupil is no exact ellipse, so each ray is moved until its edge lies in the middle. Counting the
 * dark places finds that edge without favouring a chance step of the noise. Gives NULL for a ray
 * that a lid, a glint or the border spoils.
 */
static const float *centred(const float *ray, const gi_rim *pupil)
{
    const int slack = PLACES / 2 - REACH;
    const float inner = mean_of(ray + slack, END);
    const float rise = mean_of(ray + PLACES - slack - END, END) - inner;
    if (!(fabsf(inner - pupil->inner) < 0.5F * pupil->contrast && rise > 0.5F * pupil->contrast &&
          rise < 2 * pupil->contrast))
        return NULL;
    int dark = 0;
    for (int i = slack; i < PLACES - slack; i++)
        dark += ray[i] < inner + rise / 2;
    const int first = slack + dark - REACH;
    return first >= 0 && first + SPAN <= PLACES ? ray + first : NULL;
}

/* The places that lie between the two levels, in a profile that rises. */
static float width_of(const float *profile)
{
    const float inner = mean_of(profile, END);
    const float rise = mean_of(profile + SPAN - END, END) - inner;
    const float low = inner + 0.2F * rise;
    const float high = inner + 0.8F * rise;
    int first = REACH - 1;
    int last = REACH;
    while (first > 0 && profile[first] > low)
        first--;
    while (last < SPAN - 1 && profile[last] < high)
        last++;
    const float before = (low - profile[first]) / (profile[first + 1] - profile[first]);
    const float after = (profile[last] - high) / (profile[last] - profile[last - 1]);
    return (float)(last - first) - fminf(fmaxf(before, 0), 1) - fminf(fmaxf(after, 0), 1);
}

gpuimg_status gi_measure_sharpness(gi_work *work, const gi_pyramid *pyramid,
                                   const gi_polar_grid *grid, const gi_rim *pupil,
                                   double *sharpness)
{
    const gi_oval oval = gi_oval_of(pupil->ellipse);
    gpuimg_array *strip = NULL;
    gpuimg_image view;
    GI_TRY(gi_sample_strips(work, pyramid, grid, &oval, 1, &strip));
    GI_TRY(gpuimg_array_view(strip, &view, work->error));

    float profile[SPAN] = {0};
    int count = 0;
    for (size_t k = 0; k < RAYS; k++) {
        const float *ray = centred((const float *)view.data + k * PLACES, pupil);
        if (!ray || isnan(mean_of(ray, SPAN)))
            continue;
        for (int i = 0; i < SPAN; i++)
            profile[i] += ray[i];
        count++;
    }
    *sharpness = count > 0 ? 1 / fmax(width_of(profile) * STEP * oval.r, 1) : 0;
    return GPUIMG_OK;
}
