/* Linear operators on planes: one abstraction for constant stencils and for coefficients that vary.
 */
#ifndef GI_SOLVE_SYSTEM_H
#define GI_SOLVE_SYSTEM_H

#include "solve/plane.h"
#include "solve/stencil.h"

/* As in kernels/solve/sweep.cl. */
typedef enum gi_system_kind {
    GI_STENCIL,    /* the coefficients are a list of weights */
    GI_CONDUCTION, /* a plane of conductivities, whose sign bit marks fixed pixels */
    GI_LINKS, /* planes of links to the east, south, south-east and south-west; perhaps of leaks */
} gi_system_kind;

/* An operator A. Where the coefficients vary, A = mass I + scale L, and L's rows sum to its leaks.
 */
typedef struct gi_system {
    gi_system_kind kind;
    gpuimg_layout layout; /* of its planes */
    const gpuimg_array *coefficients;
    double mass, scale;
    double ghost_x, ghost_y; /* see kernels/solve/window.cl */
    double largest;          /* where the coefficients vary: a bound on L's eigenvalues */
    size_t fixed_pixels;
    bool has_leaks;
    bool has_barriers;  /* pixels that conduct far less than a thousandth as well as the best */
    double contrast;    /* the best conductivity over the worst that is not 0; or 0 if not known */
    gi_stencil stencil; /* of GI_STENCIL */
    gi_program
        *programs[3]; /* for planes, and for 8 and 16 bits of fixed point, once they are needed */
} gi_system;

/* `reflects` chooses between no flux through the border, and zeros beyond it. */
gpuimg_status gi_stencil_system(gi_work *work, const gi_stencil *stencil,
                                const gpuimg_layout *layout, bool reflects, gi_system *system);

/* Whether A^T 1 = mass 1, so that the solution's mean follows from that of the right side. */
bool gi_conserves(const gi_system *system);

/* Whether constants are in the null space. */
static inline bool gi_is_singular(const gi_system *system)
{
    return gi_conserves(system) && system->mass == 0;
}

/* The colours that keep every pixel's neighbours apart from it. */
int gi_colour_count(const gi_system *system);

typedef enum gi_divisor {
    GI_BY_ONE,
    GI_BY_DIAGONAL,
    GI_BY_BOUND, /* for varying coefficients: D^-1 A then has no eigenvalue above 2 */
} gi_divisor;

/*
 * out = keep x + carry y + step (b - A x) / D, where fixed pixels take no step. NULL stands for
 * zero, and `out` may be y or b. The arrays are planes, or all GPUIMG_U8 or GPUIMG_U16 with signed
 * fixed-point codes.
 */
typedef struct gi_sweep {
    const gpuimg_array *x, *y, *b;
    double keep, carry, step;
    gi_divisor divisor;
    int colours, colour; /* if there are colours, only the pixels of one take the step */
} gi_sweep;

gpuimg_status gi_run_sweep(gi_work *work, gi_system *system, const gi_sweep *sweep,
                           gpuimg_array *out);

#define GI_SWEEP(work, system, out, ...) gi_run_sweep(work, system, &(gi_sweep){__VA_ARGS__}, out)

static inline gpuimg_status gi_apply(gi_work *work, gi_system *system, const gpuimg_array *x,
                                     gpuimg_array *out)
{
    return GI_SWEEP(work, system, out, .x = x, .step = -1);
}

static inline gpuimg_status gi_residual(gi_work *work, gi_system *system, const gpuimg_array *b,
                                        const gpuimg_array *x, gpuimg_array *out)
{
    return GI_SWEEP(work, system, out, .x = x, .b = b, .step = 1);
}

/* The code for 1 in fixed point of a type: 127 or 32767. 0 for other types. */
int gi_code_of_one(gpuimg_type type);

#endif
