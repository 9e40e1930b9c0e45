/*
 * The annotations of a plot of the complex plane: axes with their ticks, and a key to the phases.
 */
#ifndef GI_RENDER_LEGEND_H
#define GI_RENDER_LEGEND_H

#include "device/work.h"
#include "render/view.h"

/* In pixels, rightwards and downwards from the middle of the view. */
typedef struct gi_disc {
    float x, y, radius;
} gi_disc;

/*
 * Makes a canvas of render/pen.h, of the view's size, to lay over the plot. Unless `key` is NULL,
 * it frames and labels a disc in a corner, and says where that is, for the caller to colour in.
 */
gpuimg_status gi_legend_draw(gi_work *work, const gi_view *view, bool has_axes, gi_disc *key,
                             gpuimg_array **legend);

#endif
