/* What each key and each movement of the mouse does in the viewer. */
#ifndef CLI_VIEW_KEYS_H
#define CLI_VIEW_KEYS_H

#include "view/events.h"
#include "view/state.h"

/* The lines that ? shows; ends with NULL. */
extern const char *const keys_help[];

/* Changes only what the user has asked for, so it may be called during a run. */
void keys_handle(struct viewer *viewer, const struct event *event);

#endif
