/*
 * Structuring elements, and their decomposition into rectangles, which are called boxes here.
 * In a volume the `depth` slices share a layout's height, and an element is a stack of flat layers.
 */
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
    size_t depth;             /* the slices of a rectangle or a mask; 0 stands for 1 */
    double step_y, step_z;    /* a voxel's sides in the radius's unit; 0 stands for 1 */
} gi_element;

/* A rectangle of offsets from the origin, all four edges included. */
typedef struct gi_box {
    int left, right, top, bottom;
} gi_box;

/* The offsets in z of two slices in which an element has the same boxes. They may be equal. */
typedef struct gi_layer {
    int front, back;
} gi_layer;

/* All zero is an empty list. Free `items`. */
typedef struct gi_boxes {
    gi_box *items;
    size_t count, capacity;
} gi_boxes;

bool gi_element_is_empty(const gi_element *element);

/* The largest offsets along x, y and z that can lead from one pixel of such an image to another. */
void gi_element_radii(const gi_element *element, const gpuimg_layout *layout, size_t depth,
                      size_t radii[3]);

gpuimg_status gi_boxes_add(gi_boxes *boxes, gi_box box, gpuimg_error *error);

/*
 * The functions below speak of the part of the element within those radii. The image's sides must
 * fit an int.
 */

/* Whether that part is a solid block around the origin. If so, gives its section and its ends. */
bool gi_element_is_block(const gi_element *element, const gpuimg_layout *layout, size_t depth,
                         gi_box *section, gi_layer *ends);

size_t gi_element_layers(const gi_element *element, const gpuimg_layout *layout, size_t depth);

/* Replaces `boxes` with a layer's vertical runs, with equal neighbours merged. There may be none.
 */
gpuimg_status gi_element_boxes(const gi_element *element, const gpuimg_layout *layout, size_t depth,
                               size_t index, gi_layer *layer, gi_boxes *boxes, gpuimg_error *error);

#endif
