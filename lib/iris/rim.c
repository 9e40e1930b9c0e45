#include "iris/rim.h"

#include "iris/quantile.h"

#include <math.h>

enum {
    RAYS = GI_PROFILE_RAYS,
    DEPTHS = 3, /* samples of the interior on each ray */
};

/* Where each ray meets the outline, and the fraction of the outline's length that it stands for. */
typedef struct crossings {
    float distances[RAYS], shares[RAYS];
} crossings;

static void find_crossings(const gi_profile *p, gi_conic conic, crossings *c)
{
    for (int k = 0; k < RAYS; k++)
        c->distances[k] = gi_conic_distance(conic, &p->rays[k]);
    float total = 0;
    for (int k = 0; k < RAYS; k++) {
        const int i = (k + RAYS - 1) % RAYS;
        const int j = (k + 1) % RAYS;
        const float x = c->distances[j] * p->rays[j].x - c->distances[i] * p->rays[i].x;
        const float y = c->distances[j] * p->rays[j].y - c->distances[i] * p->rays[i].y;
        total += c->shares[k] = sqrtf(x * x + y * y);
    }
    for (int k = 0; k < RAYS; k++)
        c->shares[k] /= total;
}

/* A lone edge, as where a lid crosses the outline, does not end a gap. */
static float longest_gap(const crossings *c, const bool *is_visible)
{
    float longest = 0;
    float gap = 0;
    for (int i = 0; i < 2 * RAYS; i++) {
        const bool ends = is_visible[i % RAYS] && is_visible[(i + 1) % RAYS];
        gap = ends ? 0 : gap + c->shares[i % RAYS];
        longest = gap > longest ? gap : longest;
    }
    return fminf(longest, 1);
}

static void measure_edges(const gi_profile *p, gi_conic conic, const crossings *c, gi_rim *rim)
{
    const float tolerance = gi_rim_tolerance(p);
    bool is_visible[RAYS];
    float inners[RAYS];
    float rises[RAYS];
    int count = 0;
    for (int k = 0; k < RAYS; k++) {
        const gi_match match = gi_match_ray(conic, &p->rays[k], tolerance);
        const float share = c->shares[k];
        rim->support += share * match.weight;
        rim->leak += share * match.leak;
        is_visible[k] = match.edge && match.weight > 0.1F;
        if (!is_visible[k])
            continue;
        rim->visible += share;
        rim->scatter += share * match.distance * match.distance;
        rim->alignment += share * match.cosine;
        inners[count] = match.edge->inner;
        rises[count++] = match.edge->outer - match.edge->inner;
    }
    rim->gap = longest_gap(c, is_visible);
    rim->scatter = sqrtf(rim->scatter / rim->visible);
    rim->alignment /= rim->visible;
    rim->inner = gi_quantile(inners, count, 0.5F);
    rim->contrast = gi_quantile(rises, count, 0.5F);
}

/* Overwrites the values. */
static float median_distance(float *values, int count, float from)
{
    for (int i = 0; i < count; i++)
        values[i] = fabsf(values[i] - from);
    return gi_quantile(values, count, 0.5F);
}

static void measure_greys(const gi_profile *p, const crossings *c, gi_rim *rim)
{
    float within[DEPTHS * RAYS];
    int count = 0;
    const float level = rim->inner + 0.4F * rim->contrast;
    for (int k = 0; k < RAYS; k++) {
        const gi_ray *ray = &p->rays[k];
        const float d = c->distances[k];
        float outer = gi_ray_mean(ray, 1.1F * d, 1.25F * d);
        /* A tight crop leaves little beside the pupil. */
        outer = isnan(outer) ? gi_ray_mean(ray, 1.04F * d, 1.08F * d) : outer;
        if (isnan(outer))
            continue;
        for (int i = 0; i < DEPTHS; i++) {
            const float from = 0.25F * (float)i + 0.0625F * (float)(k % 4);
            within[DEPTHS * count + i] = gi_ray_mean(ray, from * d, (from + 0.1F) * d);
        }
        count++;
        rim->seen += c->shares[k];
        rim->rising += outer > level ? c->shares[k] : 0;
        rim->isolation += gi_ray_mean(ray, 1.5F * d, 1.8F * d) < level ? 0 : c->shares[k];
    }
    rim->rising /= rim->seen;
    rim->isolation /= rim->seen;
    rim->darkest = gi_quantile(within, DEPTHS * count, 0.1F);
    rim->unevenness = median_distance(within, DEPTHS * count, rim->inner);
}

bool gi_measure_rim(const gi_profile *profile, gi_conic conic, gi_rim *rim)
{
    *rim = (gi_rim){gi_conic_ellipse(conic, profile->guess)};
    crossings c;
    find_crossings(profile, conic, &c);
    measure_edges(profile, conic, &c, rim);
    if (!(rim->visible > 0.2F && rim->contrast > 0))
        return false;
    measure_greys(profile, &c, rim);
    return rim->seen > 0.2F;
}
