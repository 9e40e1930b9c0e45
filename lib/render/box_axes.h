/* Labelled axes along three edges of a box, drawn over a rendered picture of what it holds. */
#ifndef GI_RENDER_BOX_AXES_H
#define GI_RENDER_BOX_AXES_H

#include "render/camera.h"
#include "render/view.h"

/* The edges lie on the box's outline in the picture, so nothing within the box can hide them. */
typedef struct gi_box_axes {
    gi_vector low, high; /* the box's corners in the scene */
    gi_span spans[3];    /* the values there; those along y are imaginary */
} gi_box_axes;

/* The top of the vertical axis, for a camera with the scene's own axes at this azimuth. */
gi_vector gi_box_axes_top(const gi_box_axes *box, double azimuth);

/* The factor by which a scene must shrink to leave space for the labels. */
double gi_box_axes_zoom(const gi_box_axes *box, size_t width, size_t height);

/* Replaces the picture. The ink is black or white, to suit the background's 0xRRGGBB. */
gpuimg_status gi_box_axes_draw(gi_work *work, const gi_box_axes *box, const gi_camera *camera,
                               uint32_t background, gpuimg_array **picture);

#endif
