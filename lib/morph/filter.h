/* Dilation and erosion by any element. Every channel is filtered, alpha too. */
#ifndef GI_MORPH_FILTER_H
#define GI_MORPH_FILTER_H

#include "device/work.h"
#include "morph/plan.h"

typedef enum gi_direction {
    GI_DILATE,
    GI_ERODE,
} gi_direction;

/* As `frame` in kernels/morph/step.cl. Lengths along a row are in samples. */
typedef struct gi_morph_frame {
    int32_t length, stride, height, depth, channels;
    uint32_t neutral; /* four bytes of the sample that changes no extreme */
    int32_t steps;
    gi_step last_step;
    int32_t tile;       /* the output that a work-group makes at a time: its width, */
    int32_t block_rows; /* and its height */
    int32_t halo;       /* the further samples that it holds in each row */
} gi_morph_frame;

typedef struct gi_morph_pass {
    gi_program *program;
    gi_morph_frame frame;
    gpuimg_array *steps;
    size_t launch_blocks; /* few enough that no desktop takes the device for hung */
} gi_morph_pass;

/* A filter for images of one layout. It lasts as long as the work that planned it. */
typedef struct gi_filter {
    gi_morph_pass passes[32];
    size_t pass_count;
} gi_filter;

gpuimg_status gi_filter_plan(gi_work *work, const gi_element *element, gi_direction direction,
                             const gpuimg_layout *layout, gi_filter *filter);

/* The same for volumes, whose `depth` slices share the layout's height. */
gpuimg_status gi_filter_plan_volume(gi_work *work, const gi_element *element,
                                    gi_direction direction, const gpuimg_layout *layout,
                                    size_t depth, gi_filter *filter);

gpuimg_status gi_filter_apply(gi_work *work, const gi_filter *filter, const gpuimg_array *image,
                              gpuimg_array **result);

#endif
