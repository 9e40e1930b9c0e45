#include "iris/outline.h"

#include <math.h>
#include <stdlib.h>

static bool is_seen(const gi_edge *edge)
{
    return isfinite(edge->inner + edge->outer + edge->within);
}

static gi_oval winning_oval(const gi_search *search, gi_oval guess, int winner)
{
    const gi_search_params *p = &search->params;
    const gi_point offset = search->offsets[winner / p->spans];
    const double radius = guess.r * p->smallest * exp(winner % p->spans * p->step);
    return (gi_oval){(float)(guess.x + radius * offset.x), (float)(guess.y + radius * offset.y),
                     (float)radius, guess.wide, guess.skew};
}

static void measure_support(const gi_search *search, const gi_edge *edges, const gi_point *points,
                            gi_outline *o)
{
    const int rays = search->params.rays;
    double halves[2] = {0};
    double unseen[2] = {0};
    for (int i = 0; i < rays; i++) {
        if (!is_seen(&edges[i])) {
            unseen[2 * i / rays] += search->rays[i].weight;
            continue;
        }
        const double weight =
            points[i].weight * gi_closeness(o->oval, points[i], search->params.tolerance);
        halves[2 * i / rays] += weight;
        o->held[i] = (float)(weight / search->rays[i].weight);
        o->inner += weight * edges[i].inner;
        o->outer += weight * edges[i].outer;
        o->seen += search->rays[i].weight;
    }
    const double sum = halves[0] + halves[1];
    o->inner /= fmax(sum, 1e-9);
    o->outer /= fmax(sum, 1e-9);
    o->support = sum / (1 - GI_UNSEEN_EVIDENCE * (unseen[0] + unseen[1]));
    o->weaker = 2 * fmin(halves[0] + GI_UNSEEN_EVIDENCE * unseen[0] * o->support,
                         halves[1] + GI_UNSEEN_EVIDENCE * unseen[1] * o->support);
}

static void measure_edge(const gi_search *search, const gi_edge *edges, const gi_point *points,
                         gi_outline *o)
{
    const int rays = search->params.rays;
    const double rise = fmax(o->outer - o->inner, 1e-4);
    const double tolerance = fmax(0.04, 0.6 / o->oval.r);
    for (int i = 0; i < rays; i++) {
        const gi_edge *edge = &edges[i];
        if (!is_seen(edge))
            continue;
        const double weight = search->rays[i].weight / o->seen;
        o->rising += edge->outer > edge->inner + rise / 4 ? weight : 0;
        if (edge->evidence > 0.05)
            o->tight += weight * gi_closeness(o->oval, points[i], tolerance);
    }
}

static int ascending(const void *left, const void *right)
{
    const float a = *(const float *)left;
    const float b = *(const float *)right;
    return (a > b) - (a < b);
}

/* Leaves out the rays that count for little, since lids may cross them. */
static void measure_interior(const gi_search *search, const gi_edge *edges, gi_outline *o)
{
    const int rays = search->params.rays;
    float greys[GI_MAX_RAYS];
    size_t count = 0;
    for (int i = 0; i < rays; i++)
        if (is_seen(&edges[i]) && search->rays[i].weight * rays > 0.8)
            greys[count++] = edges[i].within;
    if (count == 0)
        return;
    qsort(greys, count, sizeof *greys, ascending);
    o->grey = greys[count / 2];
    o->dark = greys[count / 4];
    for (size_t i = 0; i < count; i++)
        o->unevenness += fabs(greys[i] - o->grey) / (double)count;
}

gi_outline gi_fit_outline(const gi_search *search, gi_oval guess, const gi_edge *edges)
{
    const gi_search_params *p = &search->params;
    gi_point points[GI_MAX_RAYS];
    for (int i = 0; i < p->rays; i++) {
        const gi_point ray = search->rays[i];
        const double distance = gi_oval_radius(guess, ray.x, ray.y) * search->first *
                                expf(edges[i].place * (float)p->step);
        points[i] = (gi_point){guess.x + distance * ray.x, guess.y + distance * ray.y,
                               edges[i].evidence > 0 ? ray.weight * edges[i].evidence : 0};
    }
    const gi_fit fit = {p->tolerance, guess, p->centre_weight, p->shape_weight};
    gi_outline outline = {
        gi_fit_oval(winning_oval(search, guess, edges->winner), points, (size_t)p->rays, &fit),
        .search = search};
    measure_support(search, edges, points, &outline);
    measure_edge(search, edges, points, &outline);
    measure_interior(search, edges, &outline);
    return outline;
}
