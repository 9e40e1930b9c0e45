/*
 * The rasteriser, which draws a scene lit, antialiased and with a depth buffer. Its pictures repeat
 * bit for bit.
 */
#ifndef GI_RENDER_RASTER_H
#define GI_RENDER_RASTER_H

#include "render/camera.h"

typedef struct gi_background {
    uint32_t colour; /* 0xRRGGBB */
    bool is_transparent;
} gi_background;

/* The picture is RGB, or RGB and alpha on a transparent backdrop. */
gpuimg_status gi_render(gi_work *work, const gi_scene *scene, const gi_camera *camera,
                        gi_background background, gpuimg_type type, gpuimg_array **picture);

/* The bytes on the device that a picture takes, apart from those that grow with the scene. */
uint64_t gi_render_memory(const gpuimg_layout *picture);

#endif
