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
    double roll; /* the degrees by which the scene turns anticlockwise in the picture */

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

/* What is left open here is chosen so that the scene just fits into the picture. */
typedef struct gi_framing {
    bool turns;      /* the scene must fit at every azimuth */
    double zoom;     /* enlarges it afterwards */
    double width;    /* the length that the picture spans; or 0 */
    bool has_centre; /* the point that is in the picture's middle */
    gi_vector centre;
} gi_framing;

gpuimg_status gi_camera_frame(gi_work *work, const gi_scene *scene, const gi_framing *framing,
                              gi_camera *camera);

/* A framed camera in the scene's own axes, with angles in degrees. */
typedef struct gi_pose {
    double azimuth, elevation, roll;
    double width; /* NaN if there was nothing to fit */
    gi_vector centre;
} gi_pose;

gi_pose gi_camera_pose(const gi_camera *camera);

gi_kernel_camera gi_camera_for_kernel(const gi_camera *camera);

#endif
