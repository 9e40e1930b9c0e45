/*
 * Warnings that a decoder defers until it has the picture, so that a file which is refused gets
 * only its error. They are about damage that touches no pixel.
 */
#ifndef GI_IO_DEFERRED_H
#define GI_IO_DEFERRED_H

#include "base/status.h"

/* Starts as all zero. */
typedef struct gi_deferred_warnings {
    size_t count;
    char messages[4][256];
} gi_deferred_warnings;

/* Keeps the first few different messages. */
GI_PRINTF(2) void gi_defer_warning(gi_deferred_warnings *deferred, const char *format, ...);

void gi_emit_deferred(const gi_deferred_warnings *deferred, const gpuimg_warning_handler *handler);

#endif
