/* Smoothing a mesh without shrinking it. */
#ifndef GI_MESH_SMOOTH_H
#define GI_MESH_SMOOTH_H

#include "mesh/components.h"

/* Each component keeps its volume. Rims and caps stay where they are. A round reaches across about
 * so many `steps` of edges. */
gpuimg_status gi_smooth(gi_editable *mesh, const gi_components *components, int rounds, int steps,
                        gpuimg_error *error);

#endif
