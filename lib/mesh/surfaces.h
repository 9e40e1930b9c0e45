/* Which surfaces a field gets: their levels, their sides and their colours. */
#ifndef GI_MESH_SURFACES_H
#define GI_MESH_SURFACES_H

#include "mesh/level.h"
#include "mesh/march.h"

enum {
    GI_MOST_LEVELS = 64,
};

typedef enum gi_lobes {
    GI_LOBES_AUTO,
    GI_LOBES_ONE,
    GI_LOBES_BOTH,
} gi_lobes;

typedef enum gi_inside {
    GI_INSIDE_AUTO,
    GI_INSIDE_ABOVE,
    GI_INSIDE_BELOW,
} gi_inside;

/* Zero leaves each of the last four to the data. */
typedef struct gi_wishes {
    double levels[GI_MOST_LEVELS];
    size_t count;
    bool is_molecular;
    gi_lobes lobes;
    gi_inside inside;
    double share; /* to enclose */
    int power;    /* of what is enclosed */
} gi_wishes;

typedef struct gi_surfaces {
    gi_surface list[2 * GI_MOST_LEVELS]; /* level by level, the positive lobe first */
    size_t count;
    bool has_lobes;
} gi_surfaces;

/* Adds a level to wishes that have none. */
gpuimg_status gi_choose_level(gi_work *work, const gi_field *field, gi_range range,
                              gi_wishes *wishes);

gpuimg_status gi_choose_surfaces(gi_work *work, const gi_field *field, gi_range range,
                                 const gi_wishes *wishes, gi_surfaces *surfaces);

/* Whether another of the surfaces lies within this one. */
bool gi_is_outer(const gi_surfaces *surfaces, const gi_surface *surface);

#endif
