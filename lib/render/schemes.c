#include "render/schemes.h"

#include "base/image.h"
#include "base/size.h"
#include "expr/launch.h"

#include <stdlib.h>

extern const gi_source gi_cl_render_phases;

const char *const gi_scheme_names[] = {
    [GI_SCHEME_PERCEPTUAL] = "perceptual",
    [GI_SCHEME_COLORBLIND] = "colorblind",
    [GI_SCHEME_SPECTRUM] = "spectrum",
    [GI_SCHEME_FIRE] = "fire",
    [GI_SCHEME_PHASE] = "phase",
    [GI_SCHEME_TILES] = "tiles",
    NULL,
};

gpuimg_status gi_texels_upload(gi_work *work, const gpuimg_image *picture, gpuimg_array **texels)
{
    const gpuimg_layout *layout = &picture->layout;
    const size_t count = layout->width * layout->height;
    const double white = gpuimg_full_scale(layout);
    float(*colours)[4] = calloc(count, sizeof *colours);
    if (!colours)
        return GI_NO_MEMORY(work->error);
    for (size_t y = 0; y < layout->height; y++)
        for (size_t x = 0; x < layout->width; x++)
            for (unsigned c = 0; c < 3; c++)
                colours[y * layout->width + x][c] =
                    (float)(gi_sample(picture, x, y, c % gi_colours(layout)) / white);
    const gpuimg_status status = gi_list(work, GPUIMG_F32, 4 * count, colours, texels);
    free(colours);
    return status;
}

gpuimg_status gi_phase_colours(gi_work *work, int scheme, const gpuimg_array *values,
                               gpuimg_array **colours)
{
    const gpuimg_layout *in = gpuimg_array_layout(values);
    const gpuimg_layout out = {in->width, 1, 3, GPUIMG_U8};
    const gi_form forms[] = {gi_form_of(in), gi_form_of(&out)};
    gi_program *program = NULL;
    GI_TRY(gi_program_get(work, &gi_cl_render_phases, &program, "#define SCHEME %d", scheme));
    GI_TRY(gi_array(work, &out, colours));
    return GI_LAUNCH(work, program, "colour_phases",
                     gi_groups_for(program, gi_divide_up(in->width, 4)), GI_ARRAY(values),
                     GI_STRUCT(forms[0]), GI_ARRAY(*colours), GI_STRUCT(forms[1]));
}
