#include "iris/candidates.h"

#include "base/size.h"

#include <math.h>

enum {
    CLOSING = 2, /* the paper's 15 pixels of 1280, on a level of 160 */
    GLANCE = 3,  /* the blobs that are tried first */
};

#define GLINT_RADIUS 0.03 /* the largest that is usual, relative to the side of the region */

typedef struct guesses {
    size_t count;
    gi_oval items[GI_MAX_GUESSES];
} guesses;

const gi_candidate gi_no_candidate = {.odds = {-INFINITY, -INFINITY}};

static gpuimg_status plan_level(gi_work *work, const gi_pupil_finder *finder,
                                const gi_pyramid *pyramid, int level, gi_blob_plan *plan)
{
    const double usual = level == pyramid->overview ? CLOSING : 1;
    const double closing = finder->closing < 0 ? usual : round(ldexp(finder->closing, -level));
    return gi_plan_blobs(work, pyramid, level, closing, plan);
}

gpuimg_status gi_plan_pupil_finder(gi_work *work, const gi_pyramid *pyramid,
                                   gi_pupil_finder *finder)
{
    GI_TRY(plan_level(work, finder, pyramid, pyramid->overview, &finder->overview));
    return gi_plan_profiles(work, &finder->profiles);
}

/*
 * An eye jumps, but its pupil changes size slowly, and keeps it during a blink. A far jump is
 * believed only of a pupil that shows well. The longer ago the pupil was open, the less that says.
 */
static void weigh_by_last(const gi_pupil_search *s, gi_candidate *c)
{
    const gi_ellipse e = c->rim.ellipse;
    const gi_ellipse last = s->last;
    const double change = fabs(log((double)e.a / last.a));
    const double allowed = 0.1 + 0.3 / last.a + 0.005 * s->age;
    const double shift = hypotf(e.x - last.x, e.y - last.y) / last.a;
    const double trust = 1 - (double)s->age / GI_MAX_AGE;
    if (change < allowed && shift < 1) {
        c->odds.found += 1.5 * trust;
        c->odds.exact += 0.5 * trust;
    } else if (change > allowed) {
        c->odds.found -= (change > 3 * allowed ? 3 : shift > 1 ? 1.5 : 0) * trust;
        c->odds.exact -= 2 * trust;
    }
    if (shift > 2)
        c->odds.found -= 10 * fmax(0.8 - c->rim.visible, 0) * sqrt(trust);
}

/* A glint looks like a bright pupil, but is smaller. */
double gi_pupil_merit(const gi_pyramid *pyramid, const gi_candidate *c)
{
    const double size = pyramid->is_inverted ? 4 * log(c->rim.ellipse.b + 1.0) : 0;
    return c->odds.found + 0.25 * fmax(c->odds.exact, -4) + (c->odds.found > 0 ? size : 0);
}

/* A small spot that nothing outshines is seldom a pupil, unless so small a one is asked for. */
static bool may_be_glint(const gi_pupil_search *s, const gi_rim *rim)
{
    const gi_region region = s->pyramid->region;
    const double limit = GLINT_RADIUS * sqrt((double)region.width * (double)region.height);
    return s->pyramid->is_inverted && rim->darkest < 0.1F && rim->ellipse.b < limit &&
           s->finder->radii.maximum > 2 * limit;
}

static gi_candidate fit_strip(const gi_pupil_search *s, gi_oval guess, const float *strip,
                              bool is_final)
{
    gi_profile profile;
    gi_conic conic;
    gi_candidate c = {0};
    if (!gi_read_profile(&s->finder->profiles, guess, strip, &profile) ||
        !gi_fit_conic(&profile, s->last, &conic) || !gi_measure_rim(&profile, conic, &c.rim))
        return gi_no_candidate;
    if (is_final && !gi_is_within(s->finder->radii, gi_oval_of(c.rim.ellipse)))
        return gi_no_candidate;
    c.odds = gi_rim_odds(s->work, s->pyramid, &c.rim);
    if (may_be_glint(s, &c.rim))
        c.odds.exact = fmin(c.odds.exact, 0);
    if (s->last.a > 0)
        weigh_by_last(s, &c);
    return c;
}

/* One launch and one transfer serve all the guesses. */
static gpuimg_status fit_all(const gi_pupil_search *s, const guesses *g, bool is_final,
                             gi_candidate *fits)
{
    if (g->count == 0)
        return GPUIMG_OK;
    gpuimg_array *strips = NULL;
    gpuimg_image view;
    GI_TRY(gi_sample_strips(s->work, s->pyramid, &s->finder->profiles.grid, g->items, g->count,
                            &strips));
    GI_TRY(gpuimg_array_view(strips, &view, s->work->error));
    const float *greys = view.data;
    for (size_t i = 0; i < g->count; i++)
        fits[i] =
            fit_strip(s, g->items[i], greys + i * GI_PROFILE_RAYS * GI_PROFILE_PLACES, is_final);
    gi_discard(s->work, strips);
    return GPUIMG_OK;
}

gpuimg_status gi_fit_pupil(const gi_pupil_search *search, gi_oval guess, gi_candidate *candidate)
{
    return fit_all(search, &(guesses){1, {guess}}, true, candidate);
}

/* Adds the guess, unless one like it has been tried. */
static void add_if_new(guesses *g, gi_oval_list *tried, gi_oval oval, double tolerance)
{
    for (size_t i = 0; i < tried->count; i++)
        if (gi_ovals_agree(tried->items[i], oval, tolerance))
            return;
    if (tried->count < GI_MAX_TRIED)
        tried->items[tried->count++] = oval;
    g->items[g->count++] = oval;
}

/* Takes the best fits that differ, and are not far behind the first. It overwrites them. */
static void pick_finalists(gi_pupil_search *s, gi_candidate *fits, size_t count, guesses *finalists)
{
    double lowest = -12;
    for (int rank = 0; rank < GI_FINALISTS; rank++) {
        const gi_candidate *leader = &gi_no_candidate;
        for (size_t i = 0; i < count; i++)
            if (gi_pupil_merit(s->pyramid, &fits[i]) > gi_pupil_merit(s->pyramid, leader))
                leader = &fits[i];
        if (leader->odds.found < lowest)
            return;
        const gi_oval oval = gi_oval_of(leader->rim.ellipse);
        add_if_new(finalists, &s->finalists, oval, 0.02);
        lowest = fmax(lowest, fmin(fmax(leader->odds.found - 5, -7), -1));
        for (size_t i = 0; i < count; i++)
            if (&fits[i] == leader || gi_ovals_agree(gi_oval_of(fits[i].rim.ellipse), oval, 0.08))
                fits[i] = gi_no_candidate;
    }
}

/*
 * Fits around each blob, and again around the best results. A blob may be a dark iris whose pupil
 * no threshold told from it, so the best get a guess within.
 */
static gpuimg_status try_blobs(gi_pupil_search *s, const gi_blobs *blobs, size_t first, size_t end)
{
    guesses g = {0};
    for (size_t i = first; i < gi_min(end, blobs->count); i++) {
        const gi_blob *blob = &blobs->items[i];
        const gi_oval o = blob->oval;
        if (i < GLANCE && o.r > 12)
            add_if_new(&g, &s->guesses, (gi_oval){o.x, o.y, 0.42F * o.r}, 0.08);
        add_if_new(&g, &s->guesses, (gi_oval){o.x, o.y, o.r, blob->wide, blob->skew}, 0.08);
    }
    gi_candidate fits[GI_MAX_GUESSES];
    guesses finalists = {0};
    GI_TRY(fit_all(s, &g, false, fits));
    pick_finalists(s, fits, g.count, &finalists);
    GI_TRY(fit_all(s, &finalists, true, fits));
    return s->judge(s, blobs, fits, finalists.count);
}

/* Among bright things the clearest is often a glint, so the overview is then searched in full. */
static bool goes_on(const gi_pupil_search *s)
{
    return s->odds < GI_LIKELY || s->pyramid->is_inverted;
}

static gpuimg_status search_level(gi_pupil_search *s, const gi_blob_plan *plan)
{
    /* A blob may be a part of the pupil, or the whole iris. */
    const gi_radii radii = {fmax(s->finder->radii.minimum / 1.6, s->last.b / 4),
                            s->finder->radii.maximum * 4};
    gi_blobs blobs;
    GI_TRY(gi_find_blobs(s->work, plan, s->pyramid, radii, &blobs));
    GI_TRY(try_blobs(s, &blobs, 0, GLANCE));
    return goes_on(s) ? try_blobs(s, &blobs, GLANCE, GI_MAX_BLOBS) : GPUIMG_OK;
}

/*
 * Most pupils show in the overview. A faint one may need other thresholds, and a small one the
 * levels below. A pupil that was just followed has a known size, which rules out the finest.
 */
gpuimg_status gi_search_pupils(gi_pupil_search *s)
{
    const gi_pyramid *pyramid = s->pyramid;
    if (!(pyramid->white > pyramid->black))
        return GPUIMG_OK;
    gi_blob_plan plan = s->finder->overview;
    plan.keeps_stages = s->keeps_stages;
    GI_TRY(search_level(s, &plan));
    s->is_brief |= !goes_on(s);
    if (s->is_brief)
        return GPUIMG_OK;
    plan.rungs = gi_other_rungs;
    GI_TRY(search_level(s, &plan));
    const double smallest = fmax(s->finder->radii.minimum, s->last.b / 2);
    const int finest = pyramid->overview >= 3 && s->finder->radii.maximum >= 8;
    for (int level = pyramid->overview - 1;
         level >= finest && s->odds < GI_LIKELY && smallest < ldexp(6, level); level--) {
        GI_TRY(plan_level(s->work, s->finder, pyramid, level, &plan));
        GI_TRY(search_level(s, &plan));
    }
    return GPUIMG_OK;
}
