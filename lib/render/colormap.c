#include "render/colormap.h"

#include "base/image.h"
#include "base/size.h"

#include <math.h>

extern const gi_source gi_cl_render_colormap;

#define NAMED(map, name) [map] = (name), [(map) + GI_MAP_REVERSED] = (name "_r")

const char *const gi_colormap_names[2 * GI_MAP_REVERSED + 1] = {
    NAMED(GI_MAP_GREY, "grey"),         NAMED(GI_MAP_HOT, "hot"),
    NAMED(GI_MAP_COOLWARM, "coolwarm"), NAMED(GI_MAP_VIRIDIS, "viridis"),
    NAMED(GI_MAP_INFERNO, "inferno"),   NAMED(GI_MAP_MAGMA, "magma"),
    NAMED(GI_MAP_ESP, "esp"),           NAMED(GI_MAP_NCI, "nci"),
};

/* As in the kernel: evenly spaced colours, with straight lines between them. */
typedef struct stops {
    int32_t count;
    uint32_t colours[16];
} stops;

/* Viridis, inferno and magma are sampled from the maps of Nathaniel Smith, Stefan van der Walt and
 * Eric Firing (CC0). */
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
    [GI_MAP_ESP] = {5, {0xd01010, 0xf88870, 0xffffff, 0x70a0f8, 0x1030d0}},
    [GI_MAP_NCI] = {3, {0x0020ff, 0x00e000, 0xff0000}},
};

static stops stops_of(int map)
{
    const stops *forward = &maps[map % GI_MAP_REVERSED];
    stops result = *forward;
    for (int i = 0; map >= GI_MAP_REVERSED && i < result.count; i++)
        result.colours[i] = forward->colours[result.count - 1 - i];
    return result;
}

void gi_colormap_at(int map, double fraction, double rgb[3])
{
    const stops s = stops_of(map);
    const double place = fmin(fmax(fraction, 0), 1) * (s.count - 1);
    const size_t stop = gi_min((size_t)place, (size_t)s.count - 2);
    for (int c = 0; c < 3; c++) {
        const double from = s.colours[stop] >> (16 - 8 * c) & 255;
        const double to = s.colours[stop + 1] >> (16 - 8 * c) & 255;
        rgb[c] = (from + (to - from) * (place - (double)stop)) / 255;
    }
}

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
    const stops colours = stops_of(map);
    const size_t groups = gi_groups_for(program, grey->height * gi_divide_up(grey->width, 4));
    return GI_LAUNCH(work, program, "colour_in", groups, GI_ARRAY(values),
                     GI_LONG(gi_layout_pitch(grey)), GI_ARRAY(*image),
                     GI_LONG(gi_layout_pitch(&colour)), GI_LONG(grey->width), GI_LONG(grey->height),
                     GI_STRUCT(colours), GI_FLOAT(black), GI_FLOAT(white - black),
                     GI_FLOAT(gpuimg_full_scale(&colour)));
}
