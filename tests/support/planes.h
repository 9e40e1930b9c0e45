/* Vectors and linear systems, each both on the host and on the device. */
#ifndef TESTS_SUPPORT_PLANES_H
#define TESTS_SUPPORT_PLANES_H

#include "reference/stencil.h"
#include "support/suite.h"

/* Owns the arrays of the running test. */
extern gi_work work;

/* Free all that the functions below have made, and seed their noise anew. */
int begin_work(void **state);
int end_work(void **state);

#define PLANE_TEST(name) cmocka_unit_test_setup_teardown(name, begin_work, end_work)

double *zeros(size_t count);

/* Uniform from `low` to `high`, and exact in floats. */
double *noise(size_t count, double low, double high);

double dot(const double *a, const double *b, size_t count);

static inline size_t pixels_of(const gpuimg_layout *layout)
{
    return layout->width * layout->height;
}

/* Planes of GPUIMG_U8 and GPUIMG_U16 hold signed fixed-point codes. NULL values give NULL. */
gpuimg_array *plane_from(const gpuimg_layout *layout, const double *values);

/* Fails unless the plane's padding is zero. */
double *values_of(const gpuimg_array *plane);

/* Fails, naming `what` and the first pixel, unless the plane holds these values. */
void assert_plane(const gpuimg_array *plane, const double *expected, double tolerance,
                  const char *what);

typedef struct twin_systems {
    reference_system plain;
    gi_system system;
} twin_systems;

twin_systems stencil_twins(const gpuimg_layout *layout, const gi_stencil *stencil, bool reflects);

/* Conductivities from 1 / `contrast` to 1, with about this share of the pixels fixed. */
twin_systems conduction_twins(const gpuimg_layout *layout, bool reflects, double mass,
                              double contrast, double fixed_share);

/* Links from `weakest` to 1, and leaks if `has_leaks`. */
twin_systems link_twins(const gpuimg_layout *layout, double mass, double weakest, bool has_leaks);

#endif
