#include "render/colormap.h"

#include "base/image.h"
#include "base/size.h"

extern const gi_source gi_cl_render_colormap;

const char *const gi_colormap_names[] = {
    [GI_MAP_GREY] = "grey",
    [GI_MAP_HOT] = "hot",
    [GI_MAP_COOLWARM] = "coolwarm",
    [GI_MAP_VIRIDIS] = "viridis",
    [GI_MAP_INFERNO] = "inferno",
    [GI_MAP_MAGMA] = "magma",
    NULL,
};

/* As in the kernel: evenly spaced colours, with straight lines between them. */
typedef struct stops {
    int32_t count;
    uint32_t colours[16];
} stops;

/* The last three are sampled from the maps of Nathaniel Smith, Stefan van der Walt and Eric Firing
 * (CC0). */
static const stops maps[] = {
    [GI_MAP_GREY] = {2, {0x000000, 0xffffff}},
    [GI_MAP_HOT] = {4, {0x000000, 0xff0000, 0xffff00, 0xffffff}},
    [GI_MAP_COOLWARM] = {5, {0x3050c0, 0x8cb0f8, 0xe0e0e0, 0xf49878, 0xb01028}},
    [GI_MAP_VIRIDIS] = {16,
                        {0x440154, 0x481a6c, 0x472f7d, 0x414487, 0x39568c, 0x31688e, 0x2a788e,
                         0x23888e, 0x1f988b, 0x22a884, 0x35b779, 0x54c568, 0x7ad151, 0xa5db36,
                         0xd2e21b, 0xfde725}},
    [GI_MAP_INFERNO] = {16,
                        {0x000004, 0x0c0826, 0x240c4f, 0x420a68, 0x5d126e, 0x781c6d, 0x932667,
                         0xae305c, 0xc73e4c, 0xdd513a, 0xed6925, 0xf8850f, 0xfca50a, 0xfac62d,
                         0xf2e661, 0xfcffa4}},
    [GI_MAP_MAGMA] = {16,
                      {0x000004, 0x0b0924, 0x20114b, 0x3b0f70, 0x57157e, 0x721f81, 0x8c2981,
                       0xa8327d, 0xc43c75, 0xde4968, 0xf1605d, 0xfa7f5e, 0xfe9f6d, 0xfebf84,
                       0xfddea0, 0xfcfdbf}},
};

gpuimg_status gi_colormap_check(const gpuimg_layout *input, gpuimg_error *error)
{
    if (input->channels == 1)
        return GPUIMG_OK;
    return GI_FAIL(
        error, GPUIMG_ERROR_INPUT,
        "`colormap` needs a grey image without alpha; make one with 'gpuimg convert --grey'");
}

gpuimg_status gi_colormap(gi_work *work, int map, const gpuimg_array *values, double black,
                          double white, gpuimg_type type, gpuimg_array **image)
{
    const gpuimg_layout *grey = gpuimg_array_layout(values);
    const gpuimg_layout colour = {grey->width, grey->height, 3, type};
    gi_program *program = NULL;
    GI_TRY(gi_program_get(work, &gi_cl_render_colormap, &program,
                          "#define SAMPLE %s\n#define IS_INTEGER %d", gi_kernel_type(type),
                          !gi_is_float(type)));
    GI_TRY(gi_array(work, &colour, image));
    const size_t groups = gi_groups_for(program, grey->height * gi_divide_up(grey->width, 4));
    return GI_LAUNCH(work, program, "colour_in", groups, GI_ARRAY(values),
                     GI_LONG(gi_layout_pitch(grey)), GI_ARRAY(*image),
                     GI_LONG(gi_layout_pitch(&colour)), GI_LONG(grey->width), GI_LONG(grey->height),
                     GI_STRUCT(maps[map]), GI_FLOAT(black), GI_FLOAT(white - black),
                     GI_FLOAT(gpuimg_full_scale(&colour)));
}
