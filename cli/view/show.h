/* --show: draws a result below the cursor. */
#ifndef CLI_VIEW_SHOW_H
#define CLI_VIEW_SHOW_H

#include "view/picture.h"

/*
 * Shows an image on the host, or the middle slice of a volume. `maker` is as for contrast_for, and
 * `title` may be NULL. Call graphics_open first.
 */
void show_result(const gpuimg_content *content, const struct segment *maker, const char *title);

#endif
