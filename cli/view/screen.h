/* Draws the viewer's screen: the picture or the list of keys, and two lines of status below. */
#ifndef CLI_VIEW_SCREEN_H
#define CLI_VIEW_SCREEN_H

#include "view/state.h"

void screen_draw_picture(struct viewer *viewer);

/* `activity` is what the user is waiting for, or NULL. */
void screen_draw_status(const struct viewer *viewer, const char *activity);

#endif
