#include "iris/rings.h"

#include "base/size.h"
#include "moments/moments.h"

#include <math.h>

extern const gi_source gi_cl_iris_rings;

/* These two as in the kernel. */
typedef struct strip_shape {
    int32_t strips, rays;
    int32_t places;
    int32_t stride;
    int32_t nearest, origin;
    int32_t curves, spans;
    float spacing;
    float faint, minimum;
    float black, scale;
} strip_shape;

typedef struct guesses {
    gi_oval around[GI_MAX_GUESSES];
    float cosines[GI_MAX_GUESSES], sines[GI_MAX_GUESSES];
    int32_t first_span[GI_MAX_GUESSES], last_span[GI_MAX_GUESSES];
} guesses;

typedef struct strips {
    gi_program *program;
    strip_shape shape;
    guesses guesses;
    gpuimg_array *greys, *slopes, *evidence;
} strips;

static strip_shape shape_of(const gi_pyramid *pyramid, const gi_rings *rings)
{
    const gi_search *search = rings->search;
    const gi_search_params *p = &search->params;
    const double range = pyramid->peak - pyramid->black;
    return (strip_shape){
        .strips = (int32_t)rings->count,
        .rays = p->rays,
        .places = search->places,
        .stride = (int32_t)gi_round_up((size_t)search->places + (size_t)2 * GI_MARGIN, 64),
        .nearest = p->nearest > 0 ? (int32_t)ceil(log(p->nearest / search->first) / p->step) : 0,
        .origin = (int32_t)fmax(round(-log(search->first) / p->step), 0),
        .curves = (int32_t)search->curves.count,
        .spans = p->spans,
        .spacing = (float)(1.8 * p->step),
        .faint = (float)p->faint,
        .minimum = (float)(p->faint * (pyramid->white - pyramid->black) / range / 10),
        .black = (float)pyramid->black,
        .scale = (float)(1 / range),
    };
}

/* The span at which a radius is tried, or the nearest to it. */
static int32_t span_of(const gi_search_params *p, gi_oval guess, double radius)
{
    const double span = round(log(radius / (guess.r * p->smallest)) / p->step);
    return (int32_t)fmin(fmax(span, 0), p->spans - 1);
}

static guesses guesses_of(const gi_rings *rings)
{
    guesses g = {0};
    for (size_t i = 0; i < rings->count; i++) {
        g.around[i] = rings->guesses[i];
        g.cosines[i] = cosf(rings->rolls[i]);
        g.sines[i] = sinf(rings->rolls[i]);
        g.first_span[i] = span_of(&rings->search->params, g.around[i],
                                  fmax(rings->radii.minimum, rings->smallest[i]));
        g.last_span[i] = span_of(&rings->search->params, g.around[i], rings->radii.maximum);
    }
    return g;
}

static gpuimg_status weigh_edges(gi_work *work, const gi_pyramid *pyramid, gi_rings *rings,
                                 strips *s)
{
    const gi_search *search = rings->search;
    const size_t rows = rings->count * (size_t)s->shape.rays;
    const size_t columns = (size_t)search->places + (size_t)2 * GI_MARGIN;
    const size_t groups = gi_groups_for(s->program, rows * columns);
    const gpuimg_layout floats = {(size_t)s->shape.stride, rows, 1, GPUIMG_F32};
    GI_TRY(gi_array(work, &floats, &s->greys));
    GI_TRY(gi_array(work, &floats, &s->slopes));
    GI_TRY(gi_array(work, &floats, &s->evidence));
    gpuimg_array *shades = NULL;
    GI_TRY(gi_array(work, &(gpuimg_layout){columns, rows, 1, GPUIMG_U8}, &shades));
    GI_TRY(GI_LAUNCH(work, s->program, "unroll", groups, GI_ARRAY(pyramid->values),
                     GI_ARRAY(pyramid->shape_list), GI_STRUCT(s->shape), GI_STRUCT(s->guesses),
                     GI_ARRAY(search->ray_list), GI_ARRAY(search->distances), GI_ARRAY(s->greys),
                     GI_ARRAY(shades)));

    /* Windows straddle two strips only at 12 o'clock, where the rays count for little. */
    const gi_moments kurtosis = {GI_KURTOSIS, .radius = 3, .type = GPUIMG_U8, .low = 0, .high = 4};
    GI_TRY(gi_local_moments(work, shades, &kurtosis, &rings->kurtosis));
    return GI_LAUNCH(work, s->program, "weigh_edges", groups, GI_ARRAY(s->greys),
                     GI_ARRAY(rings->kurtosis), GI_STRUCT(s->shape), GI_ARRAY(s->slopes),
                     GI_ARRAY(s->evidence));
}

static gpuimg_status trace(gi_work *work, const gi_rings *rings, const strips *s, gi_edge *edges)
{
    const gi_curves *curves = &rings->search->curves;
    const size_t words = rings->count * curves->rows * sizeof *edges / sizeof(float);
    gpuimg_array *scores = NULL;
    gpuimg_array *list = NULL;
    GI_TRY(gi_vote(work, curves, s->evidence, &scores));
    GI_TRY(gi_list(work, GPUIMG_F32, words, NULL, &list));
    GI_TRY(GI_LAUNCH(work, s->program, "trace", rings->count, GI_ARRAY(s->greys),
                     GI_ARRAY(s->slopes), GI_ARRAY(s->evidence), GI_STRUCT(s->shape),
                     GI_STRUCT(s->guesses), GI_ARRAY(curves->shifts), GI_ARRAY(scores),
                     GI_ARRAY(list)));
    return gi_read(work, list, 0, words, edges);
}

gpuimg_status gi_find_rings(gi_work *work, const gi_pyramid *pyramid, gi_rings *rings)
{
    if (rings->count == 0)
        return GPUIMG_OK;
    strips s = {.shape = shape_of(pyramid, rings), .guesses = guesses_of(rings)};
    gi_edge edges[GI_MAX_GUESSES * GI_MAX_RAYS];
    GI_TRY(gi_program_get(work, &gi_cl_iris_rings, &s.program, "%s", ""));
    GI_TRY(weigh_edges(work, pyramid, rings, &s));
    GI_TRY(trace(work, rings, &s, edges));
    for (size_t i = 0; i < rings->count; i++)
        rings->found[i] = gi_fit_outline(rings->search, rings->guesses[i], rings->rolls[i],
                                         edges + i * (size_t)s.shape.rays);
    return GPUIMG_OK;
}

gpuimg_status gi_sample_strips(gi_work *work, const gi_pyramid *pyramid, const gi_polar_grid *grid,
                               const gi_oval *around, size_t count, gpuimg_array **greys)
{
    const strip_shape shape = {
        .strips = (int32_t)count,
        .rays = grid->rays,
        .places = grid->places - 2 * GI_MARGIN,
        .stride = grid->places,
        .spacing = grid->spacing,
        .black = (float)pyramid->black,
        .scale = (float)(1 / (pyramid->white - pyramid->black)),
    };
    guesses g = {0};
    for (size_t i = 0; i < count; i++) {
        g.around[i] = around[i];
        g.cosines[i] = 1;
    }
    const gpuimg_layout layout = {(size_t)grid->places, count * (size_t)grid->rays, 1, GPUIMG_F32};
    gi_program *program = NULL;
    GI_TRY(gi_program_get(work, &gi_cl_iris_rings, &program, "%s", ""));
    GI_TRY(gi_array(work, &layout, greys));
    return GI_LAUNCH(work, program, "unroll", gi_groups_for(program, layout.width * layout.height),
                     GI_ARRAY(pyramid->values), GI_ARRAY(pyramid->shape_list), GI_STRUCT(shape),
                     GI_STRUCT(g), GI_ARRAY(grid->directions), GI_ARRAY(grid->distances),
                     GI_ARRAY(*greys), GI_ARRAY(NULL));
}
