/* The landscape of domaincolor: its options, its grid and scale, and its pictures or mesh. */
#ifndef GI_OPS_LANDSCAPE_H
#define GI_OPS_LANDSCAPE_H

#include "ops/surface_output.h"
#include "render/view.h"

/* These options stand together in domaincolor's table. */
enum {
    GI_LANDSCAPE,
    GI_CEILING,
    GI_LANDSCAPE_HEIGHT,
    GI_RESOLUTION,
    GI_LANDSCAPE_VIEWING,
    GI_LANDSCAPE_OPTION_COUNT = GI_LANDSCAPE_VIEWING + GI_NO_ATOMS - GI_VIEW,
};

// clang-format off
#define GI_LANDSCAPE_OPTIONS                                                                    \
    {"landscape", 0, GPUIMG_OPTION_FLAG,                                                        \
     .help = "raise the picture to the height |f|, and draw that or write its mesh"},           \
    {"ceiling", 0, GPUIMG_OPTION_NUMBER, "M", .min = 1e-30, .max = 1e30,                        \
     .help = "cut the landscape off at |f| = M; by default, as suits the function"},            \
    {"height", 0, GPUIMG_OPTION_NUMBER, "X", "0.4", .min = 0.001, .max = 100,                   \
     .help = "of the ceiling, as a fraction of the domain's longer side"},                      \
    {"resolution", 0, GPUIMG_OPTION_INTEGER, "N", .min = 1, .max = 1 << 14,                     \
     .help = "the steps along that side; by default 256 in a mesh, and to suit a picture"},     \
    GI_VIEWING_OPTIONS
// clang-format on

typedef struct gi_landscape {
    const gi_setting *settings; /* of GI_LANDSCAPE_OPTIONS */
    const gi_setting *size;     /* of the picture */
    double turns;               /* the pictures that go once round it; 1 for a single one */
    bool has_axes;
    bool is_swept;
} gi_landscape;

/* Without `landscape`, refuses the other options. `options` points at their descriptors. */
gpuimg_status gi_landscape_check(const gi_landscape *l, const gpuimg_option *options,
                                 gpuimg_error *error);

/* The steps along the domain's longer side. */
size_t gi_landscape_steps(const gi_landscape *l, bool is_mesh);

uint64_t gi_landscape_memory(const gi_landscape *l, const gi_run *run);

/* The view whose pixels' centres are a grid from edge to edge of the domain. */
gpuimg_status gi_landscape_grid(const gi_view *domain, size_t steps, gi_view *grid,
                                gpuimg_error *error);

/* Chooses a round ceiling from the function's values on a grid. */
gpuimg_status gi_landscape_find_ceiling(gi_run *run, gpuimg_array *values, double *ceiling);

/* Gives output 0, from the values and the 8-bit colours on the domain's grid. */
gpuimg_status gi_landscape_emit(const gi_landscape *l, gi_run *run, const gi_view *domain,
                                double ceiling, const gpuimg_array *values,
                                const gpuimg_array *colours);

#endif
