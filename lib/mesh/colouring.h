/* Colouring a mesh by a field's values at its vertices. */
#ifndef GI_MESH_COLOURING_H
#define GI_MESH_COLOURING_H

#include "mesh/field.h"

enum {
    GI_MAP_TO_SUIT = -1,
};

typedef struct gi_palette {
    int scheme; /* for the phases of a complex field: see render/schemes.h */
    int map;    /* for the values of a real one: see render/colormap.h */
    /* The values at that map's ends. Those that are found have 0 between them if both signs occur.
     */
    bool has_range;
    double low, high;
    int32_t periods[3]; /* in steps of its grid, if the field is periodic; otherwise 0 */

    double outside; /* filled in: the fraction of the vertices that lie beyond the field's grid */
} gi_palette;

/* Fills in what the palette leaves open. The mesh must not be empty. */
gpuimg_status gi_colour_mesh(gi_work *work, const gi_field *field, gi_palette *palette,
                             gpuimg_mesh *mesh);

#endif
