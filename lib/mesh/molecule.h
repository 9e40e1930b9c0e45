/* The ball-and-stick mesh of a molecule or a crystal, and its principal axes. */
#ifndef GI_MESH_MOLECULE_H
#define GI_MESH_MOLECULE_H

#include "mesh/mesh.h"
#include "mesh/periodic.h"

typedef struct gi_molecule {
    const gpuimg_atom *atoms;
    size_t count;
    double angstrom;       /* in the atoms' unit of length */
    double scale;          /* from that unit to the mesh's */
    double atom_scale;     /* multiplies the radii of balls and sticks */
    gi_supercell outlined; /* cells whose edges are drawn, in the mesh's lengths */
    bool is_periodic;
} gi_molecule;

/*
 * Replaces `mesh`, which may be empty, by one that holds the model too. Atoms are bonded if they
 * are little further apart than the sum of their covalent radii.
 */
gpuimg_status gi_molecule_add_model(gi_work *work, const gi_molecule *molecule, gpuimg_mesh *mesh);

bool gi_has_atoms(const gi_molecule *molecule);

/* Whether the mesh has vertices, and all lie within the balls. Waits for the device. */
gpuimg_status gi_molecule_hides(gi_work *work, const gi_molecule *molecule, const gpuimg_mesh *mesh,
                                bool *hides);

/*
 * Right-handed axes on which the molecule lies flat: it is longest along the second and thinnest
 * along the third. Returns false if it has fewer than two atoms, or is periodic.
 */
bool gi_principal_axes(const gi_molecule *molecule, gi_vector axes[3]);

#endif
