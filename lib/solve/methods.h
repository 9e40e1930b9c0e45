/*
 * The iterative methods that solver.c calls. Each improves `*x`; its caller checks for convergence.
 */
#ifndef GI_SOLVE_METHODS_H
#define GI_SOLVE_METHODS_H

#include "solve/measure.h"

gpuimg_status gi_relax(gi_solver *s, const gpuimg_array *b, gpuimg_array **x);
gpuimg_status gi_relax_codes(gi_solver *s, const gpuimg_array *b, gpuimg_array **x);
gpuimg_status gi_conjugate_gradients(gi_solver *s, const gpuimg_array *b, gpuimg_array **x);
gpuimg_status gi_multigrid_cycles(gi_solver *s, const gpuimg_array *b, gpuimg_array **x);

/* This one starts from `guess`, which may be NULL or `*x`. */
gpuimg_status gi_chebyshev(gi_solver *s, const gpuimg_array *b, const gpuimg_array *guess,
                           gpuimg_array **x);

#endif
