/* Chooses a field's isosurfaces: their levels, which side is inside, and their colours. */
#ifndef GI_MESH_SURFACES_H
#define GI_MESH_SURFACES_H

#include "mesh/level.h"
#include "mesh/march.h"

enum {
    GI_MAX_LEVELS = 64,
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
typedef struct gi_level_request {
    double levels[GI_MAX_LEVELS];
    size_t count;
    bool is_molecular;
    gi_lobes lobes;
    gi_inside inside;
    double fraction; /* to enclose */
    int power;       /* of what is enclosed */
} gi_level_request;

typedef struct gi_surfaces {
    gi_surface list[2 * GI_MAX_LEVELS]; /* level by level, the positive lobe first */
    size_t count;
    bool has_lobes;
} gi_surfaces;

/* Adds a level to a request that has none. */
gpuimg_status gi_choose_level(gi_work *work, const gi_field *field, gi_extremes range,
                              gi_level_request *request);

gpuimg_status gi_choose_surfaces(gi_work *work, const gi_field *field, gi_extremes range,
                                 const gi_level_request *request, gi_surfaces *surfaces);

/* Whether another of the surfaces lies within this one. */
bool gi_is_outer(const gi_surfaces *surfaces, const gi_surface *surface);

#endif
