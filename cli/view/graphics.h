/* Chooses the protocol by which the terminal takes pictures, and fits them to its window. */
#ifndef CLI_VIEW_GRAPHICS_H
#define CLI_VIEW_GRAPHICS_H

#include "view/libchafa.h"

/* Opens the terminal too. `option` is what asks for pictures. */
gpuimg_status graphics_open(const char *option, gpuimg_error *error);

/* The largest area that a picture can have in the window, if so many rows are to stay free. */
struct area graphics_area(int free_rows);

/* The smallest part of an area that holds so many pixels. */
struct area area_holding(struct area area, double width, double height);

/* The text that draws a part of a picture over an area at the cursor. The caller frees it. */
char *graphics_encode(const struct picture *picture, struct viewport viewport, struct area area,
                      bool is_draft);

/* Removes those pictures from the screen that text would not cover. */
void graphics_erase(void);

#endif
