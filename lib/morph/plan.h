/*
 * How the kernels work through an element.
 *
 * The extreme over a box is the extreme along a row of the extremes down its columns. A kernel
 * holds the column extremes for one span of rows, and takes from them every box with that span.
 * Boxes come in order of height, so in a disk or a diamond each span contains the one before, and
 * growing it costs only the new rows. The whole element then costs its height plus its width.
 *
 * Along the row, a box is covered by at most four overlapping runs. While the runs at hand are too
 * short for that, four of them make one longer run. A box thus costs the logarithm of its width.
 *
 * A kernel holds a limited number of columns, so a wide element is cut into upright bands.
 *
 * On a GPU, a disk or a diamond on a grey image takes another way: see kernels/morph/nested.cl.
 *
 * In a volume, one launch takes all the layers of an element in turn, and merges the two slices of
 * a layer as it loads them. A ball of radius r thus costs as much as r disks.
 */
#ifndef GI_MORPH_PLAN_H
#define GI_MORPH_PLAN_H

#include "morph/element.h"

/* What a kernel does with its column extremes before it takes a box. */
enum {
    GI_KEEP,
    GI_GROW,
    GI_RESTART,
    GI_LENGTHEN,
};

/* One box, as `box_step` in kernels/morph/step.cl. */
typedef struct gi_step {
    int32_t action;
    int32_t column;      /* samples from an output sample to the start of the band */
    int32_t top, bottom; /* rows from an output sample */
    int32_t left;        /* samples from the start of the band to the box */
    int32_t width;       /* pixels; 0 if the step takes no box */
    int32_t run;         /* pixels along the row that each extreme stands for, after the action */
    int32_t front, back; /* slices from an output sample to the two that the columns are in */
} gi_step;

/* What a kernel can take, and what it finds cheap. */
typedef struct gi_limits {
    int channels;
    int alignment;  /* samples: a band starts at a multiple of this */
    int band_width; /* pixels */
    int box_height; /* a taller rectangle is cheaper in several passes */
    int block_rows; /* that share the work of a restart */
} gi_limits;

/* One launch over the image. Free `steps`. */
typedef struct gi_plan {
    gi_step *steps;
    size_t count, capacity;
    int halo;            /* samples: the farthest that a box reaches from the start of its band */
    int tallest_restart; /* rows */
    size_t cost;         /* about how many samples are read for each one written */
    bool is_nested;      /* made by gi_plan_nested */
} gi_plan;

/* Appends the steps for one or more boxes. */
gpuimg_status gi_plan_boxes(const gi_boxes *boxes, gi_layer layer, const gi_limits *limits,
                            gi_plan *plan, gpuimg_error *error);

/*
 * Whether the boxes, in order from left to right, are columns that are even along both axes and
 * grow towards the middle, and so many that widening a pixel at a time beats taking each box.
 */
bool gi_boxes_nest(const gi_boxes *boxes, int largest_radius);

/* Makes a step of each such column up to the middle, for kernels/morph/nested.cl. */
gpuimg_status gi_plan_nested(const gi_boxes *boxes, gi_plan *plan, gpuimg_error *error);

/*
 * Splits a large rectangle around the origin into passes whose cost does not depend on its size.
 * `done` starts as all zero. Each call replaces `boxes` with the next pass and widens `done` by it,
 * until `done` is `whole`.
 */
gpuimg_status gi_next_rectangle_pass(gi_box whole, const gi_limits *limits, gi_box *done,
                                     gi_boxes *boxes, gpuimg_error *error);

#endif
