/*
 * Damage that touches no pixel. A decoder notes it on the way, and warns once it has the picture,
 * so that a file which is refused gets only its error.
 */
#ifndef GI_IO_FLAWS_H
#define GI_IO_FLAWS_H

#include "base/status.h"

/* Starts as all zero. */
typedef struct gi_flaws {
    size_t count;
    char messages[4][256];
} gi_flaws;

/* Keeps the first few different messages. */
GI_PRINTF(2) void gi_note_flaw(gi_flaws *flaws, const char *format, ...);

void gi_warn_of_flaws(const gi_flaws *flaws, const gpuimg_warning_handler *handler);

#endif
