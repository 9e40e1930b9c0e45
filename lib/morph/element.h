/* Structuring elements, and their decomposition into rectangles, which are called boxes here. */
#ifndef GI_MORPH_ELEMENT_H
#define GI_MORPH_ELEMENT_H

#include <gpuimg/image.h>

typedef enum gi_shape {
    GI_DISK,
    GI_SQUARE,
    GI_DIAMOND,
    GI_CROSS,
    GI_RECTANGLE,
    GI_MASK,
} gi_shape;

/* The origin of a rectangle or a mask is at half its size, rounded down. */
typedef struct gi_element {
    gi_shape shape;
    double radius;            /* of the first four shapes */
    size_t width, height;     /* of a rectangle */
    const gpuimg_image *mask; /* its pixels that are not black belong */
} gi_element;

/* A rectangle of offsets from the origin, all four edges included. */
typedef struct gi_box {
    int left, right, top, bottom;
} gi_box;

/* All zero is an empty list. Free `items`. */
typedef struct gi_boxes {
    gi_box *items;
    size_t count, capacity;
} gi_boxes;

bool gi_element_is_empty(const gi_element *element);

/* The largest offsets that can lead from one pixel of such an image to another. */
void gi_element_radii(const gi_element *element, const gpuimg_layout *layout, size_t *x, size_t *y);

gpuimg_status gi_boxes_add(gi_boxes *boxes, gi_box box, gpuimg_error *error);

/*
 * Lists boxes whose union is the part of the element within those radii: its vertical runs, with
 * equal neighbours merged. The image's sides must fit an int.
 */
gpuimg_status gi_element_boxes(const gi_element *element, const gpuimg_layout *layout,
                               gi_boxes *boxes, gpuimg_error *error);

#endif
