/* Solving A x = b on the device. */
#ifndef GI_SOLVE_SOLVER_H
#define GI_SOLVE_SOLVER_H

#include "solve/multigrid.h"

typedef enum gi_method {
    GI_AUTO,
    GI_JACOBI,
    GI_GAUSS_SEIDEL,
    GI_CG,
    GI_MULTIGRID,
    GI_MULTIGRID_CG,
    GI_CHEBYSHEV,
} gi_method;

/* The methods' names, ending with NULL. */
extern const char *const gi_method_names[];

typedef struct gi_solver_options {
    gi_method method;
    double tolerance;      /* on the solution's relative error; 0 means 1e-4 */
    size_t max_iterations; /* 0 leaves it to the method */
    bool is_counted;       /* run exactly max_iterations, with no test */
    gpuimg_type codes;     /* GPUIMG_U8 or GPUIMG_U16 to iterate in fixed point; otherwise 0 */
    /*
     * If above 0: Chebyshev's iteration stops once it has multiplied the guess's error by this,
     * with no test and so with no wait for the device. The guess must be the right side.
     */
    double reduction;
} gi_solver_options;

/* The totals of one or more solves, and the callback for their progress. */
typedef struct gi_tally {
    size_t iterations;
    double residual; /* the largest of them, scaled to estimate the solution's relative error */
    void (*progress)(const void *user, double fraction);
    const void *user;
    double done,
        fraction; /* the next solve takes the whole task from `done` to `done + fraction` */
} gi_tally;

/* Its arrays belong to its work. */
typedef struct gi_solver {
    gi_work *work;
    gi_system system;
    gi_solver_options options; /* with the method chosen and the defaults filled in */
    gi_tally *tally;
    /* Bounds on A's eigenvalues, apart from a constant null space. The first is 0 until known. */
    double lambda_min, lambda_max;
    double damping;       /* of Jacobi's step */
    gi_divisor divisor;   /* of that and of Gauss-Seidel's */
    double sweeps_needed; /* by Chebyshev's iteration, the last time */
    bool has_tolerance;   /* from the caller */
    gi_multigrid multigrid;
    gi_slots slots;
    gpuimg_array *r, *z, *p, *spare, *rings; /* made when first needed */

    /* Of the solve in hand. */
    size_t iterations;
    double residual;
    double guess_norm, fixed_norm;
} gi_solver;

/*
 * Chooses the method, or says why the one asked for cannot solve this system, and sets it up. A
 * stencil's centre must be positive. Call gi_solver_free in any case.
 */
gpuimg_status gi_solver_init(gi_work *work, const gi_system *system,
                             const gi_solver_options *options, gi_tally *tally, gi_solver *solver);

void gi_solver_free(gi_solver *solver);

/* Takes a system of the same layout, whose coefficients have changed. */
gpuimg_status gi_solver_update(gi_solver *solver, const gi_system *system);

/*
 * Solves A x = b, starting from `guess`; NULL stands for zero in both. Fixed pixels keep the
 * guess's values. If constants are in the null space, b must sum to zero, and x gets the guess's
 * mean. `*x` is a plane other than these two, or NULL; the solver may exchange it for one of its
 * own.
 */
gpuimg_status gi_solve(gi_solver *solver, const gpuimg_array *b, const gpuimg_array *guess,
                       gpuimg_array **x);

#endif
