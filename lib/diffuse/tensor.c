#include "diffuse/tensor.h"

#include "base/size.h"

#include <math.h>

extern const gi_source gi_cl_diffuse_tensor;

enum {
    MARGIN = 4, /* as in the kernel */
    PRESMOOTH_RADIUS = 2,
};

/* A sampled Gaussian that sums to 1, from its middle outwards. */
static gi_octet gaussian_of(double sigma, int radius)
{
    gi_octet weights = {{1}};
    double sum = 1;
    for (int d = 1; d <= radius && sigma > 0; d++) {
        const double weight = exp(-0.5 * d * d / (sigma * sigma));
        weights.at[d] = weight < 1e-12 ? 0 : weight; /* a CPU is slow with the tiny products */
        sum += 2 * weights.at[d];
    }
    for (int d = 0; d <= radius; d++)
        weights.at[d] /= sum;
    return weights;
}

/* The kernel takes one pass of the presmoothing; wider Gaussians are made of several. */
static gpuimg_status presmooth(gi_work *work, gi_program *program, const gpuimg_array *plane,
                               const gpuimg_array *mask, double sigma, gpuimg_array *smooth)
{
    const gpuimg_layout *layout = gpuimg_array_layout(plane);
    const gi_grid grid = gi_grid_of(layout);
    const int passes = (int)fmax(ceil(sigma * sigma), 1);
    const gi_octet weights = gaussian_of(sigma / sqrt(passes), PRESMOOTH_RADIUS);
    gpuimg_array *other = NULL;
    if (passes > 1)
        GI_TRY(gi_array(work, layout, &other));
    for (int left = passes; left > 0; left--) {
        gpuimg_array *out = left % 2 ? smooth : other;
        GI_TRY(GI_LAUNCH(work, program, "presmooth",
                         gi_vector_groups(work, program, layout, layout->type), GI_ARRAY(plane),
                         GI_ARRAY(mask), GI_ARRAY(out), GI_STRUCT(grid),
                         GI_OCTET(layout->type, weights)));
        plane = out;
    }
    gi_discard(work, other);
    return GPUIMG_OK;
}

static gpuimg_status find_structure(gi_work *work, gi_program *program, const gi_planes *planes,
                                    const gi_step *step, const gi_plane_curve *curve,
                                    const gpuimg_layout *elements, gi_tensors *arrays)
{
    const gpuimg_layout *pixels = gpuimg_array_layout(planes->components[0]);
    gi_octet factors = {0};
    for (int c = 0; c < 3 && planes->components[c]; c++) {
        GI_TRY(gi_ensure_plane(work, pixels, &arrays->smooth[c]));
        GI_TRY(presmooth(work, program, planes->components[c], planes->mask, step->presmooth,
                         arrays->smooth[c]));
        factors.at[c] = 1 / fmax(step->contrasts[c], 1e-8);
    }
    const gi_grid g = gi_grid_of(pixels);
    const gi_grid t = gi_grid_of(elements);
    const gpuimg_type type = pixels->type;
    return GI_LAUNCH(work, program, "structure", gi_vector_groups(work, program, elements, type),
                     GI_ARRAY(arrays->smooth[0]), GI_ARRAY(arrays->smooth[1]),
                     GI_ARRAY(arrays->smooth[2]), GI_STRUCT(g), GI_ARRAY(arrays->tensors),
                     GI_STRUCT(t), GI_OCTET(type, factors), GI_OCTET(type, curve->knots),
                     GI_OCTET(type, curve->slopes));
}

gpuimg_status gi_assemble(gi_work *work, const gi_planes *planes, const gi_step *step,
                          const gi_plane_curve *curve, gi_tensors *arrays, gi_system *system)
{
    const gpuimg_layout *pixels = gpuimg_array_layout(planes->components[0]);
    const gpuimg_type type = pixels->type;
    const size_t more = 1 + 2 * MARGIN;
    const gpuimg_layout elements = {pixels->width + more, pixels->height + more, 1, type};
    /* A spare row takes the last vectors' overhang. The links' array is a temporary at first. */
    GI_TRY(gi_ensure_plane(work, &(gpuimg_layout){elements.width, 3 * elements.height + 1, 1, type},
                           &arrays->tensors));
    GI_TRY(gi_ensure_plane(work, &(gpuimg_layout){elements.width, 4 * elements.height, 1, type},
                           &arrays->links));
    gi_program *program = NULL;
    GI_TRY(gi_program_get(
        work, &gi_cl_diffuse_tensor, &program,
        "#define IS_DOUBLE %d\n#define HAS_HOLES %d\n#define STORED REAL\n#define CODES 0",
        type == GPUIMG_F64, planes->mask != NULL));
    GI_TRY(find_structure(work, program, planes, step, curve, &elements, arrays));

    const gi_grid g = gi_grid_of(pixels);
    const gi_grid t = gi_grid_of(&elements);
    const gi_octet weights = gaussian_of(step->rho, MARGIN);
    const float linear[2] = {(float)step->linear, (float)step->linear_fade};
    const size_t width = gi_vector_width(work->device, type);
    const size_t columns = gi_divide_up(pixels->width + 1, width);
    GI_TRY(GI_LAUNCH(
        work, program, "blur_rows", gi_plane_groups(program, columns, 3 * elements.height),
        GI_ARRAY(arrays->tensors), GI_ARRAY(arrays->links), GI_STRUCT(t), GI_OCTET(type, weights)));
    GI_TRY(GI_LAUNCH(
        work, program, "blur_and_steer", gi_plane_groups(program, columns, pixels->height + 1),
        GI_ARRAY(arrays->links), GI_ARRAY(arrays->tensors), GI_STRUCT(t), GI_OCTET(type, weights),
        GI_INT(step->is_isotropic), GI_STRUCT(linear), GI_ARRAY(planes->mask), GI_STRUCT(g)));
    GI_TRY(GI_LAUNCH(work, program, "assemble", gi_vector_groups(work, program, pixels, type),
                     GI_ARRAY(arrays->tensors), GI_STRUCT(t), GI_ARRAY(arrays->links),
                     GI_STRUCT(g)));

    /* No tensor exceeds the identity, whose stripes and chessboards have the eigenvalue 4. */
    *system = (gi_system){GI_LINKS,     *pixels,      arrays->links, .scale = 1,
                          .ghost_x = 1, .ghost_y = 1, .largest = 4};
    return GPUIMG_OK;
}
