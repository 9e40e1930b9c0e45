/* An orthographic camera, and fitting a scene into its picture. */
#ifndef GI_RENDER_CAMERA_H
#define GI_RENDER_CAMERA_H

#include "base/vector.h"
#include "device/work.h"
#include "render/scene.h"

typedef struct gi_camera {
    /* The caller sets these. */
    gi_vector axes[3];         /* right-handed: azimuth 0, azimuth 90, and up */
    double azimuth, elevation; /* of the direction to the camera, in degrees */
    size_t width, height;

    /* Framing sets these. */
    gi_vector target;
    double scale;     /* pixels to a unit of length */
    gi_vector anchor; /* the middle of the picture and its back, as seen from the target */
} gi_camera;

/* As `camera` in kernels/render/bin.cl. */
typedef struct gi_kernel_camera {
    gi_float4 target;
    gi_float4 directions[3];
    gi_float4 scale, shift;
} gi_kernel_camera;

/*
 * Fits the scene into the picture, then enlarges it by `zoom`. If `turns`, it fits at every
 * azimuth.
 */
gpuimg_status gi_camera_frame(gi_work *work, const gi_scene *scene, bool turns, double zoom,
                              gi_camera *camera);

gi_kernel_camera gi_camera_for_kernel(const gi_camera *camera);

#endif
