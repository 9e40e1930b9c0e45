#include "iris/profile.h"

#include "iris/quantile.h"

#include <math.h>

enum {
    RAYS = GI_PROFILE_RAYS,
    PLACES = GI_PROFILE_PLACES,
    FIRST_EDGE = 11, /* the places at which edges are sought */
    LAST_EDGE = 54,
    WIDE_WINDOW = 5,
    MAX_WINDOW = 8,
    RAYS_TOGETHER = 4,
};

gpuimg_status gi_plan_profiles(gi_work *work, gi_profile_plan *plan)
{
    float distances[PLACES];
    for (int i = 0; i < PLACES; i++)
        distances[i] = ((float)i + 0.5F) / GI_PLACES_PER_RADIUS;
    for (int i = 0; i < RAYS; i++) {
        plan->directions[i][0] = (float)cos(2 * M_PI * i / RAYS);
        plan->directions[i][1] = (float)sin(2 * M_PI * i / RAYS);
    }
    plan->grid = (gi_polar_grid){RAYS, PLACES, .spacing = 0.06F};
    GI_TRY(gi_list(work, GPUIMG_F32, (size_t)2 * RAYS, plan->directions, &plan->grid.directions));
    return gi_list(work, GPUIMG_F32, PLACES, distances, &plan->grid.distances);
}

/* Of the places from `first` to before `end`, cut to those that there are. */
static float mean_of(const gi_ray *ray, int first, int end)
{
    first = first < 0 ? 0 : first < PLACES ? first : PLACES - 1;
    end = end <= first ? first + 1 : end < PLACES ? end : PLACES;
    return (ray->sums[end] - ray->sums[first]) / (float)(end - first);
}

float gi_ray_mean(const gi_ray *ray, float from, float to)
{
    return mean_of(ray, (int)(from * GI_PLACES_PER_RADIUS + 0.5F),
                   (int)(to * GI_PLACES_PER_RADIUS + 0.5F));
}

static const float *row_of(const float *strip, int ray)
{
    return strip + (size_t)((ray + RAYS) % RAYS) * PLACES;
}

/* Each sum waits for the one before, so several rays are taken together. */
static inline void add_up(gi_ray *rays, int count)
{
    float sums[RAYS_TOGETHER] = {0};
    for (int k = 0; k < count; k++)
        rays[k].sums[0] = 0;
    for (int i = 0; i < PLACES; i++)
        for (int k = 0; k < count; k++)
            rays[k].sums[i + 1] = sums[k] += rays[k].greys[i];
}

/* Averages each ray with one neighbour on each side, or if `is_wide` with two. */
static void blur_rays(const gi_profile_plan *plan, const float *strip, bool is_wide, gi_profile *p)
{
    for (int k = 0; k < RAYS; k++) {
        gi_ray *ray = &p->rays[k];
        const float *u = plan->directions[k];
        const float length = (float)gi_oval_radius(p->guess, u[0], u[1]) / p->guess.r;
        ray->x = length * u[0];
        ray->y = length * u[1];
        const float *before = row_of(strip, k - 1);
        const float *own = row_of(strip, k);
        const float *after = row_of(strip, k + 1);
        for (int i = 0; i < PLACES; i++)
            ray->greys[i] = (before[i] + 4 * own[i] + after[i]) * (1.0F / 6);
        const float *first = row_of(strip, k - 2);
        const float *last = row_of(strip, k + 2);
        for (int i = 0; is_wide && i < PLACES; i++)
            ray->greys[i] = (first[i] + last[i] + 2 * (before[i] + own[i] + after[i])) / 8;
    }
    for (int k = 0; k < RAYS; k += RAYS_TOGETHER)
        add_up(p->rays + k, RAYS_TOGETHER);
}

/* Glints make the interior brighter more often than anything makes it darker. */
static void measure_interior(const float *strip, gi_profile *p)
{
    float greys[2 * RAYS];
    float steps[RAYS];
    for (int k = 0; k < RAYS; k++) {
        greys[k] = p->rays[k].greys[8 + k % 6];
        greys[RAYS + k] = p->rays[k].greys[15 + k % 8];
        steps[k] = fabsf(row_of(strip, k)[11 + k % 12] - row_of(strip, k + 3)[11 + k % 12]);
    }
    p->dark = gi_quantile(greys, 2 * RAYS, 0.3F);
    p->noise = fmaxf(1.8F * gi_quantile(steps, RAYS, 0.3F), 0.003F);
}

/* Where a ray crosses a glint inside the guess, no grey may exceed those further out. */
static void remove_glints(const gi_profile *p, float usual_rise, gi_ray *ray)
{
    bool has_glint = false;
    for (int i = 0; i < GI_PLACES_PER_RADIUS - 4; i++)
        has_glint |= ray->greys[i] > p->dark + 1.5F * usual_rise;
    if (!has_glint)
        return;
    float ceiling = INFINITY;
    for (int i = GI_PLACES_PER_RADIUS + 2; i >= 0; i--) {
        ray->greys[i] = ray->greys[i] > ceiling ? ceiling : ray->greys[i];
        ceiling = ray->greys[i] < p->dark ? p->dark : ray->greys[i];
    }
    add_up(ray, 1);
}

/* The gradient, from the slopes along the ray and along the guess's outline. */
static void find_normal(const gi_profile *p, int k, int place, float distance, gi_rim_point *edge)
{
    const gi_ray *ray = &p->rays[k];
    const int turn = p->window < WIDE_WINDOW ? 1 : 2;
    const gi_ray *before = &p->rays[(k + RAYS - turn) % RAYS];
    const gi_ray *after = &p->rays[(k + turn) % RAYS];
    const int first = place - p->window;
    const int end = place + p->window + 1;
    const float along = edge->slope * GI_PLACES_PER_RADIUS / (float)(p->window + 1);
    float across = 1.6F * (mean_of(after, first, end) - mean_of(before, first, end)) / distance;
    across = isnan(across) ? 0 : across;
    const float x = along * (after->y - before->y) - across * ray->y;
    const float y = across * ray->x - along * (after->x - before->x);
    const float scale = 1 / sqrtf(x * x + y * y + 1e-20F);
    edge->normal_x = x * scale;
    edge->normal_y = y * scale;
}

static void keep_edge(gi_ray *ray, gi_rim_point edge)
{
    int at = ray->count < GI_EDGES_PER_RAY ? ray->count++ : GI_EDGES_PER_RAY;
    for (; at > 0 && ray->edges[at - 1].weight < edge.weight; at--)
        if (at < GI_EDGES_PER_RAY)
            ray->edges[at] = ray->edges[at - 1];
    if (at < GI_EDGES_PER_RAY)
        ray->edges[at] = edge;
}

static float square(float value)
{
    return value * value;
}

/*
 * The rim is a peak of the slope that rises from the interior's grey. Its strength counts only up
 * to that of the usual edge, so that a lid or a glint weighs no more than a faint iris.
 */
static void find_edges(gi_profile *p, int k, float usual_rise)
{
    gi_ray *ray = &p->rays[k];
    const int w = p->window;
    const float faint = fmaxf(1.2F * p->noise, 0.22F * usual_rise);
    float slopes[PLACES];
    for (int i = FIRST_EDGE - 1; i <= LAST_EDGE + 1; i++)
        slopes[i] =
            (ray->sums[i + w + 1] - ray->sums[i + 1] - ray->sums[i] + ray->sums[i - w]) / (float)w;
    ray->count = 0;
    for (int i = FIRST_EDGE; i <= LAST_EDGE; i++) {
        if (!(slopes[i] > faint / 2 && slopes[i] > slopes[i - 1] && slopes[i] >= slopes[i + 1]))
            continue;
        const float bend = (slopes[i] - slopes[i - 1]) + (slopes[i] - slopes[i + 1]);
        const float offset = (slopes[i + 1] - slopes[i - 1]) / (2 * bend);
        const float distance = ((float)i + 0.5F + offset) / GI_PLACES_PER_RADIUS;
        const float outer = mean_of(ray, i + w, i + 2 * w);
        gi_rim_point edge = {
            .x = distance * ray->x,
            .y = distance * ray->y,
            .slope = slopes[i],
            .inner = mean_of(ray, i - 2 * w, i - w),
            .outer = isnan(outer) ? ray->greys[i + w] : outer,
        };
        const float rise = fminf(slopes[i], edge.outer - p->dark);
        /* A blurred edge is still rising at its inner side. */
        const float foot = fminf(ray->greys[i - w] - edge.inner, edge.inner - p->dark);
        const float base = fmaxf(edge.inner - 1.5F * fmaxf(foot, 0), fminf(edge.inner, p->dark));
        const float level = (base - p->dark) / (0.45F * usual_rise + 2 * p->noise);
        const float excess = fmaxf(edge.outer - p->dark - 1.5F * usual_rise, 0) / usual_rise;
        edge.weight = square(rise) / (square(rise) + square(faint)) / (1 + square(level)) *
                      (0.5F + 0.5F / (1 + square(excess)));
        if (!(rise > 0 && edge.weight > 0.1F))
            continue;
        find_normal(p, k, i, distance, &edge);
        keep_edge(ray, edge);
    }
}

/* A pupil that is small, blurred or faint against the noise needs a wider window. */
static int choose_window(const gi_profile *p, float usual_rise)
{
    float steepest[RAYS / 2];
    for (size_t k = 0; k < RAYS / 2; k++) {
        const float *greys = p->rays[2 * k].greys;
        steepest[k] = 0;
        for (int i = 21; i < 39; i++)
            if (greys[i + 2] - greys[i - 2] > steepest[k])
                steepest[k] = greys[i + 2] - greys[i - 2];
    }
    const float step = fmaxf(gi_quantile(steepest, RAYS / 2, 0.5F) - 1.5F * p->noise, 1e-6F);
    const float needed = fmaxf(2.6F * usual_rise / step, 10 * sqrtf(p->noise / usual_rise));
    return (int)fminf(fmaxf(fmaxf(fminf(needed, 6), GI_PLACES_PER_RADIUS / p->guess.r), 3),
                      MAX_WINDOW);
}

bool gi_read_profile(const gi_profile_plan *plan, gi_oval guess, const float *strip, gi_profile *p)
{
    p->guess = guess;
    blur_rays(plan, strip, false, p);
    measure_interior(strip, p);
    float rises[RAYS];
    for (int k = 0; k < RAYS; k++)
        rises[k] = gi_ray_mean(&p->rays[k], 1.08F, 1.23F) - p->dark;
    float usual_rise = gi_quantile(rises, RAYS, 0.35F);
    if (isnan(usual_rise))
        return false;
    usual_rise = fmaxf(usual_rise, 2 * p->noise);
    p->window = choose_window(p, usual_rise);
    if (p->window >= WIDE_WINDOW)
        blur_rays(plan, strip, true, p);
    for (int k = 0; k < RAYS; k++)
        remove_glints(p, usual_rise, &p->rays[k]);
    for (int k = 0; k < RAYS; k++)
        find_edges(p, k, usual_rise);
    return true;
}
