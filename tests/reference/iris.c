#include "reference/iris.h"

#include "reference/moments.h"
#include "support/images.h"

#include <math.h>

enum {
    REACH = 3,
};

double reference_level(const gpuimg_image *image, gi_region region, int level, size_t x, size_t y)
{
    const size_t side = (size_t)1 << level;
    const size_t channels = image->layout.channels;
    const double weights[] = {0.6, 0.3, 0.1};
    double sum = 0;
    for (size_t i = 0; i < side * side; i++) {
        const size_t first = (region.left + x * side + i % side) * channels;
        const size_t row = region.top + y * side + i / side;
        double grey = channels < 3 ? image_get(image, first, row) : 0;
        for (size_t c = 0; channels >= 3 && c < 3; c++)
            grey += weights[c] * image_get(image, first + c, row);
        sum += isfinite(grey) ? grey : 0;
    }
    return sum / (double)(side * side);
}

static double sample(const gpuimg_image *image, const gi_pyramid *pyramid, double x, double y,
                     double spacing)
{
    const gi_region region = pyramid->region;
    const int level = (int)fmin(fmax(floor(log2(spacing)), 0), pyramid->shape.count - 1);
    const double last_x = (double)(region.width >> level) - 1;
    const double last_y = (double)(region.height >> level) - 1;
    const double u = fmin(fmax(ldexp(x + 0.5, -level) - 0.5, 0), last_x);
    const double v = fmin(fmax(ldexp(y + 0.5, -level) - 0.5, 0), last_y);
    double sum = 0;
    for (size_t row = (size_t)floor(v); row <= (size_t)ceil(v); row++)
        for (size_t column = (size_t)floor(u); column <= (size_t)ceil(u); column++)
            sum += (1 - fabs(u - (double)column)) * (1 - fabs(v - (double)row)) *
                   reference_level(image, region, level, column, row);
    return sum;
}

typedef struct strip {
    const gi_search *search;
    gpuimg_image greys, shades; /* these two with the margins */
    gpuimg_image slopes, evidence;
} strip;

static double grey_at(const strip *s, int ray, int place)
{
    const int rays = s->search->params.rays;
    return image_get(&s->greys, (size_t)place + GI_MARGIN, (size_t)((ray + rays) % rays));
}

static void unroll(const gpuimg_image *image, const gi_pyramid *pyramid, gi_oval guess, double roll,
                   const strip *s)
{
    const gi_search_params *p = &s->search->params;
    for (size_t ray = 0; ray < s->greys.layout.height; ray++) {
        const double angle = 2 * M_PI * ((double)ray + 0.5) / p->rays - M_PI / 2 + roll;
        const double radius =
            guess.r * (1 + guess.wide * cos(2 * angle) + guess.skew * sin(2 * angle));
        for (size_t i = 0; i < s->greys.layout.width; i++) {
            const double distance =
                radius * s->search->first * exp(((double)i - GI_MARGIN) * p->step);
            const double x = guess.x + distance * cos(angle);
            const double y = guess.y + distance * sin(angle);
            const bool is_inside = fmin(x, y) >= -0.5 && x <= (double)pyramid->region.width - 0.5 &&
                                   y <= (double)pyramid->region.height - 0.5;
            const double value = sample(image, pyramid, x, y, 1.8 * p->step * distance);
            const double grey = (value - pyramid->black) / (pyramid->peak - pyramid->black);
            image_set(&s->greys, i, ray, is_inside ? grey : NAN);
            image_set(&s->shades, i, ray, round(255 * sqrt(fmin(fmax(grey, 0), 1))));
        }
    }
}

static void weigh(const strip *s, double least, int ray, int place)
{
    const gi_search_params *p = &s->search->params;
    double sides[2] = {0};
    double across = 0;
    for (int d = -REACH; d <= REACH; d++) {
        const double before = grey_at(s, ray - 1, place + d);
        const double after = grey_at(s, ray + 1, place + d);
        across += (after - before) / (2 * REACH + 1);
        if (d != 0)
            sides[d > 0] += (before + 2 * grey_at(s, ray, place + d) + after) / (4 * REACH);
    }
    const double slope = sides[1] - sides[0];
    const double faint = p->faint * (fabs(sides[0] + sides[1]) / 2 + least);
    double weight = slope / sqrt(slope * slope + 9 * across * across + faint * faint);
    if (!(reference_statistic(&s->shades, (size_t)place + GI_MARGIN, (size_t)ray, 3, "kurtosis") <
          2))
        weight /= 2;
    if (s->search->first * exp(place * p->step) < p->nearest)
        return;
    image_set(&s->slopes, (size_t)place, (size_t)ray, isnan(weight) ? 0 : slope);
    image_set(&s->evidence, (size_t)place, (size_t)ray, weight);
}

/* Where a ray meets the circle of a curve and a span. */
static int place_of(const gi_search *search, int index, int ray)
{
    const gi_search_params *p = &search->params;
    const gi_point centre = search->offsets[index / p->spans];
    const double along = centre.x * search->rays[ray].x + centre.y * search->rays[ray].y;
    const double distance =
        along + sqrt(along * along + 1 - centre.x * centre.x - centre.y * centre.y);
    return index % p->spans + (int)lround(log(p->smallest * distance / search->first) / p->step);
}

/* What is off the image is filled in from the mean, until that no longer changes. */
static double score_of(const strip *s, int index)
{
    const gi_search_params *p = &s->search->params;
    double seen[2] = {0};
    double unseen[2] = {0};
    for (int ray = 0; ray < p->rays; ray++) {
        const double weight = 2 * s->search->rays[ray].weight;
        const double evidence =
            image_get(&s->evidence, (size_t)place_of(s->search, index, ray), (size_t)ray);
        if (isnan(evidence))
            unseen[2 * ray / p->rays] += weight;
        else
            seen[2 * ray / p->rays] += weight * evidence;
    }
    double halves[2] = {0};
    for (int round = 0; round < 100; round++)
        halves[round % 2] =
            seen[round % 2] + unseen[round % 2] * GI_UNSEEN_EVIDENCE * (halves[0] + halves[1]) / 2;
    return p->balance * fmin(halves[0], halves[1]) + (1 - p->balance) * (halves[0] + halves[1]) / 2;
}

static int elect(const strip *s)
{
    const gi_search *search = s->search;
    const gi_search_params *p = &search->params;
    int winner = 0;
    double best = -INFINITY;
    for (int i = 0; i < (int)search->curves.count * p->spans; i++) {
        const double score = search->offsets[i / p->spans].weight * score_of(s, i);
        winner = score > best ? i : winner;
        best = fmax(score, best);
    }
    return winner;
}

static gi_edge trace(const strip *s, int winner, int ray)
{
    const gi_search *search = s->search;
    const double *slopes =
        (const double *)((const char *)s->slopes.data + (size_t)ray * s->slopes.stride);
    const int expected = place_of(search, winner, ray);
    int best = 0;
    double most = -INFINITY;
    for (int i = 1; i < search->places - 1; i++) {
        const double farness = (double)(i - expected) / REACH;
        if (fabs(farness) <= 1 && slopes[i] * (1 - farness * farness / 2) > most) {
            most = slopes[i] * (1 - farness * farness / 2);
            best = i;
        }
    }
    gi_edge edge = {winner, (float)best, 0, (float)grey_at(s, ray, best - GI_MARGIN),
                    (float)grey_at(s, ray, best + GI_MARGIN)};
    const double bend = 2 * slopes[best] - slopes[best - 1] - slopes[best + 1];
    const double offset = (slopes[best + 1] - slopes[best - 1]) / (2 * bend);
    if (bend > 0 && fabs(offset) <= 1) {
        edge.place += (float)offset;
        edge.evidence = (float)image_get(&s->evidence, (size_t)best, (size_t)ray);
    }

    int count = 0;
    for (int i = expected - GI_MARGIN; i >= 0 || count == 0; i--, count++) {
        if (count > 0 && search->first * exp(i * search->params.step) < search->params.nearest)
            break;
        edge.within += (float)grey_at(s, ray, i);
    }
    edge.within /= (float)count;

    const int midway = (expected + (int)lround(log(1 / search->first) / search->params.step)) / 2;
    edge.prominence = (float)(grey_at(s, ray, expected + 2) - grey_at(s, ray, expected - 2) -
                              grey_at(s, ray, midway + 2) + grey_at(s, ray, midway - 2));
    return edge;
}

void reference_edges(const gpuimg_image *image, const gi_pyramid *pyramid, const gi_search *search,
                     gi_oval guess, double roll, gi_edge *edges)
{
    const int rays = search->params.rays;
    const gpuimg_layout layout = {(size_t)search->places + (size_t)2 * GI_MARGIN, (size_t)rays, 1,
                                  GPUIMG_F64};
    strip s = {search, image_blank(layout), image_blank(layout), image_blank(layout),
               image_blank(layout)};
    unroll(image, pyramid, guess, roll, &s);
    const double least = (pyramid->white - pyramid->black) / (pyramid->peak - pyramid->black) / 10;
    for (int i = 0; i < rays * search->places; i++)
        weigh(&s, least, i / search->places, i % search->places);
    const int winner = elect(&s);
    for (int ray = 0; ray < rays; ray++)
        edges[ray] = trace(&s, winner, ray);

    gpuimg_image *all[] = {&s.greys, &s.shades, &s.slopes, &s.evidence};
    for (size_t i = 0; i < sizeof all / sizeof all[0]; i++)
        gpuimg_image_free(all[i]);
}
