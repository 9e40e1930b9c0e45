/* Parsing colours by name or in hexadecimal, and converting sRGB to linear light. */
#ifndef GI_RENDER_COLOUR_NAMES_H
#define GI_RENDER_COLOUR_NAMES_H

#include <stdint.h>

/*
 * Reads a name such as "white", or 3 or 6 hexadecimal digits with or without a # before them, as
 * 0xRRGGBB. Returns where it ends, at a comma or the end of the text; NULL if it is no colour.
 */
const char *gi_read_colour(const char *text, uint32_t *colour);

/* Of one of a colour's three bytes: the light that it stands for in sRGB, from 0 to 1. */
double gi_srgb_to_linear(uint32_t byte);

#endif
