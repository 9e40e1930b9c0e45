/* Drawing each step in figure 2 of Broussard and Ives, as it was taken for one detection. */
#ifndef GI_IRIS_STAGES_H
#define GI_IRIS_STAGES_H

#include "iris/locate.h"

/* How many of them the search reached. */
size_t gi_stage_count(const gi_detection *detection);

const char *gi_stage_name(size_t stage);

/* The picture has the size of the pyramid's region. Circles are drawn only if `is_eye`. */
gpuimg_status gi_draw_stage(gi_work *work, const gi_pyramid *pyramid, const gi_detection *detection,
                            bool is_eye, size_t stage, gpuimg_array **picture);

#endif
