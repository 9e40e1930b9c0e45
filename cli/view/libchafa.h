/* The calls into libchafa. It is loaded on first use, since it and GLib would slow every start. */
#ifndef CLI_VIEW_LIBCHAFA_H
#define CLI_VIEW_LIBCHAFA_H

#include "view/picture.h"

enum protocol {
    PROTOCOL_BLOCKS,
    PROTOCOL_SIXEL,
    PROTOCOL_KITTY,
    PROTOCOL_ITERM,
};

/* A rectangle of the terminal's cells. */
struct area {
    int columns, rows;
    size_t width, height; /* in pixels */
};

/* Also finds the best protocol that the environment promises. `option` is what asks for it. */
gpuimg_status libchafa_load(const char *option, enum protocol *promised, gpuimg_error *error);

/* The text that draws a picture over an area, which the caller frees. A draft is made sooner. */
char *libchafa_encode(const struct picture *picture, struct area area, enum protocol protocol,
                      bool is_draft);

#endif
