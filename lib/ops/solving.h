/*
 * The solver options of heat, solve and denoise, and the conversion of their images to and from
 * planes.
 */
#ifndef GI_OPS_SOLVING_H
#define GI_OPS_SOLVING_H

#include "job/op.h"
#include "solve/solver.h"

extern const char *const gi_precision_names[];
extern const char *const gi_boundary_names[];

enum {
    GI_NEUMANN,
    GI_DIRICHLET,
};

#define GI_BOUNDARY_OPTION                                             \
    {                                                                  \
        "boundary", 0, GPUIMG_OPTION_CHOICE, "NAME", "neumann",        \
            .choices = gi_boundary_names,                              \
            .help = "beyond the border lies the mirror image, or zero" \
    }

/* The solver's options come last in such an operation's table. Its variant is the first one's
 * index. */
enum {
    GI_SOLVER,
    GI_TOL,
    GI_MAX_ITERATIONS,
    GI_ITERATIONS,
    GI_PRECISION,
};

// clang-format off
#define GI_SOLVER_OPTIONS                                                                      \
    {"solver", 0, GPUIMG_OPTION_CHOICE, "NAME", "auto", .choices = gi_method_names,            \
     .help = "how to solve the linear systems"},                                               \
    {"tol", 0, GPUIMG_OPTION_NUMBER, "X", .min = 1e-16, .max = 0.5,                            \
     .help = "the relative error to solve to, if not 1e-4"},                                   \
    {"max-iterations", 0, GPUIMG_OPTION_INTEGER, "N", .min = 1, .max = 1e12,                   \
     .help = "give up on a system after this many iterations"},                                \
    {"iterations", 0, GPUIMG_OPTION_INTEGER, "N", .min = 1, .max = 1e12,                       \
     .help = "run exactly this many on each system, with no test"},                            \
    {"precision", 0, GPUIMG_OPTION_CHOICE, "NAME", "f32", .choices = gi_precision_names,       \
     .help = "floating or fixed point, and its bits"}
// clang-format on

/* These take the settings from the solver's first on. */
gpuimg_status gi_check_solver(const gi_setting *settings, gpuimg_error *error);
bool gi_solves_in_f64(const gi_setting *settings);
bool gi_solves_in_codes(const gi_setting *settings);

/* The planes for the run's input. */
gpuimg_layout gi_plane_layout(const gi_run *run);

/* Refuses an image that is too large for planes, or a precision that the device lacks. */
gpuimg_status gi_check_planes(const gi_run *run);

/* For a needs function: adds the result and this many planes. */
void gi_need_planes(const gi_run *run, double planes, gpuimg_needs *needs);

/* One run of such an operation. */
typedef struct gi_solving {
    gi_run *run;
    gi_solver_options options;
    gi_tally tally;
    gpuimg_layout plane;
    gpuimg_layout result;    /* of the input's type, or the one that the caller prefers */
    double unit;             /* the sample value that is 1 in a plane */
    double lowest, highest;  /* of a float input's colour samples */
    bool takes_nan, has_nan; /* in those samples */
} gi_solving;

/* Integers come to lie in 0..1, and floats are taken as they are. */
void gi_begin_planes(gi_run *run, gi_solving *solving);

/*
 * The same, but refuses an input that is not finite. If `may_rescale`, floats are scaled where
 * their squares would leave the range of floats, or fixed point could not hold them.
 */
gpuimg_status gi_begin_solving(gi_run *run, bool may_rescale, gi_solving *solving);

/* The same, but takes NaN for a missing sample. */
gpuimg_status gi_begin_solving_with_nan(gi_run *run, bool may_rescale, gi_solving *solving);

/* Makes a plane of the input's alpha, from 0 to 1. It stays NULL if there is none. */
gpuimg_status gi_load_alpha(const gi_solving *solving, gpuimg_array **alpha);

/* The same, but it also stays NULL if all is opaque. Waits for the device. */
gpuimg_status gi_load_alpha_unless_opaque(const gi_solving *solving, gpuimg_array **alpha);

/* Puts a channel of the input into `*plane`, which is made if it is NULL. */
gpuimg_status gi_load_channel(const gi_solving *solving, unsigned channel, gpuimg_array **plane);

/* Puts a plane into a channel of `*image`, which is made, with the input's alpha, if it is NULL. */
gpuimg_status gi_store_channel(const gi_solving *solving, const gpuimg_array *plane,
                               unsigned channel, gpuimg_array **image);

/* The same for a plane that the caller has no more use for, and that may become the image. */
gpuimg_status gi_move_channel(const gi_solving *solving, gpuimg_array *plane, unsigned channel,
                              gpuimg_array **image);

/* Records the iterations and the residual so far as the run's figures, and passes on `status`. */
gpuimg_status gi_note_solves(const gi_solving *solving, gpuimg_status status);

#endif
