#include "solve/channel.h"

#include "base/image.h"
#include "base/size.h"
#include "solve/system.h"

extern const gi_source gi_cl_solve_channel;

/* One direction of the exchange. `factors` are as the kernel of that name takes them. */
typedef struct exchange {
    const gpuimg_array *image, *plane;
    unsigned channel;
    bool packs, is_signed;
    double factors[3];
} exchange;

static gpuimg_status run_exchange(gi_work *work, exchange e)
{
    const gpuimg_layout *image = gpuimg_array_layout(e.image);
    const gpuimg_layout *plane = gpuimg_array_layout(e.plane);
    gi_program *program = NULL;
    GI_TRY(gi_program_get(
        work, &gi_cl_solve_channel, &program,
        "#define IS_DOUBLE %d\n#define SAMPLE %s\n#define IS_INTEGER %d", plane->type == GPUIMG_F64,
        gi_kernel_type(image->type) + e.is_signed /* skips the u */, !gi_is_float(image->type)));
    const struct {
        gi_grid plane;
        int32_t stride, channels, channel;
    } layout = {gi_grid_of(plane), gi_grid_of(image).stride, (int32_t)image->channels,
                (int32_t)e.channel};
    const size_t pixels = e.packs ? plane->width : (size_t)layout.plane.stride;
    const size_t columns = gi_divide_up(pixels, gi_vector_width(work->device, plane->type));
    return GI_LAUNCH(work, program, e.packs ? "pack" : "unpack",
                     gi_plane_groups(program, columns, plane->height),
                     GI_ARRAY(e.packs ? e.plane : e.image), GI_ARRAY(e.packs ? e.image : e.plane),
                     GI_STRUCT(layout),
                     GI_REALS(plane->type, e.factors[0], e.factors[1], e.factors[2]));
}

gpuimg_status gi_unpack(gi_work *work, const gpuimg_array *image, unsigned channel, double unit,
                        gpuimg_array *plane)
{
    return run_exchange(work, (exchange){image, plane, channel, .factors = {unit}});
}

gpuimg_status gi_pack(gi_work *work, const gpuimg_array *plane, double unit, unsigned channel,
                      gpuimg_array *image)
{
    const double white = gpuimg_full_scale(gpuimg_array_layout(image));
    return run_exchange(
        work, (exchange){image, plane, channel, .packs = true, .factors = {unit, 0, white}});
}

gpuimg_status gi_encode(gi_work *work, const gpuimg_array *plane, gpuimg_array *codes)
{
    const double one = gi_code_of_one(gpuimg_array_layout(codes)->type);
    return run_exchange(work, (exchange){codes, plane, .packs = true, .is_signed = true,
                                         .factors = {one, -one, one}});
}

gpuimg_status gi_decode(gi_work *work, const gpuimg_array *codes, gpuimg_array *plane)
{
    const double one = gi_code_of_one(gpuimg_array_layout(codes)->type);
    return run_exchange(work, (exchange){codes, plane, .is_signed = true, .factors = {one}});
}
