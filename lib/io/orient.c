#include "io/orient.h"

#include "base/image.h"
#include "base/metadata.h"
#include "base/size.h"
#include "base/status.h"

#include <string.h>

/* A transposition reads down columns: this many of them stay in the cache from row to row. */
enum {
    STRIP_WIDTH = 64,
};

/* Inlined with a constant `size`, the copy becomes a single move. */
static inline void gather_samples(gi_walk walk, size_t size, const gpuimg_image *image)
{
    const gpuimg_layout layout = image->layout;
    for (size_t left = 0; left < layout.width; left += STRIP_WIDTH) {
        const size_t width = gi_min(STRIP_WIDTH, layout.width - left);
        for (size_t y = 0; y < layout.height; y++) {
            const uint8_t *from =
                walk.origin + (ptrdiff_t)left * walk.x_step + (ptrdiff_t)y * walk.y_step;
            uint8_t *to = (uint8_t *)gi_row(image, y) + left * layout.channels * size;
            for (ptrdiff_t x = 0; x < (ptrdiff_t)width; x++)
                for (ptrdiff_t c = 0; c < (ptrdiff_t)layout.channels; c++, to += size)
                    memcpy(to, from + x * walk.x_step + c * walk.channel_step, size);
        }
    }
}

void gi_gather(gi_walk walk, gpuimg_image *image)
{
    switch (gpuimg_type_size(image->layout.type)) {
    case 1:
        gather_samples(walk, 1, image);
        break;
    case 2:
        gather_samples(walk, 2, image);
        break;
    case 4:
        gather_samples(walk, 4, image);
        break;
    default:
        gather_samples(walk, 8, image);
    }
}

static const struct turn {
    bool from_right, from_bottom, transposed;
} turns[] = {
    [2] = {.from_right = true},
    [3] = {.from_right = true, .from_bottom = true},
    [4] = {.from_bottom = true},
    [5] = {.transposed = true},
    [6] = {.from_bottom = true, .transposed = true},
    [7] = {.from_right = true, .from_bottom = true, .transposed = true},
    [8] = {.from_right = true, .transposed = true},
};

static gi_walk walk_upright(const gpuimg_image *stored, struct turn turn)
{
    const gpuimg_layout *layout = &stored->layout;
    const ptrdiff_t across = (turn.from_right ? -1 : 1) * (ptrdiff_t)gi_pixel_bytes(layout);
    const ptrdiff_t down = (turn.from_bottom ? -1 : 1) * (ptrdiff_t)stored->stride;
    const uint8_t *row = gi_row(stored, turn.from_bottom ? layout->height - 1 : 0);
    return (gi_walk){
        .origin = row + (turn.from_right ? layout->width - 1 : 0) * gi_pixel_bytes(layout),
        .x_step = turn.transposed ? down : across,
        .y_step = turn.transposed ? across : down,
        .channel_step = (ptrdiff_t)gpuimg_type_size(layout->type),
    };
}

gpuimg_status gi_orient(gpuimg_image *image, unsigned orientation, gpuimg_error *error)
{
    if (orientation < 2 || orientation >= GI_COUNT(turns))
        return GPUIMG_OK;
    const struct turn turn = turns[orientation];
    gpuimg_layout layout = image->layout;
    if (turn.transposed) {
        layout.width = image->layout.height;
        layout.height = image->layout.width;
    }
    gpuimg_image upright;
    GI_TRY(gpuimg_image_alloc(&layout, &upright, error));
    gi_gather(walk_upright(image, turn), &upright);

    upright.metadata = image->metadata;
    if (upright.metadata && turn.transposed) {
        const gi_resolution old = upright.metadata->resolution;
        upright.metadata->resolution = (gi_resolution){old.y, old.x, old.unit};
    }
    image->metadata = NULL;
    gpuimg_image_free(image);
    *image = upright;
    return GPUIMG_OK;
}
