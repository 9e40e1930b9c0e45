/* The covalent radii and the colours of the chemical elements. */
#ifndef GI_MESH_ELEMENTS_H
#define GI_MESH_ELEMENTS_H

#include <stdint.h>

/* In ångströms. Both take any atomic number from 1 up. */
double gi_covalent_radius(int element);

/* 0xRRGGBB */
uint32_t gi_element_colour(int element);

#endif
