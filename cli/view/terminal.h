/*
 * The controlling terminal: its size, its modes and its input. Whatever ends or stops the program
 * leaves it as it was found.
 */
#ifndef CLI_VIEW_TERMINAL_H
#define CLI_VIEW_TERMINAL_H

#include "view/events.h"

#include <gpuimg/status.h>

struct terminal_info {
    int columns, rows;
    int cell_width, cell_height; /* in pixels; guessed if the terminal does not tell */
    bool has_sixel;
    int sixel_width, sixel_height; /* of the largest picture; 0 if there is no limit */
};

/* Opens it and asks what it can do. `option` is what the user needs it for. */
gpuimg_status terminal_open(const char *option, gpuimg_error *error);

struct terminal_info terminal_info(void);

void terminal_write(const char *text);

/* Between these two the program has the alternate screen, every key and the mouse. */
gpuimg_status terminal_enter(gpuimg_error *error);
void terminal_leave(void);

/* Waits so long for an event, or for ever if that is negative. Returns false if none came. */
bool terminal_next_event(int milliseconds, struct event *event);

#endif
