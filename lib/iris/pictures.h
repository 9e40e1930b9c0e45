/* Drawing a segmented eye: its mask, its overlay and its rubber sheet; or a pupil alone. */
#ifndef GI_IRIS_PICTURES_H
#define GI_IRIS_PICTURES_H

#include "iris/pupil.h"
#include "iris/usable.h"

typedef enum gi_picture {
    GI_MASK_PICTURE,
    GI_OVERLAY,
    GI_SHEET,
    GI_SHEET_MASK,
} gi_picture;

typedef struct gi_scene {
    const gpuimg_array *image;
    const gi_pyramid *pyramid;
    const gi_usable *usable; /* all zero if there is no eye: all is then black but the overlay */
    size_t sheet_width, sheet_height;
} gi_scene;

gpuimg_status gi_draw_eye(gi_work *work, const gi_scene *scene, gi_picture which,
                          gpuimg_array **picture);

/* The image with the ellipse, in a colour for its state. */
gpuimg_status gi_draw_pupil(gi_work *work, const gpuimg_array *image, const gi_pyramid *pyramid,
                            const gi_pupil *pupil, gpuimg_array **picture);

#endif
