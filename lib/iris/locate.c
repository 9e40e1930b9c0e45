#include "iris/locate.h"

#include <math.h>

#define HOPELESS (-5.0) /* the odds of a pupil around which no limbus is sought */
#define UPRIGHT 0.25F   /* the greatest roll, in radians, that needs no search of its own */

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
    .faint = 0.06,
    .top_weight = 0.1,
    .balance = 0.3,
    .tolerance = 0.08,
    .centre_weight = 0.02,
    .shape_weight = 0.1,
};

typedef struct progress {
    const gi_locator *locator;
    gi_detection *detection;
    size_t tried_count;
    gi_candidate tried[GI_MAX_TRIED];
} progress;

gpuimg_status gi_plan_locator(gi_work *work, const gi_pyramid *pyramid, gi_locator *locator)
{
    GI_TRY(gi_plan_pupil_finder(work, pyramid, &locator->pupils));
    GI_TRY(gi_plan_roll(work, &locator->pupils.profiles, &locator->roll_grid));
    return gi_plan_search(work, &limbus_params, &locator->limbus_search);
}

/* Whether no limbus has been sought around such a pupil, or only around a much poorer fit to it. */
static bool is_new(progress *h, const gi_candidate *pupil)
{
    const gi_oval oval = gi_oval_of(pupil->rim.ellipse);
    for (size_t i = 0; i < h->tried_count; i++)
        if (gi_ovals_agree(gi_oval_of(h->tried[i].rim.ellipse), oval, 0.1) &&
            pupil->odds.found < h->tried[i].odds.found + 1)
            return false;
    if (h->tried_count < GI_MAX_TRIED)
        h->tried[h->tried_count++] = *pupil;
    return true;
}

/* An eye seen at an angle has a limbus of nearly its pupil's shape; some of that is the pupil's
 * own. */
static gi_oval guess_limbus(gi_oval pupil)
{
    const float share = 1 - 0.025F / fmaxf(hypotf(pupil.wide, pupil.skew), 0.125F);
    return (gi_oval){pupil.x, pupil.y, pupil.r, share * pupil.wide, share * pupil.skew};
}

static void add_guess(gi_rings *limbi, gi_oval guess, float roll, double smallest)
{
    limbi->guesses[limbi->count] = guess;
    limbi->rolls[limbi->count] = roll;
    limbi->smallest[limbi->count++] = smallest;
}

/* An outline near the pupil is only the tail of its edge, unless the grey levels off in between. */
static bool surrounds(const gi_outline *limbus, gi_oval pupil)
{
    const gi_oval o = limbus->oval;
    return hypotf(pupil.x - o.x, pupil.y - o.y) + pupil.r < o.r &&
           (limbus->prominence > 0 || o.r > 2 * pupil.r);
}

/* Replaces the detection with a better one, if these guesses lead to any. */
static gpuimg_status try_limbi(const gi_pupil_search *s, const gi_blobs *blobs,
                               const gi_candidate *pupil, gi_roll roll, gi_rings *limbi)
{
    const progress *h = s->user;
    const gi_oval p = gi_oval_of(pupil->rim.ellipse);
    GI_TRY(gi_find_rings(s->work, s->pyramid, limbi));
    for (size_t i = 0; i < limbi->count; i++) {
        const gi_outline *limbus = &limbi->found[i];
        if (!gi_is_within(h->locator->iris, limbus->oval) || !surrounds(limbus, p))
            continue;
        const double odds =
            gi_eye_odds(s->work, s->pyramid, &pupil->rim, pupil->odds, roll, limbus);
        if (odds > h->detection->odds)
            *h->detection = (gi_detection){
                *pupil, *limbus, odds, *blobs, limbi->kurtosis, i, limbi->guesses[i],
            };
    }
    return GPUIMG_OK;
}

/*
 * The limbus shows between the lids, which are taken to lie above and below, or as the image says.
 * The clearest edge may be the pupil's blurred rim or a ring in the iris, so in doubt the search
 * goes on beyond it.
 */
static gpuimg_status try_pupil(const gi_pupil_search *s, const gi_blobs *blobs,
                               const gi_candidate *pupil)
{
    const progress *h = s->user;
    const gi_oval guess = guess_limbus(gi_oval_of(pupil->rim.ellipse));
    gi_rings first = {&h->locator->limbus_search, h->locator->iris};
    gi_rings second = first;
    add_guess(&first, guess, 0, 0);
    gi_roll roll;
    GI_TRY(gi_measure_roll(s->work, s->pyramid, &h->locator->roll_grid, guess, &roll));
    if (fabsf(roll.angle) > UPRIGHT)
        add_guess(&first, guess, roll.angle, 0);
    GI_TRY(try_limbi(s, blobs, pupil, roll, &first));
    if (h->detection->odds >= GI_CERTAIN || pupil->odds.found < 0)
        return GPUIMG_OK;
    for (size_t i = 0; i < first.count; i++)
        add_guess(&second, guess, first.rolls[i], 1.2 * first.found[i].oval.r);
    return try_limbi(s, blobs, pupil, roll, &second);
}

static gpuimg_status judge(gi_pupil_search *s, const gi_blobs *blobs, const gi_candidate *pupils,
                           size_t count)
{
    progress *h = s->user;
    if (!h->detection->blobs.masks.words)
        h->detection->blobs = *blobs;
    for (size_t i = 0; i < count && s->odds < GI_CERTAIN; i++) {
        if (pupils[i].odds.found > HOPELESS && is_new(h, &pupils[i]))
            GI_TRY(try_pupil(s, blobs, &pupils[i]));
        s->odds = h->detection->odds;
    }
    return GPUIMG_OK;
}

gpuimg_status gi_locate(gi_work *work, const gi_locator *locator, const gi_pyramid *pyramid,
                        bool keeps_stages, gi_detection *detection)
{
    *detection = (gi_detection){.odds = -INFINITY};
    progress h = {locator, detection};
    gi_pupil_search search = {
        work, &locator->pupils, pyramid, judge, &h, .keeps_stages = keeps_stages, -INFINITY};
    return gi_search_pupils(&search);
}
