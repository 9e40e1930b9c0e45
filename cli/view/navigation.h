/* Dragging and zooming: they move a surface's camera, the domain of a function, or else the
 * viewport. */
#ifndef CLI_VIEW_NAVIGATION_H
#define CLI_VIEW_NAVIGATION_H

#include "view/state.h"

void navigation_drag(struct viewer *viewer, struct point distance);

/* Enlarges by a factor, about a point of the screen. */
void navigation_zoom(struct viewer *viewer, double factor, struct point about);

/* Returns to the view of the command line. */
void navigation_reset(struct viewer *viewer);

/* Takes the window's size, and gives it to a scene that the user gave none. */
void navigation_resize(struct viewer *viewer);

#endif
