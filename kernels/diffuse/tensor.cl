/*
 * From an image to the links of its diffusion operator, in five passes.
 *
 * Bilinear elements lie between the pixels' centres: element (x, y) is the top left corner of pixel
 * (x, y). Tensors are kept for the elements and a margin of MARGIN around them, taken from the
 * mirrored image, so that blurring them needs no rule for the border. Each of a tensor's three
 * numbers (xx, xy, yy) has a plane of its own. The host defines HAS_HOLES as 1 if a mask marks
 * missing pixels with 0.
 */
#include "device/prelude.cl"

#if STRIPS && !IS_DOUBLE
#define WIDTH 16
#endif
#include "solve/plane.cl"

#include "diffuse/curve.cl"
#include "solve/window.cl"

#define MARGIN 4

/* How much an element resists twisting: 0 is one-point quadrature, 1/12 exact, 1/4 nodal. */
#define HOURGLASS 0.125f

DEFINE_ROW_READER(read_1, REAL, AS_IS, 1)
DEFINE_ROW_READER(read_2, REAL, AS_IS, 2)
DEFINE_ROW_READER(read_margin, REAL, AS_IS, MARGIN)

#define PART(tensors, g, part) ((tensors) + (long)(part) * (g).stride * (g).height)

/* The weight at a distance, of a Gaussian given from its middle outwards. */
#define GAUSSIAN(k, d)      \
    ((d) == 0      ? (k).s0 \
     : abs(d) == 1 ? (k).s1 \
     : abs(d) == 2 ? (k).s2 \
     : abs(d) == 3 ? (k).s3 \
                   : (k).s4)

INLINE vector blur_five(const vector *row, real8 gaussian)
{
    return gaussian.s0 * row[2] + gaussian.s1 * (row[1] + row[3]) + gaussian.s2 * (row[0] + row[4]);
}

/* A CPU loads two vectors that cover all the neighbours, and shuffles the rest out of them. */
#if WIDTH == 16 && CLANG_VECTORS
#define SHUFFLES 1

/* Blurs along a row, given the vectors that lie `radius` to the left and to the right. */
INLINE vector blur_between(vector left, vector right, const int radius, real8 gaussian)
{
    vector sum = 0;
    UNROLL
    for (int d = -radius; d <= radius; d++) {
        vector shifted;
        UNROLL
        for (int i = 0; i < WIDTH; i++)
            shifted[i] = radius + d + i < WIDTH ? left[radius + d + i] : right[d + i - radius];
        sum += GAUSSIAN(gaussian, d) * shifted;
    }
    return sum;
}
#else
#define SHUFFLES 0
#endif

/* With holes, this is a normalised convolution: NaN where no pixel is near. */
INLINE vector presmooth_at(global const real *u, global const real *mask, grid g, real8 gaussian,
                           int x, int y, const bool inner)
{
#if SHUFFLES && !HAS_HOLES
    if (inner) {
        vector left[5], right[5];
        UNROLL
        for (int i = 0; i < 5; i++) {
            left[i] = LOAD(REAL, AT(u, g, x - 2, y + i - 2));
            right[i] = LOAD(REAL, AT(u, g, x + 2, y + i - 2));
        }
        return blur_between(blur_five(left, gaussian), blur_five(right, gaussian), 2, gaussian);
    }
#endif
    vector sum = 0;
    vector weight = 0;
    UNROLL
    for (int dy = -2; dy <= 2; dy++) {
        vector row[5];
        read_2(u, g, 1, x, y + dy, inner, row);
#if HAS_HOLES
        vector present[5];
        read_2(mask, g, 1, x, y + dy, inner, present);
        for (int i = 0; i < 5; i++)
            row[i] = present[i] > 0 ? row[i] : 0;
        weight += GAUSSIAN(gaussian, dy) * blur_five(present, gaussian);
#endif
        sum += GAUSSIAN(gaussian, dy) * blur_five(row, gaussian);
    }
    return HAS_HOLES ? sum / weight : sum;
}

KERNEL presmooth(global const real *restrict u, global const real *restrict mask,
                 global real *restrict smooth, grid g, real8 gaussian)
{
    FOR_EACH (column, y, g.stride / WIDTH, g.height) {
        const int x = column * WIDTH;
        VECTOR_AT(smooth, g, x, y) =
            is_inner(g, x, y, 2, 2) ? presmooth_at(u, mask, g, gaussian, x, y, true)
                                    : within(presmooth_at(u, mask, g, gaussian, x, y, false), g, x);
    }
}

/* The four pixels of an element. */
typedef struct {
    vector north_west, north_east, south_west, south_east;
} corners;

INLINE corners corners_at(global const real *plane, grid g, int x, int y)
{
    vector above[3], below[3];
    if (is_inner(g, x, y, 1, 1)) {
        read_1(plane, g, 1, x, y - 1, true, above);
        read_1(plane, g, 1, x, y, true, below);
    } else {
        read_1(plane, g, 1, x, y - 1, false, above);
        read_1(plane, g, 1, x, y, false, below);
    }
    return (corners){above[0], above[1], below[0], below[1]};
}

/*
 * The sum of the components' structure tensors, over the noise's curve at the first one's value.
 * `factors` multiply each component's differences.
 */
KERNEL structure(global const real *restrict first, global const real *restrict second,
                 global const real *restrict third, grid g, global real *restrict tensors, grid t,
                 real8 factors, real8 knots, real8 slopes)
{
    FOR_EACH (column, row, t.stride / WIDTH, t.height) {
        const int x = column * WIDTH - MARGIN;
        const int y = row - MARGIN;
        vector parts[3] = {0, 0, 0};
        vector brightness = 0;
        ROLLED_ON_CPU
        for (int c = 0; c < 3; c++) {
            if (c > 0 && !second)
                break;
            const corners v = corners_at(c == 0 ? first : c == 1 ? second : third, g, x, y);
            const real factor = c == 0 ? factors.s0 : c == 1 ? factors.s1 : factors.s2;
            const vector falling_sum = v.north_west + v.south_east;
            const vector rising_sum = v.north_east + v.south_west;
            const vector falling = (v.south_east - v.north_west) * factor;
            const vector rising = (v.north_east - v.south_west) * factor;
            const vector across = (falling + rising) / 2;
            const vector down = (falling - rising) / 2;
            const vector twist = (falling_sum - rising_sum) * factor;
            parts[0] += across * across + HOURGLASS * twist * twist;
            parts[1] += across * down;
            parts[2] += down * down + HOURGLASS * twist * twist;
            brightness = c == 0 ? (falling_sum + rising_sum) / 4 : brightness;
        }
        const vector inverse = 1 / curve_at(knots, slopes, brightness);
        UNROLL
        for (int i = 0; i < 3; i++)
            VECTOR_AT(PART(tensors, t, i), t, column * WIDTH, row) =
                HAS_HOLES ? (brightness == brightness ? parts[i] * inverse : 0)
                          : parts[i] * inverse;
    }
}

/* Blurs along the rows, and moves the elements left by the margin. */
KERNEL blur_rows(global const real *restrict tensors, global real *restrict blurred, grid t,
                 real8 gaussian)
{
    FOR_EACH (column, y, (t.width - 2 * MARGIN + WIDTH - 1) / WIDTH, 3 * t.height) {
#if SHUFFLES
        global const real *first = AT(tensors, t, column * WIDTH, y);
        const vector sum =
            blur_between(LOAD(REAL, first), LOAD(REAL, first + 2 * MARGIN), MARGIN, gaussian);
#else
        vector row[2 * MARGIN + 1];
        read_margin(tensors, t, 0, column * WIDTH + MARGIN, y, true, row);
        vector sum = gaussian.s0 * row[MARGIN];
        UNROLL
        for (int d = 1; d <= MARGIN; d++)
            sum += GAUSSIAN(gaussian, d) * (row[MARGIN - d] + row[MARGIN + d]);
#endif
        VECTOR_AT(blurred, t, column * WIDTH, y) = sum;
    }
}

/*
 * Turns a structure tensor J into a diffusion tensor D with the same axes. Across an edge, along
 * J's larger eigenvalue, diffusion stops sooner than along it.
 */
INLINE void steer(vector *xx, vector *xy, vector *yy, int is_isotropic)
{
    const vector trace = *xx + *yy;
    if (is_isotropic) {
        *xx = *yy = 1 / (1 + trace);
        *xy = 0;
        return;
    }
    const vector difference = *xx - *yy;
    const vector gap = min(sqrt(difference * difference + 4 * *xy * *xy), trace);
    const vector brake = 1 + (trace + gap) / 2;
    const vector across = 1 / (brake * brake);
    const vector along = 1 / (1 + (trace - gap));
    /* The floor keeps D continuous where J has no direction. */
    const vector skew = (across - along) / max(gap, 1e-3f * trace + 1e-20f);
    *xx = (across + along + skew * difference) / 2;
    *yy = (across + along - skew * difference) / 2;
    *xy *= skew;
}

/*
 * Blurs down the columns, moves the elements up by the margin, and makes them diffusion tensors. An
 * element with a missing pixel conducts nothing.
 */
KERNEL blur_and_steer(global const real *restrict blurred, global real *restrict tensors, grid t,
                      real8 gaussian, int is_isotropic, float2 linear,
                      global const real *restrict mask, grid g)
{
    FOR_EACH (column, y, (t.width - 2 * MARGIN + WIDTH - 1) / WIDTH, t.height - 2 * MARGIN) {
        const int x = column * WIDTH;
        vector parts[3];
        UNROLL
        for (int i = 0; i < 3; i++) {
            global const real *part = PART(blurred, t, i);
            parts[i] = gaussian.s0 * VECTOR_AT(part, t, x, y + MARGIN);
            UNROLL
            for (int d = 1; d <= MARGIN; d++)
                parts[i] += GAUSSIAN(gaussian, d) * (VECTOR_AT(part, t, x, y + MARGIN - d) +
                                                     VECTOR_AT(part, t, x, y + MARGIN + d));
        }
        const vector fraction = linear_fraction((real2)(linear.x, linear.y), parts[0] + parts[2]);
        steer(&parts[0], &parts[1], &parts[2], is_isotropic);
        vector present = 1;
#if HAS_HOLES
        const corners m = corners_at(mask, g, x, y);
        present = m.north_west * m.north_east * m.south_west * m.south_east;
#endif
        UNROLL
        for (int i = 0; i < 3; i++)
            VECTOR_AT(PART(tensors, t, i), t, x, y) =
                present * (parts[i] + fraction * ((real)(i != 1) - parts[i]));
    }
}

/* What an element adds to the links along its sides and its diagonals. */
typedef struct {
    vector xx, yy;
    vector level, upright, falling, rising;
} element;

/* Its energy is g^T D g + k twist^2 with k >= 0, so the operator is positive though a link need not
 * be. */
INLINE element element_at(global const real *tensors, grid t, int x, int y, const int right)
{
    vector parts[3];
    UNROLL
    for (int i = 0; i < 3; i++) {
        global const real *at = AT(PART(tensors, t, i), t, x, y);
        parts[i] = right ? LOAD(REAL, at + 1) : *(global const vector *)at;
    }
    const vector xx = parts[0], xy = parts[1], yy = parts[2];
    const vector k = HOURGLASS * (xx + yy - 2 * fabs(xy));
    return (element){xx,
                     yy,
                     k + (xx - yy) / 4,
                     k - (xx - yy) / 4,
                     (xx + yy) / 4 + xy / 2 - k,
                     (xx + yy) / 4 - xy / 2 - k};
}

/* Half of an element on the border lies inside, and links only the two pixels there. */
KERNEL assemble(global const real *restrict tensors, grid t, global real *restrict links, grid g)
{
    FOR_EACH (column, y, g.stride / WIDTH, g.height) {
        const int x = column * WIDTH;
        const element north_east = element_at(tensors, t, x, y, 1);
        const element south_east = element_at(tensors, t, x, y + 1, 1);
        const element south_west = element_at(tensors, t, x, y + 1, 0);
        const bool is_top = y == 0;
        const bool is_bottom = y == g.height - 1;
        const flags is_left = to_flags(OWN_LANES + x == 0);
        const flags is_right = to_flags(OWN_LANES + x >= g.width - 1);

        const vector east = (is_top ? north_east.xx / 2 : north_east.level) +
                            (is_bottom ? south_east.xx / 2 : south_east.level);
        const vector south = (is_left ? south_west.yy / 2 : south_west.upright) +
                             (is_right ? south_east.yy / 2 : south_east.upright);
        const vector all[4] = {is_right ? 0 : east, south, is_right ? 0 : south_east.falling,
                               is_left ? 0 : south_west.rising};
        UNROLL
        for (int i = 0; i < 4; i++)
            VECTOR_AT(PART(links, g, i), g, x, y) =
                i > 0 && is_bottom ? (vector)0 : within(all[i], g, x);
    }
}
