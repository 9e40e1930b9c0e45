/* Constant stencils on the host: the standard ones, their algebra, and their eigenvalues. */
#ifndef GI_SOLVE_STENCIL_H
#define GI_SOLVE_STENCIL_H

#include <stdbool.h>
#include <stddef.h>

#define GI_MAX_RADIUS 15

/* (A x)(p) is the sum of weight(d) x(p + d). */
typedef struct gi_stencil {
    int radius_x, radius_y;
    double weights[2 * GI_MAX_RADIUS + 1][2 * GI_MAX_RADIUS + 1];
} gi_stencil;

#define GI_WEIGHT(stencil, dx, dy) ((stencil)->weights[GI_MAX_RADIUS + (dy)][GI_MAX_RADIUS + (dx)])

/* Visits every offset within a stencil's radii, row by row. */
#define GI_FOR_OFFSETS(stencil, dx, dy)                                       \
    for (int(dy) = -(stencil)->radius_y; (dy) <= (stencil)->radius_y; (dy)++) \
        for (int(dx) = -(stencil)->radius_x; (dx) <= (stencil)->radius_x; (dx)++)

gi_stencil gi_identity_stencil(void);

/* Minus the five-point Laplacian. */
gi_stencil gi_five_point_stencil(void);

/* The stiffness matrix of bilinear elements (Rumpf and Strzodka, section 6). */
gi_stencil gi_nine_point_stencil(void);

/* The five-point mean that blurs in Tikhonov restoration. */
gi_stencil gi_blur_stencil(void);

/* p A + q B. */
gi_stencil gi_stencil_axpby(double p, const gi_stencil *a, double q, const gi_stencil *b);

/* A B, whose radii must stay within GI_MAX_RADIUS. */
gi_stencil gi_stencil_compose(const gi_stencil *a, const gi_stencil *b);

/* The sum of the weights, which is 0 if it differs from that only by their rounding. */
double gi_stencil_sum(const gi_stencil *stencil);

/* Whether the stencil equals its mirror image in x, or y, or its image in both at once. */
bool gi_stencil_mirrors(const gi_stencil *stencil, bool in_x, bool in_y);

/* Whether the centre outweighs all the rest. */
bool gi_stencil_dominates(const gi_stencil *stencil);

/*
 * The same differential operator on pixels that are wider and higher by these factors, made
 * symmetric in each axis.
 */
gi_stencil gi_stencil_coarsen(const gi_stencil *stencil, double wider, double higher);

/* How much the stencil multiplies a wave of these frequencies, in radians a pixel. */
double _Complex gi_symbol(const gi_stencil *stencil, double across, double down);

/*
 * The symbol's range over the waves that fit an image. These are the eigenvalues if the stencil is
 * symmetric in each axis and the border reflects, and otherwise close to them.
 */
typedef struct gi_spectrum {
    double lambda_min, lambda_max; /* real parts, without a constant in the null space */
    double
        lambda_min_rough; /* over the waves that a grid halved along the given axes cannot hold */
    double safe_step;     /* x += step (b - A x) converges for steps below this */
} gi_spectrum;

gi_spectrum gi_spectrum_of(const gi_stencil *stencil, size_t width, size_t height, bool reflects,
                           bool halves_x, bool halves_y);

#endif
