#include "render/schemes.h"

#include "base/image.h"

#include <stdlib.h>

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
