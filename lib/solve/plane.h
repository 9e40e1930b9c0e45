/*
 * Planes, the solvers' vectors, and their arithmetic: axpby, dot products and the updates of CG. A
 * plane is one channel of GPUIMG_F32 or GPUIMG_F64, padded with zeros.
 */
#ifndef GI_SOLVE_PLANE_H
#define GI_SOLVE_PLANE_H

#include "device/work.h"

/* As `grid` in kernels/solve/plane.cl. */
typedef struct gi_grid {
    int32_t width, height, stride;
} gi_grid;

gi_grid gi_grid_of(const gpuimg_layout *layout);

/* Up to eight factors for a kernel, in the precision of a type. */
typedef union gi_reals {
    float singles[8];
    double doubles[8];
} gi_reals;

const gi_reals *gi_fill_reals(gpuimg_type type, const double values[8], gi_reals *storage);

#define GI_REALS(type, ...)                                                                        \
    ((gi_argument){.value = gi_fill_reals(type, (const double[8]){__VA_ARGS__}, &(gi_reals){{0}}), \
                   .size = 8 * gpuimg_type_size(type)})

/* The pixels that a work-item takes at once. */
size_t gi_vector_width(const gpuimg_device *device, gpuimg_type type);

/* The groups that a kernel needs for FOR_EACH over this many columns and rows. */
size_t gi_plane_groups(const gi_program *program, size_t columns, size_t rows);

/* The same for every vector of a plane, padding included, computed in the precision of `type`. */
size_t gi_vector_groups(gi_work *work, const gi_program *program, const gpuimg_layout *layout,
                        gpuimg_type type);

/* Makes `*plane` like `model`, unless it is there already. */
gpuimg_status gi_ensure_plane(gi_work *work, const gpuimg_layout *model, gpuimg_array **plane);

/* Filling a plane on the host: it begins as zeros, and ending it uploads and frees it. */
gpuimg_status gi_begin_host_plane(gi_work *work, const gpuimg_layout *layout, gpuimg_image *plane);
void gi_put(const gpuimg_image *plane, size_t x, size_t y, double value);
gpuimg_status gi_end_host_plane(gi_work *work, gpuimg_image *plane, gpuimg_array **array);

static inline void gi_swap(gpuimg_array **a, gpuimg_array **b)
{
    gpuimg_array *first = *a;
    *a = *b;
    *b = first;
}

/* axpby, or axpy if q is 1: out = p x + q y + shift. Either plane may be NULL for zero, or `out`.
 */
gpuimg_status gi_axpby(gi_work *work, double p, const gpuimg_array *x, double q,
                       const gpuimg_array *y, double shift, gpuimg_array *out);

/* The dot products of two planes, and the sum of the first, from one pass. */
typedef struct gi_sums {
    double ab, aa, bb, a;
} gi_sums;

#define GI_SLOTS 4

/* Device memory for GI_SLOTS sets of sums. It starts as all zero. */
typedef struct gi_slots {
    gpuimg_array *sums, *parts;
} gi_slots;

/* Fills a slot, without waiting. The order of the additions is fixed. */
gpuimg_status gi_sum_into(gi_work *work, const gpuimg_array *a, const gpuimg_array *b,
                          gi_slots *slots, int slot);

gpuimg_status gi_read_slot(gi_work *work, const gi_slots *slots, int slot, gi_sums *sums);

/* Both at once, through slots of its own. */
gpuimg_status gi_sums_of(gi_work *work, const gpuimg_array *a, const gpuimg_array *b,
                         gi_sums *sums);

gpuimg_status gi_mean_of(gi_work *work, const gpuimg_array *plane, double *mean);

/* The CG update: x += alpha p and r -= alpha q, with alpha the quotient of two slots' a.b. */
gpuimg_status gi_cg_update(gi_work *work, gpuimg_array *x, gpuimg_array *r, const gpuimg_array *p,
                           const gpuimg_array *q, const gi_slots *slots, int numerator,
                           int denominator);

/* The next CG direction: p = z + beta p, with beta found likewise. */
gpuimg_status gi_cg_direction(gi_work *work, gpuimg_array *p, const gpuimg_array *z,
                              const gi_slots *slots, int numerator, int denominator);

#endif
