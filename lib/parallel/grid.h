/* Images and volumes as kernels/parallel/grid.cl walks them, and simple passes over them. */
#ifndef GI_PARALLEL_GRID_H
#define GI_PARALLEL_GRID_H

#include "device/work.h"

/* The size of an array whose slices lie one below the other. An image has one slice. */
typedef struct gi_dims {
    int32_t width, height, depth;
    int32_t rows; /* of all slices together */
} gi_dims;

/* Refuses a layout of 2^31 pixels or more, counting the padding of its rows. */
gpuimg_status gi_dims_of(const gpuimg_layout *layout, size_t depth, gi_dims *grid,
                         gpuimg_error *error);

/* Makes an array of one channel, not initialised. */
gpuimg_status gi_dims_array(gi_work *work, gi_dims grid, gpuimg_type type, gpuimg_array **array);

/* How many groups to launch for a kernel that loops with EACH_VECTOR. */
size_t gi_dims_groups(const gi_program *program, gi_dims grid);

/* Makes a list of zeros. */
gpuimg_status gi_zeros(gi_work *work, gpuimg_type type, size_t length, gpuimg_array **list);

/* A mask with a bit for each pixel. */
typedef struct gi_mask {
    gi_dims grid;
    gpuimg_array *words;
    size_t word_count;
} gi_mask;

/* The words are left for a kernel to write. */
gpuimg_status gi_make_mask(gi_work *work, gi_dims grid, gi_mask *mask);

/*
 * Packs the pixels that are not black, or those that are. `white`, unless NULL, gets the bits of
 * the only value besides 0 in a grey image, or 0 unless it has exactly one, which is positive.
 */
gpuimg_status gi_pack_mask(gi_work *work, const gpuimg_array *image, gi_dims grid, bool takes_black,
                           gi_mask *mask, uint32_t *white);

/* The least and largest finite samples of a grey image; both NaN if it has none. */
gpuimg_status gi_finite_range(gi_work *work, const gpuimg_array *image, gi_dims grid, double *low,
                              double *high);

/* The sample that a kernel's key stands for. */
double gi_value_of_key(uint32_t key, gpuimg_type type);

/* Copies one channel into another array's. Their types are the same, or both are integers. */
gpuimg_status gi_copy_channel(gi_work *work, gi_dims grid, const gpuimg_array *source,
                              unsigned from, gpuimg_array *target, unsigned to);

/* The luma of an image, without alpha: the image itself if it has one channel. */
gpuimg_status gi_grey(gi_work *work, gpuimg_array *image, gi_dims grid, gpuimg_array **grey);

#endif
