/*
 * Local operations on images that are too large for the device.
 *
 * Such an operation sets `tiles` in its methods, states its halo in `needs`, and hands its
 * arithmetic to gi_emit_local. Under a tiling, prepare sees the layout that all tiles share, and
 * run sees that of the whole image, with no input.
 */
#ifndef GI_JOB_TILES_H
#define GI_JOB_TILES_H

#include "job/op.h"

typedef struct gi_tiling {
    gpuimg_image whole; /* a view of the input */
    gpuimg_layout tile; /* its halo included */
    size_t halo_x, halo_y;
} gi_tiling;

/* Makes the result for `run->input`, in `run->work`. */
typedef gpuimg_status gi_local(gi_run *run, void *user, gpuimg_array **result);

/* Emits what `local` makes of the whole input, or of one tile of it after another. */
gpuimg_status gi_emit_local(gi_run *run, gi_local *local, void *user);

/* A rectangle of pixels within a tile. */
typedef struct gi_part {
    size_t left, top, width, height;
} gi_part;

/* Sees a tile as `run->input`. Each pixel of the whole lies in the `kept` part of one tile. */
typedef gpuimg_status gi_visitor(gi_run *run, gi_part kept, void *user);

/* Shows `visit` the whole input, or one tile of it after another. */
gpuimg_status gi_visit_tiles(gi_run *run, gi_visitor *visit, void *user);

/* Uploads the part of an image that has this corner, and the width and height of `size`. */
gpuimg_status gi_upload_part(gi_work *work, const gpuimg_image *image, size_t left, size_t top,
                             const gpuimg_layout *size, gpuimg_array **array);

#endif
