/*
 * Finding an outline near a guess. The image is unrolled around the guess into a strip: a row for
 * each ray, and along it places whose distances grow by a constant factor. Every length then scales
 * with the eye, and all circles with the same offset relative to their radius are one curve, moved
 * along the rows. Several strips lie one below the other.
 */
#include "device/prelude.cl"
#include "iris/grid.cl"
#include "iris/levels.cl"
#include "iris/oval.cl"
#include "parallel/group.cl"

/* Places at each end of a strip's rows that only serve to measure slopes and greys. */
#define MARGIN 4

/* Places on each side that measure a slope, and that are searched for the steepest. */
#define SEARCH_RADIUS 3

typedef struct {
    int strips, rays;
    int places;           /* in a row of slopes or evidence */
    int stride;           /* of every array here, in its own samples */
    int nearest;          /* the first place that may hold evidence */
    int origin;           /* the place of the guess itself, which is not before the first */
    int curves, spans;    /* as in iris/vote.cl */
    float spacing;        /* of samples, relative to their distance */
    float faint, minimum; /* a slope counts for little below faint * grey + minimum */
    float black, scale;   /* (value - black) * scale is a grey, from 0 to 1 */
} strip_shape;

typedef struct {
    oval around[16];
    float cosines[16], sines[16]; /* of the angles by which their rays are turned */
    int first_span[16], last_span[16];
} guesses;

/* `shades`, unless NULL, gets the strips in 8 bits, with more of them for the dark greys. */
KERNEL unroll(global const float *values, global const pyramid *p, strip_shape s, guesses g,
              global const float2 *rays, global const float *distances, global float *strips,
              global uchar *shades)
{
    EACH_PLACE (place, row, s.places + 2 * MARGIN, s.strips * s.rays, WIDTH) {
        const int strip = row / s.rays;
        const oval o = g.around[strip];
        const float2 upright = rays[row % s.rays];
        const float2 ray =
            g.cosines[strip] * upright + g.sines[strip] * (float2)(-upright.y, upright.x);
        const floats distance = oval_radius(o, ray) * LOAD(float, distances + place);
        const floats x = o.x + distance * ray.x;
        const floats y = o.y + distance * ray.y;
        const floats grey =
            (sample_pyramid(values, p, x, y, distance * s.spacing) - s.black) * s.scale;
        STORE(float, strips + row * s.stride + place, on_image(grey, p, x, y));
        if (shades)
            STORE(uchar, shades + row * s.stride + place, to_bytes(sqrt(larger(grey, 0))));
    }
}

/*
 * A slope is the rise in brightness outwards. Evidence is near 1 where the gradient points along
 * the ray, so that a lid or a glint counts no more than the soft edge of an iris; but it fades for
 * very faint slopes. It is halved outside the arcs where the kurtosis is below 2.
 * Off the image, evidence is NaN.
 */
KERNEL weigh_edges(global const float *strips, global const uchar *kurtosis, strip_shape s,
                   global float *slopes, global float *evidence)
{
    EACH_PLACE (place, row, s.places, s.strips * s.rays, WIDTH) {
        const int ray = row % s.rays;
        const int at = row * s.stride + place;
        global const float *own = strips + at + MARGIN;
        global const float *before = own + (ray > 0 ? -1 : s.rays - 1) * s.stride;
        global const float *after = own + (ray + 1 < s.rays ? 1 : 1 - s.rays) * s.stride;
        floats inner = 0;
        floats outer = 0;
        floats across = LOAD(float, after) - LOAD(float, before);
        UNROLL
        for (int i = 1; i <= SEARCH_RADIUS; i++) {
            inner += LOAD(float, before - i) + 2 * LOAD(float, own - i) + LOAD(float, after - i);
            outer += LOAD(float, before + i) + 2 * LOAD(float, own + i) + LOAD(float, after + i);
            across += LOAD(float, after - i) - LOAD(float, before - i);
            across += LOAD(float, after + i) - LOAD(float, before + i);
        }
        const floats slope = (outer - inner) * (0.25f / SEARCH_RADIUS);
        const floats turn = across * (3.0f / (2 * SEARCH_RADIUS + 1));
        const floats faint = fabs(outer + inner) * (s.faint * 0.125f / SEARCH_RADIUS) + s.minimum;
        floats weight = slope / sqrt(slope * slope + turn * turn + faint * faint);
        weight = IS_ARC(CONVERT(int, LOAD(uchar, kurtosis + at + MARGIN))) ? weight : weight / 2;
        const ints is_near = OWN_LANES + place < s.nearest;
        STORE(float, slopes + at, is_near || weight != weight ? 0 : slope);
        STORE(float, evidence + at, is_near ? 0 : weight);
    }
}

/* A score and its index. Of equal scores, the first wins. */
#define BETTER(a, b) ((a).x > (b).x || ((a).x == (b).x && (a).y < (b).y) ? (a) : (b))
DEFINE_GROUP_REDUCE(group_best, float2, BETTER)

/* As gi_edge. */
typedef struct {
    int winner;
    float place;
    float evidence;
    float inner, outer;
    float within;
    float prominence;
} edge;

/* The place near `expected` with the steepest slope, where the farthest count half. */
INLINE int steepest(global const float *slopes, strip_shape s, int expected)
{
    int best = expected;
    float maximum = -INFINITY;
    for (int d = max(-SEARCH_RADIUS, 1 - expected);
         d <= min(SEARCH_RADIUS, s.places - 2 - expected); d++) {
        const float score =
            slopes[expected + d] * (1 - d * d * (0.5f / (SEARCH_RADIUS * SEARCH_RADIUS)));
        best = score > maximum ? expected + d : best;
        maximum = score > maximum ? score : maximum;
    }
    return best;
}

INLINE edge trace_ray(global const float *strip, global const float *slopes,
                      global const float *evidence, strip_shape s, int expected)
{
    const int best = steepest(slopes, s, expected);
    const float bend = 2 * slopes[best] - slopes[best - 1] - slopes[best + 1];
    const float offset = bend > 0 ? (slopes[best + 1] - slopes[best - 1]) / (2 * bend) : INFINITY;
    const bool is_peak = fabs(offset) <= 1;

    /* The strip's own places lie MARGIN further on. */
    const int first = min(s.nearest + MARGIN, expected);
    float sum = 0;
    for (int i = first; i <= expected; i++)
        sum += strip[i];
    global const float *own = strip + expected + MARGIN;
    global const float *midway = strip + (s.origin + expected) / 2 + MARGIN;
    return (edge){
        .place = is_peak ? best + offset : best,
        .evidence = is_peak ? evidence[best] : 0,
        .inner = strip[best],
        .outer = strip[best + 2 * MARGIN],
        .within = sum / (expected - first + 1),
        .prominence = (own[2] - own[-2]) - (midway[2] - midway[-2]),
    };
}

/* A group takes one strip. It picks the best score, and finds the edge along that curve. */
KERNEL trace(global const float *strips, global const float *slopes, global const float *evidence,
             strip_shape s, guesses g, global const uint *shifts, global const float *scores,
             global edge *edges)
{
    local float2 scratch[GROUP];
    const int strip = get_group_id(0);
    global const float *own = scores + strip * s.curves * s.spans;
    float2 best = (float2)(-INFINITY, 0);
    for (int curve = get_local_id(0); curve < s.curves; curve += GROUP)
        for (int i = g.first_span[strip]; i <= g.last_span[strip]; i++)
            if (own[curve * s.spans + i] > best.x)
                best = (float2)(own[curve * s.spans + i], curve * s.spans + i);
    const int winner = group_best(best, scratch).y;

    for (int ray = get_local_id(0); ray < s.rays; ray += GROUP) {
        const int row = strip * s.rays + ray;
        const int expected = winner % s.spans + shifts[winner / s.spans * s.rays + ray];
        edge e = trace_ray(strips + row * s.stride, slopes + row * s.stride,
                           evidence + row * s.stride, s, expected);
        e.winner = winner;
        edges[row] = e;
    }
}
