/* Copying between an image and the planes of one tile of one level of the pyramid. */
#ifndef GI_DIFFUSE_EXCHANGE_H
#define GI_DIFFUSE_EXCHANGE_H

#include "noise/channels.h"
#include "noise/model.h"

/* The components of a tile: one plane, or a luminance and two chrominances. */
typedef struct gi_planes {
    gpuimg_array *components[3]; /* NULL where there is none */
    gpuimg_array *mask;          /* 1, or 0 at a missing pixel; NULL if none is missing */
} gi_planes;

/* How the samples of an image become components, which lie within -1..1. */
typedef struct gi_exchange {
    gi_channels channels;
    gi_range range;
    gi_basis basis;
    gpuimg_type precision; /* of the planes */
} gi_exchange;

/* Where a tile lies in its level. */
typedef struct gi_window {
    int32_t left, top;
    int32_t binning;          /* a pixel of the level is the mean of this many along each axis */
    int32_t phase_x, phase_y; /* the coarse levels begin this many pixels before the image */
} gi_window;

/* The factor from a noise's deviation in sample units to that in the planes. */
double gi_exchange_gain(const gi_exchange *exchange);

/* From normalised samples to components. Unused rows and columns are zero. */
gi_basis gi_forward_matrix(const gi_exchange *e);

/* Eight numbers for a kernel. */
typedef struct gi_octet {
    double at[8];
} gi_octet;

#define GI_OCTET(type, o)                                                                       \
    GI_REALS(type, (o).at[0], (o).at[1], (o).at[2], (o).at[3], (o).at[4], (o).at[5], (o).at[6], \
             (o).at[7])

/* The noise's curve over the first plane's values, as kernels/diffuse/curve.cl takes it. */
typedef struct gi_plane_curve {
    gi_octet knots, slopes;
} gi_plane_curve;

gi_plane_curve gi_curve_for_planes(const gi_exchange *exchange, const gi_curve *curve);

/* Fills the planes, and adds the next coarser level's correction unless that is NULL. */
gpuimg_status gi_load_tile(gi_work *work, const gi_exchange *exchange, gi_window window,
                           const gpuimg_array *correction, const gi_planes *planes);

/* Sets an area of `correction`, which has four channels, to the planes minus the binned image. */
gpuimg_status gi_store_correction(gi_work *work, const gi_exchange *exchange, gi_window window,
                                  const gi_planes *planes, gi_area area, gpuimg_array *correction);

/* Sets the channels and the alpha in an area of `result`. Without planes, it copies the image. */
gpuimg_status gi_store_tile(gi_work *work, const gi_exchange *exchange, gi_window window,
                            const gi_planes *planes, gi_area area, gpuimg_array *result);

/* Sets the channels and the alpha in all of `result` to those of the image. */
gpuimg_status gi_copy_channels(gi_work *work, const gi_exchange *exchange, gpuimg_array *result);

#endif
