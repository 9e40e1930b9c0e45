#include "iris/conic.h"

#include "base/size.h"
#include "iris/equations.h"

#include <math.h>

enum {
    RAYS = GI_PROFILE_RAYS,
    STARTS = 16, /* arcs of each length */
};

#define MAX_ELONGATION 0.72F /* of hypot(wide, skew): axes in the ratio 0.4 */

#define HOPELESS 0.15F /* of the mean weight of each ray's best edge, which no score exceeds */

typedef struct fitting {
    const gi_profile *profile;
    float tolerance;
    float wide, skew; /* that are expected */
    float prior;      /* their weight, against 1 for a clear edge */
} fitting;

typedef struct hypothesis {
    gi_conic conic;
    float score;
} hypothesis;

float gi_rim_tolerance(const gi_profile *profile)
{
    return fmaxf(0.055F + 0.45F / profile->guess.r, 0.02F * (float)profile->window);
}

static inline gi_match match_ray(gi_conic c, const gi_ray *ray, float tolerance)
{
    gi_match best = {0};
    for (int i = 0; i < ray->count && ray->edges[i].weight > best.weight; i++) {
        const gi_rim_point *e = &ray->edges[i];
        const float half_x = e->x * (1 - c.wide) - c.skew * e->y - c.along_x / 2;
        const float half_y = e->y * (1 + c.wide) - c.skew * e->x - c.along_y / 2;
        const float value =
            e->x * (half_x - c.along_x / 2) + e->y * (half_y - c.along_y / 2) - c.constant;
        const float square = half_x * half_x + half_y * half_y;
        if (!(value * value < 4 * square * tolerance * tolerance)) {
            best.leak = i == 0 && value > 0 ? e->weight : best.leak;
            continue;
        }
        const float scale = 1 / sqrtf(square);
        const float distance = value * scale / 2;
        const float cosine = (half_x * e->normal_x + half_y * e->normal_y) * scale;
        const float nearness = 1 - distance * distance / (tolerance * tolerance);
        const float agreement = cosine > 0.7F ? (cosine - 0.7F) / 0.3F : 0;
        const float weight = e->weight * nearness * nearness * agreement;
        if (weight > best.weight)
            best = (gi_match){e, distance, cosine, weight};
    }
    return best;
}

gi_match gi_match_ray(gi_conic conic, const gi_ray *ray, float tolerance)
{
    return match_ray(conic, ray, tolerance);
}

static bool is_possible(gi_conic c)
{
    return c.wide * c.wide + c.skew * c.skew < MAX_ELONGATION * MAX_ELONGATION &&
           c.constant > 0.02F && c.constant < 4 && fabsf(c.along_x) + fabsf(c.along_y) < 3;
}

/*
 * Whatever hides a pupil makes its dark region smaller. So an edge inside the conic only fails to
 * support it, while one outside counts against it.
 */
static hypothesis scored(const fitting *f, gi_conic c, int step)
{
    if (!is_possible(c))
        return (hypothesis){c, -INFINITY};
    float sum = 0;
    for (int k = 0; k < RAYS; k += step) {
        const gi_match match = match_ray(c, &f->profile->rays[k], f->tolerance);
        sum += match.weight - 0.5F * match.leak;
    }
    const float surprise =
        (c.wide - f->wide) * (c.wide - f->wide) + (c.skew - f->skew) * (c.skew - f->skew);
    return (hypothesis){c, sum * (float)step / RAYS - 0.3F * surprise};
}

static inline void add_edge(gi_equations e, const gi_rim_point *edge, float weight)
{
    const double x = edge->x;
    const double y = edge->y;
    gi_add_equation(e, (double[]){x * x - y * y, 2 * x * y, x, y, 1, x * x + y * y}, weight);
}

static gi_conic solve(const fitting *f, gi_equations e, float prior)
{
    const float expected[] = {f->wide, f->skew};
    for (int i = 0; i < GI_UNKNOWNS; i++) {
        e[i][i] += i < 2 ? prior : 1e-6;
        e[i][GI_UNKNOWNS] += i < 2 ? prior * expected[i] : 0;
    }
    float s[GI_UNKNOWNS];
    gi_solve_equations(e, s);
    return (gi_conic){s[0], s[1], s[2], s[3], s[4]};
}

/* Through the best edges of `count` rays that lie `step` apart. */
static gi_conic through_arc(const fitting *f, int first, int step, int count, float prior)
{
    gi_equations e = {0};
    for (int i = 0; i < count; i++) {
        const gi_ray *ray = &f->profile->rays[(first + i * step) % RAYS];
        if (ray->count > 0)
            add_edge(e, ray->edges, ray->edges->weight);
    }
    return solve(f, e, prior);
}

static hypothesis refined(const fitting *f, gi_conic c, int rounds)
{
    for (int round = 0; round < rounds && is_possible(c); round++) {
        gi_equations e = {0};
        for (int k = 0; k < RAYS; k++) {
            const gi_match match = match_ray(c, &f->profile->rays[k], f->tolerance);
            if (match.edge)
                add_edge(e, match.edge, match.weight);
        }
        c = solve(f, e, f->prior);
    }
    return scored(f, c, 1);
}

static hypothesis better(hypothesis a, hypothesis b)
{
    return b.score > a.score ? b : a;
}

bool gi_fit_conic(const gi_profile *profile, gi_ellipse expected, gi_conic *conic)
{
    fitting f = {profile, gi_rim_tolerance(profile), .prior = 0.15F};
    if (expected.a > 0) {
        const float ratio = expected.b * expected.b / (expected.a * expected.a);
        f.wide = (1 - ratio) / (1 + ratio) * cosf(2 * expected.angle);
        f.skew = (1 - ratio) / (1 + ratio) * sinf(2 * expected.angle);
        f.prior = 0.6F;
    }

    float most = 0;
    for (int k = 0; k < RAYS; k++)
        most += profile->rays[k].count > 0 ? profile->rays[k].edges->weight / RAYS : 0;
    if (most < HOPELESS)
        return false;

    /* A clear pupil needs no consensus. The shorter an arc, the less it says of the shape. */
    static const struct {
        int step;
        float prior;
    } arcs[] = {{11, 0.005F}, {8, 0.03F}, {5, 1}};
    hypothesis best = refined(&f, through_arc(&f, 0, 1, RAYS, f.prior), 2);
    for (size_t i = 0; i < GI_COUNT(arcs) && best.score < 0.85F * most; i++) {
        hypothesis leader = {.score = -INFINITY};
        for (int first = 0; first < RAYS; first += RAYS / STARTS) {
            const gi_conic c = through_arc(&f, first, arcs[i].step, GI_UNKNOWNS, arcs[i].prior);
            leader = better(leader, scored(&f, c, 2));
        }
        best = better(best, refined(&f, leader.conic, 2));
    }
    best = refined(&f, best.conic, 2);
    *conic = best.conic;
    return best.score > 0;
}

float gi_conic_distance(gi_conic c, const gi_ray *ray)
{
    const float x = ray->x;
    const float y = ray->y;
    const float square = x * x * (1 - c.wide) + y * y * (1 + c.wide) - 2 * c.skew * x * y;
    const float linear = c.along_x * x + c.along_y * y;
    return (linear + sqrtf(linear * linear + 4 * square * c.constant)) / (2 * square);
}

gi_ellipse gi_conic_ellipse(gi_conic c, gi_oval guess)
{
    const float elongation = hypotf(c.wide, c.skew);
    const float scale = 0.5F / (1 - elongation * elongation);
    const float x = scale * ((1 + c.wide) * c.along_x + c.skew * c.along_y);
    const float y = scale * ((1 - c.wide) * c.along_y + c.skew * c.along_x);
    const float size = c.constant + (c.along_x * x + c.along_y * y) / 2;
    return (gi_ellipse){guess.x + guess.r * x, guess.y + guess.r * y,
                        guess.r * sqrtf(size / (1 - elongation)),
                        guess.r * sqrtf(size / (1 + elongation)), atan2f(c.skew, c.wide) / 2};
}
