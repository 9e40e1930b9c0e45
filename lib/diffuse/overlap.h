/* Along one axis: tiles of one length, evenly spaced, which overlap by two halos or more. */
#ifndef GI_DIFFUSE_OVERLAP_H
#define GI_DIFFUSE_OVERLAP_H

#include <stddef.h>
#include <stdint.h>

typedef struct gi_overlap {
    int32_t whole, length, count;
} gi_overlap;

/* If there are several tiles, their length is rounded up to a multiple of `grain`. */
gi_overlap gi_overlap_of(size_t whole, size_t longest, size_t halo, size_t grain);

int32_t gi_tile_start(gi_overlap a, int32_t index);

/* The first pixel that is taken from a tile: the middle of its overlap with the one before. */
int32_t gi_first_kept(gi_overlap a, int32_t index);

#endif
