/*
 * Multigrid on images of any size. A constant stencil is discretised anew on each grid
 * (kernels/solve/transfer.cl); varying coefficients are coarsened by Galerkin's product
 * (kernels/solve/galerkin.cl). Either way a cycle is a symmetric, positive operator, as CG needs.
 */
#ifndef GI_SOLVE_MULTIGRID_H
#define GI_SOLVE_MULTIGRID_H

#include "solve/system.h"

typedef struct gi_level {
    gi_system system;
    double steps[2];       /* of the smoother's two sweeps */
    gi_program *transfer;  /* to the next level; NULL on the last */
    gpuimg_array *weights; /* the prolongation from there, where the coefficients vary */
    bool is_direct;        /* the last level, if it is solved exactly and not smoothed */
    gpuimg_array *b, *x;
    gpuimg_array *spare; /* the finest level's, which serves them all */
} gi_level;

/* Its arrays belong to the work that built it. */
typedef struct gi_multigrid {
    gi_level *levels;
    size_t count, capacity;
    double error_factor; /* how many times larger than a cycle's correction the error may be */
} gi_multigrid;

/* The system must be symmetric, and positive but for constants. Call gi_multigrid_free in any case.
 */
gpuimg_status gi_multigrid_build(gi_work *work, const gi_system *system, gi_multigrid *multigrid);

void gi_multigrid_free(gi_work *work, gi_multigrid *multigrid);

typedef enum gi_direction {
    GI_RESTRICT,     /* `fine` to the next level's b */
    GI_PROLONG_INTO, /* that level's x in place of `fine`; only for a constant stencil */
    GI_PROLONG_ONTO, /* the same, added to `fine` */
} gi_direction;

/* Moves a plane between a level and the next. */
gpuimg_status gi_transfer(gi_work *work, const gi_level *level, gi_direction how,
                          gpuimg_array *fine);

/* Sets x to about A^-1 b by one V-cycle. `spare` is a third plane to work in. */
gpuimg_status gi_v_cycle(gi_work *work, gi_multigrid *multigrid, gpuimg_array *b, gpuimg_array *x,
                         gpuimg_array *spare);

/* For a constant stencil: sets x to the solution on the next coarser grid, found from the coarsest
 * up. */
gpuimg_status gi_full_multigrid_start(gi_work *work, gi_multigrid *multigrid, gpuimg_array *b,
                                      gpuimg_array *x, gpuimg_array *spare);

#endif
