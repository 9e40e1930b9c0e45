/* The list of a volume's atoms, and the symbols of the elements. */
#ifndef GI_IO_VOLUME_ATOMS_H
#define GI_IO_VOLUME_ATOMS_H

#include <gpuimg/value.h>

/* The atomic number for the letters that begin a word such as "Fe", "FE2" or "Fe_pv"; else 0. */
int gi_element_of(const char *word);

/*
 * Appends an atom to a list of that capacity, which begins as 0. Refuses one whose element or place
 * is unreal, and names its line.
 */
gpuimg_status gi_add_atom(gpuimg_volume *volume, size_t *capacity, double element,
                          const double position[3], size_t line, gpuimg_error *error);

#endif
