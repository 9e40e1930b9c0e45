#include "learned/convolution.h"

#include "base/size.h"

extern const gi_source gi_cl_learned_convolution, gi_cl_learned_winograd;

/* As the kernel needs them. */
enum {
    SPARE_CELLS = 32, /* that may be read past the last row */
    TILE_COLUMNS = 32,
    ITEMS_PER_ROW = 16, /* of a tile; smaller groups take whole rows instead */
    PRODUCTS = 16,      /* of Winograd's method */
    MAX_CELLS = 12,     /* that a CPU takes at once */
};

gpuimg_status gi_make_tensor(gi_work *work, gi_tensor_shape shape, gi_tensor *tensor)
{
    const size_t cells =
        (size_t)shape.planes * ((size_t)shape.height + 2) * ((size_t)shape.width + 2);
    tensor->shape = shape;
    GI_TRY(gi_list(work, GPUIMG_F32, (cells + SPARE_CELLS) * GI_PLANE, NULL, &tensor->values));
    return gi_zero(work, tensor->values);
}

static gi_tensor_shape sums_shape(gi_layer layer, gi_tensor_shape from, gi_tensor_shape to)
{
    return layer.enlarges ? (gi_tensor_shape){from.width, from.height, 4 * to.planes} : to;
}

int32_t gi_weight_count(gi_layer layer, gi_tensor_shape from, gi_tensor_shape to)
{
    const int32_t pairs = sums_shape(layer, from, to).planes * from.planes;
    return pairs * layer.side * layer.side * GI_PLANE * GI_PLANE;
}

static size_t groups_for(const gi_program *program, gi_tensor_shape sums)
{
    const size_t rows = gi_program_group(program) / ITEMS_PER_ROW;
    if (rows == 0)
        return gi_groups_for(program, (size_t)sums.height);
    return (size_t)sums.planes * gi_divide_up((size_t)sums.width, TILE_COLUMNS) *
           gi_divide_up((size_t)sums.height, rows);
}

static gpuimg_status convolve_by_winograd(gi_work *work, const gpuimg_array *weights,
                                          gi_layer layer, const gi_tensor *from,
                                          const gi_tensor *to)
{
    gi_program *program = NULL;
    GI_TRY(gi_program_get_within(work, 1, &gi_cl_learned_winograd, &program, "%s", ""));
    gpuimg_array *transformed = NULL;
    gpuimg_array *scratch = NULL;
    const size_t groups = groups_for(program, to->shape);
    const size_t count = (size_t)gi_weight_count(layer, from->shape, to->shape) / 9 * PRODUCTS;
    const size_t factors = (size_t)from->shape.planes * GI_PLANE * PRODUCTS * MAX_CELLS;
    GI_TRY(gi_list(work, GPUIMG_F32, count, NULL, &transformed));
    GI_TRY(gi_list(work, GPUIMG_F32, groups * factors, NULL, &scratch));
    GI_TRY(GI_LAUNCH(work, program, "transform_weights", groups, GI_ARRAY(weights),
                     GI_STRUCT(layer), GI_STRUCT(from->shape), GI_STRUCT(to->shape),
                     GI_ARRAY(transformed)));
    GI_TRY(GI_LAUNCH(work, program, "convolve_tiles", groups, GI_ARRAY(from->values),
                     GI_STRUCT(from->shape), GI_ARRAY(transformed), GI_STRUCT(layer),
                     GI_ARRAY(to->values), GI_STRUCT(to->shape), GI_ARRAY(scratch)));
    gi_discard(work, transformed);
    gi_discard(work, scratch);
    return GPUIMG_OK;
}

gpuimg_status gi_convolve(gi_work *work, const gpuimg_array *weights, gi_layer layer,
                          const gi_tensor *from, const gi_tensor *to)
{
    gi_program *program = NULL;
    GI_TRY(gi_program_get(work, &gi_cl_learned_convolution, &program, "%s", ""));
    if (layer.side == 3 && gi_program_group(program) < ITEMS_PER_ROW)
        return convolve_by_winograd(work, weights, layer, from, to);
    return GI_LAUNCH(work, program, "convolve",
                     groups_for(program, sums_shape(layer, from->shape, to->shape)),
                     GI_ARRAY(from->values), GI_STRUCT(from->shape), GI_ARRAY(weights),
                     GI_STRUCT(layer), GI_ARRAY(to->values), GI_STRUCT(to->shape));
}
