/* Parses the per-axis fields of a NRRD header, and derives the volume's geometry. */
#ifndef GI_IO_VOLUME_NRRD_AXES_H
#define GI_IO_VOLUME_NRRD_AXES_H

#include "io/volume/lattice.h"
#include "io/volume/nrrd/header.h"

/* Each list has an item for each axis of the file. What is not stated is NaN or empty. */
typedef struct gi_nrrd_axes {
    size_t count;
    size_t space_dimension; /* 3, or 4 with time */
    double sizes[GI_NRRD_MAX_AXES], spacings[GI_NRRD_MAX_AXES];
    double mins[GI_NRRD_MAX_AXES], maxs[GI_NRRD_MAX_AXES];
    double directions[GI_NRRD_MAX_AXES][4];
    gi_nrrd_word kinds[GI_NRRD_MAX_AXES], centers[GI_NRRD_MAX_AXES], units[GI_NRRD_MAX_AXES];
    size_t spatial[3]; /* the axes that are x, y and z */
} gi_nrrd_axes;

/* Finds the axes of space, and the order of the samples. */
gpuimg_status gi_nrrd_read_axes(const gi_nrrd *nrrd, gi_nrrd_axes *axes, gi_lattice *lattice);

/* Gives the volume its origin, its steps and its unit. */
gpuimg_status gi_nrrd_place(const gi_nrrd *nrrd, const gi_nrrd_axes *axes, gpuimg_volume *volume);

#endif
