/* Upsampling a field by cubic interpolation, so that its isosurfaces have smooth outlines. */
#ifndef GI_MESH_REFINE_H
#define GI_MESH_REFINE_H

#include "mesh/field.h"

/* Cuts each step of the grid into `factor`. The old points keep their values, and their array is
 * not released. */
gpuimg_status gi_refine(gi_work *work, int factor, gi_field *field);

/* The factor that a picture is worth: 1 unless the grid is coarse. */
int gi_refinement_for_picture(const gi_field *field);

#endif
