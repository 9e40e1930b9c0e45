#include "iris/pupil.h"

#include "base/size.h"

#include <math.h>
#include <string.h>

enum {
    CLOSING = 2,
    GLANCE = 3,        /* the blobs that are tried first */
    FINALISTS = 4,     /* fits that are repeated around their own result */
    MAX_AGE = 60,      /* frames after which a track is dropped */
    MAX_FOLLOWED = 30, /* frames after which the whole region is searched again */
};

#define CERTAIN 3.0       /* the odds, as a logarithm, that end a search */
#define OPEN_VISIBLE 0.7F /* the least of its outline that an open pupil shows */
#define OPEN_CHANCE 0.8   /* and the least chance that its size is right */

typedef struct search {
    gi_work *work;
    const gi_pupil_finder *finder;
    const gi_pyramid *pyramid;
    const gi_track *track;
    gi_pupil best;
} search;

typedef struct guesses {
    size_t count;
    gi_oval items[GI_MAX_GUESSES];
} guesses;

static const gi_pupil nothing = {.odds = {-INFINITY, -INFINITY}};

gpuimg_status gi_plan_pupil_finder(gi_work *work, const gi_pyramid *pyramid,
                                   gi_pupil_finder *finder)
{
    GI_TRY(gi_plan_blobs(work, pyramid, pyramid->overview, CLOSING, &finder->overview));
    return gi_plan_profiles(work, &finder->profiles);
}

static bool has_track(const search *s)
{
    return s->track->ellipse.a > 0;
}

/*
 * An eye jumps, but its pupil changes size slowly, and keeps it during a blink. The longer ago the
 * pupil was open, the less that says.
 */
static void weigh_by_track(const search *s, gi_pupil *p)
{
    const gi_ellipse last = s->track->ellipse;
    const double change = fabs(log((double)p->ellipse.a / last.a));
    const double allowed = 0.1 + 0.3 / last.a + 0.005 * s->track->age;
    const double shift = hypotf(p->ellipse.x - last.x, p->ellipse.y - last.y) / last.a;
    const double trust = 1 - (double)s->track->age / MAX_AGE;
    if (change < allowed && shift < 1) {
        p->odds.found += 1.5 * trust;
        p->odds.exact += 0.5 * trust;
    } else if (change > allowed) {
        p->odds.found -= (change > 3 * allowed ? 3 : shift > 1 ? 1.5 : 0) * trust;
        p->odds.exact -= 2 * trust;
    }
}

/* A glint looks like a bright pupil, but is smaller. */
static double merit(const search *s, const gi_pupil *p)
{
    const double size = s->pyramid->is_inverted ? 4 * log(p->ellipse.b + 1.0) : 0;
    return p->odds.found + 0.25 * fmax(p->odds.exact, -4) + (p->odds.found > -1 ? size : 0);
}

/* Whether `p` is convincing, and a darker part of `outer`, which is then the iris or the lids. */
static bool lies_within(const gi_pupil *p, const gi_pupil *outer)
{
    const gi_ellipse e = p->ellipse;
    const gi_ellipse o = outer->ellipse;
    return p->odds.found > 0 && p->visible > 0.6F && outer->inner > p->inner + 0.6F * p->contrast &&
           e.a < 0.8F * o.a && hypotf(e.x - o.x, e.y - o.y) + 0.8F * e.b < o.a;
}

static bool is_better(const search *s, const gi_pupil *p)
{
    if (!s->pyramid->is_inverted && (lies_within(p, &s->best) || lies_within(&s->best, p)))
        return p->ellipse.a < s->best.ellipse.a;
    return merit(s, p) > merit(s, &s->best);
}

static gi_pupil fit_strip(const search *s, gi_oval guess, const float *strip, bool is_final)
{
    gi_profile profile;
    gi_conic conic;
    gi_rim rim;
    if (!gi_read_profile(&s->finder->profiles, guess, strip, &profile) ||
        !gi_fit_conic(&profile, s->track->ellipse, &conic) ||
        !gi_measure_rim(&profile, conic, &rim))
        return nothing;
    if (is_final && !gi_is_within(s->finder->radii, gi_oval_of(rim.ellipse)))
        return nothing;
    gi_pupil p = {GI_PUPIL_NONE, rim.ellipse,  rim.visible,
                  rim.inner,     rim.contrast, gi_rim_odds(s->work, s->pyramid, &rim)};
    if (has_track(s))
        weigh_by_track(s, &p);
    return p;
}

/* One launch and one transfer serve all the guesses. */
static gpuimg_status fit_all(const search *s, const guesses *g, bool is_final, gi_pupil *fits)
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

/* Fits around each guess, and again around the best results that differ. */
static gpuimg_status try_guesses(search *s, const guesses *first)
{
    gi_pupil fits[GI_MAX_GUESSES];
    GI_TRY(fit_all(s, first, false, fits));
    guesses second = {0};
    while (second.count < FINALISTS) {
        const gi_pupil *leader = &nothing;
        for (size_t i = 0; i < first->count; i++)
            leader = merit(s, &fits[i]) > merit(s, leader) ? &fits[i] : leader;
        if (leader->odds.found < (second.count == 0 ? -12 : -7))
            break;
        const gi_oval oval = second.items[second.count++] = gi_oval_of(leader->ellipse);
        for (size_t i = 0; i < first->count; i++)
            if (&fits[i] == leader || gi_ovals_agree(gi_oval_of(fits[i].ellipse), oval, 0.08))
                fits[i] = nothing;
    }
    GI_TRY(fit_all(s, &second, true, fits));
    for (size_t i = 0; i < second.count; i++)
        if (is_better(s, &fits[i]))
            s->best = fits[i];
    return GPUIMG_OK;
}

/* A blob may be a dark iris whose pupil no threshold told from it, so the best get a guess within.
 */
static gpuimg_status try_blobs(search *s, const gi_blobs *blobs, size_t first, size_t end)
{
    guesses g = {0};
    for (size_t i = first; i < gi_min(end, blobs->count); i++) {
        const gi_blob *blob = &blobs->items[i];
        gi_oval oval = blob->oval;
        if (i < GLANCE && oval.r > 12)
            g.items[g.count++] = (gi_oval){oval.x, oval.y, 0.42F * oval.r};
        oval.wide = blob->wide;
        oval.skew = blob->skew;
        g.items[g.count++] = oval;
    }
    return try_guesses(s, &g);
}

static bool is_certain(const search *s)
{
    return s->best.odds.found >= CERTAIN;
}

static gpuimg_status search_level(search *s, const gi_blob_plan *plan)
{
    /* A blob may be a part of the pupil, or the whole iris. */
    const gi_radii radii = {s->finder->radii.minimum / 1.6, s->finder->radii.maximum * 4};
    gi_blobs blobs;
    GI_TRY(gi_find_blobs(s->work, plan, s->pyramid, radii, &blobs));
    GI_TRY(try_blobs(s, &blobs, 0, GLANCE));
    return is_certain(s) && !s->pyramid->is_inverted ? GPUIMG_OK
                                                     : try_blobs(s, &blobs, GLANCE, GI_MAX_BLOBS);
}

/*
 * Most pupils show in the overview. A faint one may need other thresholds, and a small one the
 * levels below. A pupil that was just followed has a known size, which rules out the finest.
 */
static gpuimg_status search_region(search *s)
{
    const gi_pyramid *pyramid = s->pyramid;
    if (!(pyramid->white > pyramid->black))
        return GPUIMG_OK;
    gi_blob_plan plan = s->finder->overview;
    GI_TRY(search_level(s, &plan));
    plan.rungs = gi_other_rungs;
    if (!is_certain(s) || pyramid->is_inverted)
        GI_TRY(search_level(s, &plan));
    const double smallest = fmax(s->finder->radii.minimum, s->track->ellipse.b / 2);
    const int finest = pyramid->overview >= 3 && s->finder->radii.maximum >= 8;
    for (int level = pyramid->overview - 1;
         level >= finest && !is_certain(s) && smallest < ldexp(6, level); level--) {
        GI_TRY(gi_plan_blobs(s->work, pyramid, level, 1, &plan));
        GI_TRY(search_level(s, &plan));
    }
    return GPUIMG_OK;
}

/* A pupil that has hardly moved takes one fit. */
static gpuimg_status follow(search *s)
{
    guesses g = {1, {gi_oval_of(s->track->ellipse)}};
    GI_TRY(fit_all(s, &g, true, &s->best));
    const gi_oval found = gi_oval_of(s->best.ellipse);
    if (s->best.ellipse.a == 0 || gi_ovals_agree(found, g.items[0], 0.08))
        return GPUIMG_OK;
    g.items[0] = found;
    return fit_all(s, &g, true, &s->best);
}

static gi_pupil_state state_of(const search *s)
{
    const gi_pupil *p = &s->best;
    if (p->ellipse.a == 0 || gi_probability(p->odds.found) < s->finder->min_confidence)
        return GI_PUPIL_NONE;
    const double chance = gi_probability(p->odds.found) * gi_probability(p->odds.exact);
    return p->visible >= OPEN_VISIBLE && chance >= OPEN_CHANCE ? GI_PUPIL_OPEN : GI_PUPIL_PARTIAL;
}

gpuimg_status gi_find_pupil(gi_work *work, const gi_pupil_finder *finder, const gpuimg_array *image,
                            gi_pyramid *pyramid, gi_track *track, gi_pupil *pupil)
{
    if (track->age >= MAX_AGE || memcmp(&track->region, &pyramid->region, sizeof(gi_region)) != 0)
        *track = (gi_track){.region = pyramid->region};
    search s = {work, finder, pyramid, track, nothing};
    GI_TRY(gi_pyramid_fill(work, image, pyramid));

    /* The last search's greys spare a followed frame the wait for its own. */
    if (has_track(&s)) {
        pyramid->black = track->black;
        pyramid->peak = track->peak;
        pyramid->white = track->white;
        GI_TRY(follow(&s));
    }
    if (state_of(&s) != GI_PUPIL_OPEN || !is_certain(&s) || ++track->followed >= MAX_FOLLOWED) {
        GI_TRY(gi_pyramid_measure(work, pyramid));
        GI_TRY(search_region(&s));
        track->followed = 0;
    }

    *pupil = s.best;
    pupil->state = state_of(&s);
    track->age += has_track(&s);
    if (pupil->state == GI_PUPIL_OPEN && pyramid->white > pyramid->black)
        *track = (gi_track){pupil->ellipse, pyramid->region, 0, track->followed, pyramid->black,
                            pyramid->peak,  pyramid->white};
    return GPUIMG_OK;
}
