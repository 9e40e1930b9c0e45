/* What the operations on masks, labels and reliefs share. */
#ifndef GI_OPS_SEGMENTATION_H
#define GI_OPS_SEGMENTATION_H

#include "job/op.h"
#include "parallel/grid.h"

extern const char *const gi_connectivities[];

#define GI_CONNECTIVITY_OPTION(fallback, phrase)                                                 \
    {                                                                                            \
        "connectivity", 0, GPUIMG_OPTION_CHOICE, "NAME", fallback, .choices = gi_connectivities, \
                                                                   .help = (phrase)              \
    }

/* Whether that option lets pixels touch at edges and corners. */
static inline bool gi_touches_corners(const gi_setting *connectivity)
{
    return connectivity->choice == 1;
}

gpuimg_status gi_input_dims(const gi_run *run, gi_dims *dims);

/* Adds so many bytes for each pixel of the input. */
void gi_need_per_pixel(const gi_run *run, size_t bytes, gpuimg_needs *needs);

/* The luma of the input, with a warning if its channels are separate measurements. */
gpuimg_status gi_grey_input(gi_run *run, gi_dims dims, gpuimg_array **grey);

/* Refuses a side input of another size than the input. `option` is its name. */
gpuimg_status gi_check_side_size(const gi_run *run, const gi_setting *side, const char *option);

/* The same, then uploads it. */
gpuimg_status gi_upload_side(const gi_run *run, const gi_setting *side, const char *option,
                             gpuimg_array **array);

/* Makes a result of the layout of `plane`, which is this channel of the input. */
typedef gpuimg_status gi_plane_filter(gi_run *run, gi_dims dims, const gpuimg_array *plane,
                                      unsigned channel, gpuimg_array **result);

/* One channel of an array: the array itself if it has no other. */
gpuimg_status gi_take_channel(gi_work *work, gi_dims dims, gpuimg_array *array, unsigned channel,
                              gpuimg_array **plane);

/* Filters each colour or data band alone, keeps alpha, and emits the result. */
gpuimg_status gi_emit_by_channel(gi_run *run, gi_plane_filter *filter);

#endif
