/*
 * The one kernel that applies an operator A:
 *
 *     out = keep x + carry y + step (b - A x) / D
 *
 * With suitable factors it is a product, a residual, and a step of Jacobi's, Gauss-Seidel's or
 * Chebyshev's iteration. Any of x, y and b may be NULL for zero, and `out` may be y or b.
 *
 * A x is formed from the differences between neighbours, and the sums of A's rows. In a stiff
 * system the centre minus its neighbours would be lost to cancellation.
 *
 * The host defines KIND and ROWS, and for a stencil RADIUS_X, RADIUS_Y and PATTERN: 1 for each
 * weight in use.
 */
#include "device/prelude.cl"
#include "solve/plane.cl"

#include "solve/conduction.cl"
#include "solve/window.cl"

/* As in lib/solve/system.h. */
#define STENCIL 0
#define CONDUCTION 1
#define LINKS 2

enum {
    DIVIDE_BY_ONE,
    DIVIDE_BY_DIAGONAL,
    DIVIDE_BY_BOUND, /* half the row's magnitudes, so that D^-1 A has no eigenvalue above 2 */
};

typedef struct {
    grid vectors;
    grid coefficients;
    int has_leaks;
    int divisor;
    int colours, colour; /* if there are colours, only the pixels of one take the step */
} layout;

typedef struct {
    real keep, carry, step;
    real mass, scale; /* A = mass I + scale L. A stencil's mass is the sum of its weights. */
    real2 ghost;
} factors;

typedef struct {
    vector product, divisor;
} row_of_a;

DEFINE_ROW_READER(read_x, STORED, DECODE, RADIUS_X)

#if KIND == STENCIL
#define COLUMNS (2 * RADIUS_X + 1)

static constant char pattern[] = {PATTERN};

/* Near the edge, the ghosts that mirror a pixel itself add to its diagonal. */
static real diagonal_at(global const real *weights, grid g, real2 ghost, int x, int y)
{
    real sum = 0;
    for (int dy = -RADIUS_Y; dy <= RADIUS_Y; dy++)
        for (int dx = -RADIUS_X; dx <= RADIUS_X; dx++)
            if (mirror(x + dx, g.width) == x && mirror(y + dy, g.height) == y)
                sum += weights[(dy + RADIUS_Y) * COLUMNS + dx + RADIUS_X] *
                       ghost_factor(x + dx, g.width, ghost.x) *
                       ghost_factor(y + dy, g.height, ghost.y);
    return sum;
}

INLINE row_of_a apply(global const real *restrict weights, global const STORED *plane, vector own,
                      layout l, factors f, int x, int y, const bool inner)
{
    vector sum = 0;
    if (plane) {
#if RADIUS_Y <= 3
        UNROLL
#endif
        for (int row = 0; row <= 2 * RADIUS_Y; row++) {
            vector shifted[COLUMNS];
            read_x(plane, l.vectors, f.ghost, x, y + row - RADIUS_Y, inner, shifted);
            UNROLL
            for (int column = 0; column < COLUMNS; column++)
                if (pattern[row * COLUMNS + column])
                    sum += weights[row * COLUMNS + column] * (shifted[column] - own);
        }
    }
    row_of_a result = {f.mass * own + sum, weights[RADIUS_Y * COLUMNS + RADIUS_X]};
    if (!inner && l.divisor == DIVIDE_BY_DIAGONAL) {
        real diagonals[WIDTH];
        for (int i = 0; i < WIDTH; i++)
            diagonals[i] =
                diagonal_at(weights, l.vectors, f.ghost, min(x + i, l.vectors.width - 1), y);
        result.divisor = lanes_from(diagonals);
    }
    return result;
}
#else
DEFINE_ROW_READER(read_coefficients, REAL, AS_IS, 1)

/* The links from each pixel to its neighbours, and from there to nowhere. */
typedef struct {
    vector weights[3][3];
    vector leak;
    vector is_free; /* 1, or 0 for a fixed pixel */
} links;

#if KIND == CONDUCTION
INLINE links links_at(global const real *conductivity, layout l, int x, int y, const bool inner)
{
    links all = {.leak = 0};
    UNROLL
    for (int row = 0; row < 3; row++)
        read_coefficients(conductivity, l.coefficients, 1, x, y + row - 1, inner, all.weights[row]);
    const vector own = all.weights[1][1];
    UNROLL
    for (int i = 0; i < 9; i++)
        all.weights[i / 3][i % 3] = i == 4 ? 0 : CONDUCTANCE(own, all.weights[i / 3][i % 3]);
    all.is_free = signbit(own) ? (vector)0 : (vector)1;
    return all;
}
#else
/* The planes hold the links to the east, south, south-east and south-west, then perhaps leaks. */
INLINE links links_at(global const real *planes, layout l, int x, int y, const bool inner)
{
    const grid g = l.coefficients;
    const long plane = (long)g.stride * g.height;
    vector east[3], south[3], falling[3], rising[3];
    read_coefficients(planes, g, 0, x, y, inner, east);
    read_coefficients(planes + plane, g, 0, x, y - 1, inner, south);
    read_coefficients(planes + 2 * plane, g, 0, x, y - 1, inner, falling);
    read_coefficients(planes + 3 * plane, g, 0, x, y - 1, inner, rising);
    return (links){
        .weights = {{falling[0], south[1], rising[2]},
                    {east[0], (vector)0, east[1]},
                    {VECTOR_AT(planes + 3 * plane, g, x, y), VECTOR_AT(planes + plane, g, x, y),
                     VECTOR_AT(planes + 2 * plane, g, x, y)}},
        .leak = l.has_leaks ? VECTOR_AT(planes + 4 * plane, g, x, y) : 0,
        .is_free = 1,
    };
}
#endif

/* A fixed pixel gets a divisor of 0, which takes it out of the step. */
INLINE row_of_a apply(global const real *restrict coefficients, global const STORED *plane,
                      vector own, layout l, factors f, int x, int y, const bool inner)
{
    links all = links_at(coefficients, l, x, y, inner);
    vector sum = all.leak * own;
    if (plane) {
        UNROLL
        for (int row = 0; row < 3; row++) {
            vector shifted[3];
            read_x(plane, l.vectors, f.ghost, x, y + row - 1, inner, shifted);
            UNROLL
            for (int column = 0; column < 3; column++)
                if (row != 1 || column != 1)
                    sum += all.weights[row][column] * (own - shifted[column]);
        }
    }
    if (l.divisor == DIVIDE_BY_ONE)
        return (row_of_a){f.mass * own + f.scale * sum, all.is_free};

    vector diagonal = all.leak;
    UNROLL
    for (int i = 0; i < 9; i++) {
        vector weight = all.weights[i / 3][i % 3];
        if (l.divisor == DIVIDE_BY_BOUND)
            weight = weight > 0 ? weight : 0;
        if (KIND == CONDUCTION &&
            !inner) { /* a link to a pixel's own mirror image carries nothing */
            const ints across = OWN_LANES + x + i % 3 - 1;
            const int down = y + i / 3 - 1;
            const ints same_column =
                i % 3 == 1 ? (ints)-1 : (across < 0) | (across >= l.vectors.width);
            if (i / 3 == 1 || down < 0 || down >= l.vectors.height)
                weight = to_flags(same_column) ? weight * (1 - f.ghost.x) : weight;
        }
        diagonal += weight;
    }
    return (row_of_a){f.mass * own + f.scale * sum, (f.mass + f.scale * diagonal) * all.is_free};
}
#endif

/* 1 in the lanes of the colour in hand. Two colours are a chessboard; n^2 repeat in squares of n.
 */
INLINE vector has_colour(layout l, int x, int y)
{
    const int side = max(RADIUS_X, RADIUS_Y) + 1;
    const ints across = OWN_LANES + x;
    const ints colour = l.colours == 2 ? (across + y) & 1 : across % side + y % side * side;
    return -to_vector(colour == l.colour);
}

INLINE vector read_own(global const STORED *plane, grid g, int x, int y)
{
    return plane ? DECODE(to_vector(*(global const stored_vector *)AT(plane, g, x, y))) : 0;
}

INLINE vector take_step(vector own, row_of_a a, global const STORED *ys, global const STORED *b,
                        layout l, factors f, int x, int y)
{
    /* This is exact where x and y agree, as in a fixed pixel, if keep and carry add up to 1. */
    const vector kept = (f.keep + f.carry) * own + f.carry * (read_own(ys, l.vectors, x, y) - own);
    vector residual = read_own(b, l.vectors, x, y) - a.product;
    if (l.divisor != DIVIDE_BY_ONE)
        residual = a.divisor > 0 ? residual / a.divisor : 0;
    else if (KIND == CONDUCTION)
        residual *= a.divisor;
    if (l.colours)
        residual *= has_colour(l, x, y);
    return kept + f.step * residual;
}

/* Sweeps `rows` vectors, one below the other. All their loads come before the first store. */
INLINE void sweep_at(global const real *coefficients, global const STORED *xs,
                     global const STORED *ys, global const STORED *b, global STORED *out, layout l,
                     factors f, int x, int y, const bool inner, const int rows)
{
    vector own[ROWS];
    row_of_a a[ROWS];
    UNROLL
    for (int i = 0; i < rows; i++) {
        own[i] = read_own(xs, l.vectors, x, y + i);
        a[i] = apply(coefficients, xs, own[i], l, f, x, y + i, inner);
    }
    UNROLL
    for (int i = 0; i < rows; i++)
        own[i] = take_step(own[i], a[i], ys, b, l, f, x, y + i);
    UNROLL
    for (int i = 0; i < rows; i++)
        *(global stored_vector *)AT(out, l.vectors, x, y + i) =
            ENCODE(inner ? own[i] : within(own[i], l.vectors, x));
}

INLINE void sweep_anywhere(global const real *coefficients, global const STORED *xs,
                           global const STORED *ys, global const STORED *b, global STORED *out,
                           layout l, factors f, int x, int y)
{
    if (is_inner(l.vectors, x, y, RADIUS_X, RADIUS_Y))
        sweep_at(coefficients, xs, ys, b, out, l, f, x, y, true, 1);
    else if (x < l.vectors.width)
        sweep_at(coefficients, xs, ys, b, out, l, f, x, y, false, 1);
    else
        *(global stored_vector *)AT(out, l.vectors, x, y) = 0;
}

/* A work-item takes `rows` rows: 1, or ROWS, which keeps more loads in flight on a large plane. */
KERNEL sweep(global const real *restrict coefficients, global const STORED *restrict xs,
             global const STORED *ys, global const STORED *b, global STORED *out, layout l,
             real8 given, int rows)
{
    const factors f = {given.s0, given.s1, given.s2, given.s3, given.s4, given.s56};
    const grid g = l.vectors;
#if STRIPS
    /* The commonest sweep gets a loop of its own over the inside of a row, with nothing to decide.
     */
    const bool is_plain = xs && l.divisor == DIVIDE_BY_ONE && !l.colours;
    FOR_EACH (column, y, g.stride / WIDTH, g.height) {
        if (is_plain && is_inner(g, column * WIDTH, y, RADIUS_X, RADIUS_Y))
            for (; (column + 2) * WIDTH + RADIUS_X <= g.width; column++)
                sweep_at(coefficients, xs, ys, b, out, l, f, column * WIDTH, y, true, 1);
        sweep_anywhere(coefficients, xs, ys, b, out, l, f, column * WIDTH, y);
    }
#else
    FOR_EACH (column, block, g.stride / WIDTH,
              rows == 1 ? g.height : (g.height + ROWS - 1) / ROWS) {
        const int x = column * WIDTH;
        const int top = block * rows;
        const bool is_plain = xs && rows == ROWS && is_inner(g, x, top, RADIUS_X, RADIUS_Y) &&
                              top + ROWS + RADIUS_Y <= g.height;
        if (is_plain)
            sweep_at(coefficients, xs, ys, b, out, l, f, x, top, true, ROWS);
        for (int y = top; !is_plain && y < min(top + rows, g.height); y++)
            sweep_anywhere(coefficients, xs, ys, b, out, l, f, x, y);
    }
#endif
}
