#include "iris/search.h"

#include <math.h>

enum {
    MAX_PLACES = 128,
};

/* The weights fall from the sides towards the lids, most steeply at 42 degrees. */
static gpuimg_status plan_rays(gi_work *work, gi_search *search)
{
    const gi_search_params *p = &search->params;
    double total = 0;
    for (int i = 0; i < p->rays; i++) {
        const double angle = 2 * M_PI * (i + 0.5) / p->rays;
        const double sideways = 1 / (1 + pow(0.9 * tan(angle), -6));
        search->rays[i] =
            (gi_point){sin(angle), -cos(angle), p->top_weight + (1 - p->top_weight) * sideways};
        total += search->rays[i].weight;
    }
    float directions[GI_MAX_RAYS][2];
    float weights[GI_MAX_RAYS];
    for (int i = 0; i < p->rays; i++) {
        search->rays[i].weight /= total;
        directions[i][0] = (float)search->rays[i].x;
        directions[i][1] = (float)search->rays[i].y;
        weights[i] = (float)(2 * search->rays[i].weight);
    }
    GI_TRY(gi_list(work, GPUIMG_F32, 2 * (size_t)p->rays, directions, &search->ray_list));
    return gi_list(work, GPUIMG_F32, (size_t)p->rays, weights, &search->curves.weights);
}

static void plan_offsets(gi_search *search)
{
    const gi_search_params *p = &search->params;
    for (int y = -p->offsets; y <= p->offsets; y++) {
        for (int x = -p->offsets; x <= p->offsets; x++) {
            const double farness = (x * x + y * y) / (p->offsets * (p->offsets + 0.5));
            if (farness <= 1)
                search->offsets[search->curves.count++] = (gi_point){
                    x * p->offset_step, y * p->offset_step, 1 - p->offset_cost * farness};
        }
    }
}

/* The place at which a ray meets a circle of the first radius. */
static double circle_shift(const void *user, size_t curve, size_t row, double *prior)
{
    const gi_search *search = user;
    const gi_point centre = search->offsets[curve];
    const gi_point ray = search->rays[row];
    const double aside = centre.x * ray.y - centre.y * ray.x;
    const double distance = centre.x * ray.x + centre.y * ray.y + sqrt(1 - aside * aside);
    *prior = centre.weight;
    return log(search->params.smallest * distance / search->first) / search->params.step;
}

gpuimg_status gi_plan_search(gi_work *work, const gi_search_params *params, gi_search *search)
{
    const double farthest = (params->offsets + 0.25) * params->offset_step;
    const int widest_shift = 4 * (int)ceil(-log(1 - farthest) / params->step / 4);
    *search = (gi_search){
        .params = *params,
        .places = params->spans + 2 * widest_shift,
        .first = params->smallest * exp(-widest_shift * params->step),
        .curves = {.rows = (size_t)params->rays,
                   .spans = (size_t)params->spans,
                   .balance = params->balance},
    };
    float distances[MAX_PLACES];
    for (int i = 0; i < MAX_PLACES; i++)
        distances[i] = (float)(search->first * exp((i - GI_MARGIN) * params->step));
    GI_TRY(gi_list(work, GPUIMG_F32, MAX_PLACES, distances, &search->distances));
    GI_TRY(plan_rays(work, search));
    plan_offsets(search);
    return gi_plan_curves(work, circle_shift, search, &search->curves);
}
