/* A direct solver for small planes by the cosine transform, for multigrid's coarsest level. */
#ifndef GI_SOLVE_COSINE_H
#define GI_SOLVE_COSINE_H

#include "solve/system.h"

/* That takes a constant stencil that conserves the mean, and sides of at most 256. */
bool gi_has_cosine_solver(const gi_system *system);

/* Sets x to A^-1 b, without any part of either in A's null space. */
gpuimg_status gi_solve_by_cosines(gi_work *work, const gi_system *system, const gpuimg_array *b,
                                  gpuimg_array *x);

#endif
