#include "iris/locate.h"

#include "base/size.h"
#include "iris/confidence.h"

#include <math.h>

enum {
    CLOSING = 2, /* the paper's 15 pixels of 1280, on a level of 160 */
};

/* How hard to look among the blobs of one level. */
typedef struct search_budget {
    size_t blobs, inner_guesses;
    size_t finalists; /* pupils around which a limbus is sought */
    double enough;    /* the odds, as a logarithm, that end the search after it */
} search_budget;

static const search_budget glance = {3, 0, 1, 4};
static const search_budget scrutiny = {GI_MAX_BLOBS, 4, 6, 2};

static const gi_search_params pupil_params = {
    .rays = 64,
    .step = 0.045,
    .smallest = 0.62,
    .spans = 24,
    .offset_step = 0.09,
    .offsets = 4,
    .offset_cost = 0.05,
    .faint = 0.2,
    .top_weight = 0.7,
    .balance = 0.2,
    .tolerance = 0.15,
    .shape_weight = 0.05,
};

/* The guess is the pupil, so this finds an iris from 1.25 to 7.4 times as large. */
static const gi_search_params limbus_params = {
    .rays = 128,
    .step = 0.025,
    .smallest = 1.25,
    .spans = 72,
    .nearest = 1.15,
    .offset_step = 0.04,
    .offsets = 5,
    .offset_cost = 0.35,
    .faint = 0.1,
    .top_weight = 0.1,
    .balance = 0.3,
    .tolerance = 0.08,
    .centre_weight = 0.02,
    .shape_weight = 0.1,
    .uses_kurtosis = true,
};

/* A second, finer look at the pupil. The limbus is too soft an edge to gain by one. */
static const gi_search_params polish_params = {
    .rays = 128,
    .step = 0.02,
    .smallest = 0.93,
    .spans = 8,
    .offset_step = 0.02,
    .offsets = 1,
    .faint = 0.2,
    .top_weight = 0.7,
    .tolerance = 0.1,
    .shape_weight = 0.01,
};

static gpuimg_status plan_level(gi_work *work, const gi_locator *locator, const gi_pyramid *pyramid,
                                int level, gi_blob_plan *plan)
{
    const double closing = locator->closing < 0 ? CLOSING : round(ldexp(locator->closing, -level));
    return gi_plan_blobs(work, pyramid, level, closing, plan);
}

gpuimg_status gi_plan_locator(gi_work *work, const gi_pyramid *pyramid, gi_locator *locator)
{
    GI_TRY(plan_level(work, locator, pyramid, pyramid->overview, &locator->overview));
    GI_TRY(gi_plan_search(work, &pupil_params, &locator->pupil_search));
    GI_TRY(gi_plan_search(work, &limbus_params, &locator->limbus_search));
    return gi_plan_search(work, &polish_params, &locator->refine);
}

/* A blob may be a dark iris whose pupil no threshold told from it, so the best get a guess within.
 */
static void guess_pupils(const gi_locator *locator, const gi_blobs *blobs, search_budget e,
                         gi_rings *pupils, size_t *blob_of)
{
    *pupils = (gi_rings){&locator->pupil_search, locator->pupil};
    const size_t count = gi_min(blobs->count, e.blobs);
    for (size_t i = 0; i < count; i++) {
        blob_of[pupils->count] = i;
        pupils->guesses[pupils->count++] = blobs->items[i].oval;
    }
    for (size_t i = 0; i < count && pupils->count < count + e.inner_guesses; i++) {
        const gi_oval blob = blobs->items[i].oval;
        if (blob.r < 0.8 * locator->iris.minimum)
            continue;
        blob_of[pupils->count] = i;
        pupils->guesses[pupils->count++] = (gi_oval){blob.x, blob.y, 0.42F * blob.r};
    }
}

/* Takes the best pupils that differ. An eye seen at an angle has a limbus of nearly their shape. */
static void guess_limbi(const gi_locator *locator, const gi_rings *pupils, search_budget e,
                        gi_rings *limbi, size_t *pupil_of)
{
    *limbi = (gi_rings){&locator->limbus_search, locator->iris};
    double merits[GI_MAX_GUESSES] = {0};
    for (size_t i = 0; i < pupils->count; i++)
        if (gi_is_within(locator->pupil, pupils->found[i].oval))
            merits[i] = gi_pupil_score(&pupils->found[i]);

    while (limbi->count < e.finalists) {
        size_t best = 0;
        for (size_t i = 0; i < pupils->count; i++)
            best = merits[i] > merits[best] ? i : best;
        if (!(merits[best] > 0))
            return;
        const gi_oval o = pupils->found[best].oval;
        merits[best] = 0;
        for (size_t i = 0; i < pupils->count; i++)
            merits[i] = gi_ovals_agree(pupils->found[i].oval, o, 0.15) ? 0 : merits[i];
        pupil_of[limbi->count] = best;
        limbi->guesses[limbi->count++] = (gi_oval){o.x, o.y, o.r, 0.9F * o.wide, 0.9F * o.skew};
    }
}

static bool is_possible(const gi_locator *locator, gi_oval pupil, gi_oval limbus)
{
    return gi_is_within(locator->iris, limbus) &&
           hypotf(pupil.x - limbus.x, pupil.y - limbus.y) + pupil.r < limbus.r;
}

/* Replaces the detection with a better one, if these blobs lead to any. */
static gpuimg_status try_blobs(gi_work *work, const gi_locator *locator, const gi_pyramid *pyramid,
                               const gi_blobs *blobs, search_budget e, gi_detection *detection)
{
    gi_rings pupils;
    gi_rings limbi;
    size_t blob_of[GI_MAX_GUESSES] = {0};
    size_t pupil_of[GI_MAX_GUESSES] = {0};
    guess_pupils(locator, blobs, e, &pupils, blob_of);
    GI_TRY(gi_find_rings(work, pyramid, &pupils));
    guess_limbi(locator, &pupils, e, &limbi, pupil_of);
    GI_TRY(gi_find_rings(work, pyramid, &limbi));

    for (size_t i = 0; i < limbi.count; i++) {
        const gi_outline *pupil = &pupils.found[pupil_of[i]];
        const gi_outline *limbus = &limbi.found[i];
        if (!is_possible(locator, pupil->oval, limbus->oval))
            continue;
        const double odds = gi_eye_odds(work, pyramid, pupil, limbus);
        if (odds > detection->odds)
            *detection = (gi_detection){
                *pupil, *limbus,          odds, *blobs, blob_of[pupil_of[i]], limbi.kurtosis,
                i,      limbi.guesses[i],
            };
    }
    return GPUIMG_OK;
}

static gpuimg_status search_level(gi_work *work, const gi_locator *locator,
                                  const gi_blob_plan *plan, const gi_pyramid *pyramid,
                                  gi_detection *detection)
{
    /* A blob may be a part of the pupil, or the whole iris. */
    const gi_radii radii = {locator->pupil.minimum / 1.6, locator->pupil.maximum * 4};
    gi_blobs blobs;
    GI_TRY(gi_find_blobs(work, plan, pyramid, radii, &blobs));
    if (detection->odds == -INFINITY)
        detection->blobs = blobs;
    GI_TRY(try_blobs(work, locator, pyramid, &blobs, glance, detection));
    if (detection->odds < glance.enough)
        GI_TRY(try_blobs(work, locator, pyramid, &blobs, scrutiny, detection));
    return GPUIMG_OK;
}

static gpuimg_status refine(gi_work *work, const gi_locator *locator, const gi_pyramid *pyramid,
                            gi_detection *detection)
{
    gi_rings rings = {&locator->refine, locator->pupil, 1, {detection->pupil.oval}};
    GI_TRY(gi_find_rings(work, pyramid, &rings));
    const gi_oval pupil = rings.found[0].oval;
    if (gi_is_within(locator->pupil, pupil) && is_possible(locator, pupil, detection->limbus.oval))
        detection->pupil.oval = pupil;
    return GPUIMG_OK;
}

gpuimg_status gi_locate(gi_work *work, const gi_locator *locator, const gi_pyramid *pyramid,
                        gi_detection *detection)
{
    *detection = (gi_detection){.odds = -INFINITY};
    if (!(pyramid->white > pyramid->black))
        return GPUIMG_OK;

    /*
     * Most eyes show in the overview; a noisy one may need the level above, and a small one those
     * below. A large image's first level is worth it only on request.
     */
    const int finest = pyramid->overview >= 2 && locator->pupil.maximum >= 8;
    GI_TRY(search_level(work, locator, &locator->overview, pyramid, detection));
    for (int level = pyramid->overview + 1; level >= finest; level--) {
        if (detection->odds >= scrutiny.enough || level == pyramid->overview ||
            level >= pyramid->shape.count)
            continue;
        gi_blob_plan plan;
        GI_TRY(plan_level(work, locator, pyramid, level, &plan));
        GI_TRY(search_level(work, locator, &plan, pyramid, detection));
    }
    return detection->odds > -INFINITY ? refine(work, locator, pyramid, detection) : GPUIMG_OK;
}
