/* Periodic solids: finding the unit cell of a field, and repeating it with its atoms. */
#ifndef GI_MESH_PERIODIC_H
#define GI_MESH_PERIODIC_H

#include "mesh/field.h"

/* So many unit cells side by side along each of their edges. */
typedef struct gi_supercell {
    gi_lattice cell;
    int counts[3]; /* 0 if there is none */
} gi_supercell;

/*
 * Whether the last points along every axis repeat the first, as in an XSF file. If not, a periodic
 * grid ends one step before its cell does, as VASP's do.
 */
gpuimg_status gi_has_closing_faces(gi_work *work, const gi_field *field, bool *has_them);

gi_lattice gi_unit_cell(const gi_field *field, bool has_closing_faces);

/* Replaces the field by so many of its cells, with points on all their faces. */
gpuimg_status gi_repeat_field(gi_work *work, bool has_closing_faces, const int counts[3],
                              gi_field *field);

/*
 * Lists the images of the atoms that lie within the supercell or on its faces, or only counts them
 * if `images` is NULL. `scale` takes the atoms' lengths to the supercell's.
 */
size_t gi_repeat_atoms(const gi_supercell *supercell, double scale, const gpuimg_atom *atoms,
                       size_t count, gpuimg_atom *images);

#endif
