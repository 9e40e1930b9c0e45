#include "iris/pupil.h"

#include <math.h>
#include <string.h>

enum {
    MAX_FOLLOWED = 30, /* frames after which the whole region is searched again */
    FULL_SEARCH_PERIOD = 8,
};

#define OPEN_VISIBLE 0.7F /* the least of its outline that an open pupil shows */
#define OPEN_CHANCE 0.8   /* and the least chance that its size is right */

/* Whether `c` is convincing, and a darker part of `outer`, which is then the iris or the lids. */
static bool lies_within(const gi_candidate *c, const gi_candidate *outer)
{
    const gi_ellipse e = c->rim.ellipse;
    const gi_ellipse o = outer->rim.ellipse;
    return c->odds.found > 0 && c->rim.visible > 0.6F &&
           outer->rim.inner > c->rim.inner + 0.6F * c->rim.contrast && e.a < 0.8F * o.a &&
           hypotf(e.x - o.x, e.y - o.y) + 0.8F * e.b < o.a;
}

/* Whether `c` is a glint at the side of the bright pupil `other`. Greys are inverted. */
static bool is_glint_of(const gi_candidate *c, const gi_candidate *other)
{
    const gi_ellipse e = c->rim.ellipse;
    const gi_ellipse o = other->rim.ellipse;
    const float offset = hypotf(e.x - o.x, e.y - o.y);
    return other->odds.found > 0 && c->rim.darkest < 0.1F &&
           c->rim.inner < other->rim.inner - 0.1F && e.b < o.b && offset > 0.3F * o.a &&
           offset < 1.5F * o.a + 2 * e.a;
}

static bool is_better(const gi_pyramid *pyramid, const gi_candidate *c, const gi_candidate *best)
{
    if (!pyramid->is_inverted && (lies_within(c, best) || lies_within(best, c)))
        return c->rim.ellipse.a < best->rim.ellipse.a;
    if (pyramid->is_inverted && (is_glint_of(c, best) || is_glint_of(best, c)))
        return c->rim.inner > best->rim.inner;
    return gi_pupil_merit(pyramid, c) > gi_pupil_merit(pyramid, best);
}

static gpuimg_status keep_best(gi_pupil_search *s, const gi_blobs *blobs,
                               const gi_candidate *candidates, size_t count)
{
    (void)blobs;
    gi_candidate *best = s->user;
    for (size_t i = 0; i < count; i++)
        if (is_better(s->pyramid, &candidates[i], best))
            *best = candidates[i];
    s->odds = best->odds.found;
    return GPUIMG_OK;
}

/* A pupil that has hardly moved takes one fit. */
static gpuimg_status follow(const gi_pupil_search *s, gi_candidate *best)
{
    const gi_oval guess = gi_oval_of(s->last);
    GI_TRY(gi_fit_pupil(s, guess, best));
    if (best->rim.ellipse.a == 0 || gi_ovals_agree(gi_oval_of(best->rim.ellipse), guess, 0.08))
        return GPUIMG_OK;
    return gi_fit_pupil(s, gi_oval_of(best->rim.ellipse), best);
}

static gi_pupil pupil_of(const gi_candidate *c, double min_confidence)
{
    gi_pupil p = {GI_PUPIL_NONE, c->rim.ellipse, c->rim.visible, gi_probability(c->odds.found)};
    if (p.ellipse.a == 0 || p.confidence < min_confidence)
        return p;
    const double chance = p.confidence * gi_probability(c->odds.exact);
    p.state = p.visible >= OPEN_VISIBLE && chance >= OPEN_CHANCE ? GI_PUPIL_OPEN : GI_PUPIL_PARTIAL;
    return p;
}

gpuimg_status gi_find_pupil(gi_work *work, const gi_pupil_finder *finder, double min_confidence,
                            const gpuimg_array *image, gi_pyramid *pyramid, gi_track *track,
                            gi_pupil *pupil)
{
    if (track->age >= GI_MAX_AGE ||
        memcmp(&track->region, &pyramid->region, sizeof(gi_region)) != 0)
        *track = (gi_track){.region = pyramid->region};
    const bool has_track = track->ellipse.a > 0;
    gi_candidate best = gi_no_candidate;
    gi_pupil_search s = {work,  finder,         pyramid,    keep_best,
                         &best, track->ellipse, track->age, .odds = -INFINITY};

    /* During a blink, most frames get only the search that found the pupil before it. */
    s.is_brief = track->is_plain && (track->age + 1) % FULL_SEARCH_PERIOD != 0;

    GI_TRY(gi_pyramid_fill(work, image, pyramid));
    if (has_track) {
        /* The last search's greys spare a followed frame the wait for its own. */
        pyramid->black = track->black;
        pyramid->peak = track->peak;
        pyramid->white = track->white;
        GI_TRY(follow(&s, &best));
    }
    if (pupil_of(&best, min_confidence).state != GI_PUPIL_OPEN || best.odds.found < GI_CERTAIN ||
        ++track->followed >= MAX_FOLLOWED) {
        GI_TRY(gi_pyramid_measure(work, pyramid));
        GI_TRY(gi_search_pupils(&s));
        track->followed = 0;
    }

    *pupil = pupil_of(&best, min_confidence);
    track->age += has_track;
    const bool is_plain = s.is_brief && (track->is_plain || !has_track);
    if (pupil->state == GI_PUPIL_OPEN && pyramid->white > pyramid->black)
        *track =
            (gi_track){pupil->ellipse, pyramid->region, 0,       track->followed, pyramid->black,
                       pyramid->peak,  pyramid->white,  is_plain};
    return GPUIMG_OK;
}
