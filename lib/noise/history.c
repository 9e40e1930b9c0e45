#include "noise/history.h"

#include "base/size.h"

#include <math.h>

enum {
    AVERAGED_FRAMES = 8,
};

static bool same_origin(gi_origin a, gi_origin b)
{
    return a.series == b.series && a.channel == b.channel && a.sample == b.sample &&
           a.full_scale == b.full_scale;
}

/* Below 1 if the two may be one scene with one noise. Estimates of coarse noise scatter more. */
static double distance(const struct gi_memory *known, const gi_scene *scene, const gi_noise *noise)
{
    if (known->noise.components != noise->components)
        return INFINITY;
    const bool is_coarse = known->noise.kind == GI_COARSE_NOISE || noise->kind == GI_COARSE_NOISE;
    const double fine = fabs(log(noise->spectrum[0][0] / known->noise.spectrum[0][0])) / 2;
    const double coarse = fabs(log(gi_noise_deviation(noise) / gi_noise_deviation(&known->noise)));
    const double shift = fabs(scene->brightness - known->scene.brightness) /
                         (scene->deviation + known->scene.deviation);
    return fmax(fmax(fine / (is_coarse ? 0.3 : 0.12), coarse / (is_coarse ? 0.8 : 0.12)),
                4 * shift);
}

static void blend(double *average, const double *latest, size_t count, double weight)
{
    for (size_t i = 0; i < count; i++)
        average[i] += weight * (latest[i] - average[i]);
}

static void update(gi_noise *average, const gi_noise *latest, double weight)
{
    for (int c = 0; c < 3; c++)
        blend(average->spectrum[c], latest->spectrum[c], GI_NOISE_LEVELS, weight);
    blend(average->basis.rows[0], latest->basis.rows[0], 3, weight);
    blend(average->curve.knots, latest->curve.knots, GI_KNOTS, weight);
    blend(average->curve.values, latest->curve.values, GI_KNOTS, weight);
    const bool has_two_lines = average->gain > 0 && latest->gain > 0;
    blend(&average->gain, &latest->gain, 1, has_two_lines ? weight : 1);
    blend(&average->offset, &latest->offset, 1, has_two_lines ? weight : 1);
    average->kind = latest->kind;
}

void gi_track_noise(gi_history *history, gi_origin origin, const gi_scene *scene, gi_noise *noise)
{
    if (gi_noise_deviation(noise) == 0)
        return;
    struct gi_memory *oldest = history->entries;
    struct gi_memory *nearest = NULL;
    double least = 1;
    for (size_t i = 0; i < GI_COUNT(history->entries); i++) {
        struct gi_memory *entry = &history->entries[i];
        oldest = entry->last_used < oldest->last_used ? entry : oldest;
        if (entry->frames > 0 && same_origin(entry->origin, origin) &&
            distance(entry, scene, noise) < least) {
            least = distance(entry, scene, noise);
            nearest = entry;
        }
    }
    if (!nearest) {
        nearest = oldest;
        *nearest = (struct gi_memory){origin, *noise};
    }
    nearest->frames = gi_min(nearest->frames + 1, AVERAGED_FRAMES);
    nearest->last_used = ++history->clock;
    nearest->scene = *scene;
    update(&nearest->noise, noise, 1 / (double)nearest->frames);
    *noise = nearest->noise;
}
