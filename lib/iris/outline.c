#include "iris/outline.h"

#include "iris/quantile.h"

#include <math.h>

#define FAINT 0.05 /* evidence that is too weak to place an edge */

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
    double sum = 0;
    double unseen = 0;
    for (int i = 0; i < rays; i++) {
        if (!is_seen(&edges[i])) {
            unseen += search->rays[i].weight;
            continue;
        }
        const double weight =
            points[i].weight * gi_closeness(o->oval, points[i], search->params.tolerance);
        sum += weight;
        o->held[i] = (float)(weight / search->rays[i].weight);
        o->inner += weight * edges[i].inner;
        o->outer += weight * edges[i].outer;
        o->seen += search->rays[i].weight;
    }
    o->inner /= fmax(sum, 1e-9);
    o->outer /= fmax(sum, 1e-9);
    o->support = sum / (1 - GI_UNSEEN_EVIDENCE * unseen);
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
        o->prominence += isnan(edge->prominence) ? 0 : weight * edge->prominence;
        if (edge->evidence > FAINT)
            o->tight += weight * gi_closeness(o->oval, points[i], tolerance);
    }
}

static double scatter_of(const gi_search *search, const gi_edge *edges, const gi_point *points,
                         gi_oval oval)
{
    double squares = 0;
    double total = 1e-9;
    for (int i = 0; i < search->params.rays; i++) {
        const double excess = gi_excess(oval, points[i]) / oval.r;
        if (is_seen(&edges[i]) && edges[i].evidence > FAINT &&
            fabs(excess) < search->params.tolerance) {
            squares += points[i].weight * excess * excess;
            total += points[i].weight;
        }
    }
    return sqrt(squares / total);
}

/* Leaves out the rays that count for little, since lids may cross them. What no ray has seen is
 * NaN. */
static void measure_greys(const gi_search *search, const gi_edge *edges, gi_outline *o)
{
    const int rays = search->params.rays;
    float greys[GI_MAX_RAYS];
    float inners[GI_MAX_RAYS];
    float steps[GI_MAX_RAYS];
    float inner_steps[GI_MAX_RAYS];
    int count = 0;
    for (int i = 0; i < rays; i++) {
        if (is_seen(&edges[i]) && search->rays[i].weight * rays > 0.8) {
            greys[count] = edges[i].within;
            inners[count] = edges[i].inner;
            steps[count] = fabsf(edges[i].outer - edges[(i + 2) % rays].outer);
            inner_steps[count++] = fabsf(edges[i].inner - edges[(i + 2) % rays].inner);
        }
    }
    o->grey = gi_quantile(greys, count, 0.5F);
    o->darkest = gi_quantile(inners, count, 0.15F);
    o->roughness = gi_quantile(steps, count, 0.5F);
    o->inner_roughness = gi_quantile(inner_steps, count, 0.5F);
}

/* Turns an oval about the centre of another. */
static gi_oval turned(gi_oval o, gi_oval pivot, float angle)
{
    const float x = o.x - pivot.x;
    const float y = o.y - pivot.y;
    const float c = cosf(angle);
    const float s = sinf(angle);
    const float c2 = c * c - s * s;
    const float s2 = 2 * c * s;
    return (gi_oval){pivot.x + c * x - s * y, pivot.y + s * x + c * y, o.r,
                     c2 * o.wide - s2 * o.skew, s2 * o.wide + c2 * o.skew};
}

/* The fit is made on the eye turned upright. */
gi_outline gi_fit_outline(const gi_search *search, gi_oval guess, float roll, const gi_edge *edges)
{
    guess = turned(guess, guess, -roll);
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
        .roll = roll, .search = search};
    measure_support(search, edges, points, &outline);
    measure_edge(search, edges, points, &outline);
    outline.scatter = scatter_of(search, edges, points, outline.oval);
    measure_greys(search, edges, &outline);
    outline.oval = turned(outline.oval, guess, roll);
    return outline;
}
