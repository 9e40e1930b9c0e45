#include "diffuse/tensor.h"

#include "base/size.h"

#include <math.h>

extern const gi_source gi_cl_diffuse_tensor;

enum {
    MARGIN = 4, /* as in the kernel */
    PRESMOOTH_REACH = 2,
};

/* A sampled Gaussian that sums to 1, from its middle outwards. */
typedef struct bell {
    double at[MARGIN + 1];
} bell;

static bell bell_of(double sigma, int reach)
{
    bell b = {{1}};
    double sum = 1;
    for (int d = 1; d <= reach && sigma > 0; d++) {
        b.at[d] = exp(-0.5 * d * d / (sigma * sigma));
        b.at[d] = b.at[d] < 1e-12 ? 0 : b.at[d]; /* a CPU is slow with the tiny products */
        sum += 2 * b.at[d];
    }
    for (int d = 0; d <= reach; d++)
        b.at[d] /= sum;
    return b;
}

#define BELL(type, b) GI_REALS(type, (b).at[0], (b).at[1], (b).at[2], (b).at[3], (b).at[4])

/* The kernels take one pass of the presmoothing; wider Gaussians are made of several. */
static gpuimg_status presmooth(gi_work *work, gi_program *program, const gpuimg_array *plane,
                               double sigma, gpuimg_array *smooth)
{
    const gpuimg_layout *layout = gpuimg_array_layout(plane);
    const gi_grid grid = gi_grid_of(layout);
    const int passes = (int)fmax(ceil(sigma * sigma), 1);
    const bell b = bell_of(sigma / sqrt(passes), PRESMOOTH_REACH);
    gpuimg_array *other = NULL;
    if (passes > 1)
        GI_TRY(gi_array(work, layout, &other));
    for (int left = passes; left > 0; left--) {
        gpuimg_array *out = left % 2 ? smooth : other;
        GI_TRY(GI_LAUNCH(work, program, "presmooth",
                         gi_vector_groups(work, program, layout, layout->type), GI_ARRAY(plane),
                         GI_ARRAY(out), GI_STRUCT(grid), BELL(layout->type, b)));
        plane = out;
    }
    gi_discard(work, other);
    return GPUIMG_OK;
}

gpuimg_status gi_steer(gi_work *work, const gi_picture *picture, const gi_steering *steering,
                       gi_tensors *room, gpuimg_array *spare, gi_system *system)
{
    const gpuimg_layout *pixels = gpuimg_array_layout(picture->planes[0]);
    const gpuimg_type type = pixels->type;
    const size_t more = 1 + 2 * MARGIN;
    const gpuimg_layout elements = {pixels->width + more, pixels->height + more, 1, type};
    /* The links' array holds the half-blurred tensors first. A spare row takes the last vectors'
     * overhang. */
    GI_TRY(gi_ensure_plane(work, &(gpuimg_layout){elements.width, 3 * elements.height + 1, 1, type},
                           &room->tensors));
    GI_TRY(gi_ensure_plane(work, &(gpuimg_layout){elements.width, 4 * elements.height, 1, type},
                           &room->links));
    gi_program *program = NULL;
    GI_TRY(gi_program_get(work, &gi_cl_diffuse_tensor, &program,
                          "#define IS_DOUBLE %d\n#define STORED REAL\n#define CODES 0",
                          type == GPUIMG_F64));

    const gi_grid g = gi_grid_of(pixels);
    const gi_grid t = gi_grid_of(&elements);
    for (unsigned channel = 0; channel < picture->channels; channel++) {
        GI_TRY(presmooth(work, program, picture->planes[channel], steering->presmooth, spare));
        GI_TRY(GI_LAUNCH(work, program, "structure",
                         gi_vector_groups(work, program, &elements, type), GI_ARRAY(spare),
                         GI_STRUCT(g), GI_ARRAY(room->tensors), GI_STRUCT(t),
                         GI_REALS(type, 1 / fmax(steering->contrast, 1e-8)), GI_INT(channel > 0)));
    }
    const bell b = bell_of(steering->rho, MARGIN);
    const size_t width = gi_vector_width(work->device, type);
    const size_t columns = gi_divide_up(pixels->width + 1, width);
    GI_TRY(GI_LAUNCH(work, program, "blur_rows",
                     gi_plane_groups(program, columns, 3 * elements.height),
                     GI_ARRAY(room->tensors), GI_ARRAY(room->links), GI_STRUCT(t), BELL(type, b)));
    GI_TRY(GI_LAUNCH(work, program, "blur_and_steer",
                     gi_plane_groups(program, columns, pixels->height + 1), GI_ARRAY(room->links),
                     GI_ARRAY(room->tensors), GI_STRUCT(t), BELL(type, b),
                     GI_INT(steering->is_isotropic)));
    GI_TRY(GI_LAUNCH(work, program, "assemble",
                     gi_plane_groups(program, gi_divide_up(pixels->width, width), pixels->height),
                     GI_ARRAY(room->tensors), GI_STRUCT(t), GI_ARRAY(room->links), GI_STRUCT(g)));

    /* No tensor exceeds the identity, whose stripes and chessboards have the eigenvalue 4. */
    *system = (gi_system){GI_LINKS,     *pixels,      room->links, .scale = 1,
                          .ghost_x = 1, .ghost_y = 1, .largest = 4};
    return GPUIMG_OK;
}
