/* The source text of an expression, and error messages that put a caret under a place in it. */
#ifndef GI_EXPR_TEXT_H
#define GI_EXPR_TEXT_H

#include "base/status.h"

/* Two lines: the text around a fault, and a caret under it. Empty while there is none. */
typedef struct gi_excerpt {
    char lines[512];
} gi_excerpt;

typedef struct gi_text {
    const char *characters; /* UTF-8 */
    const char *role;       /* "the expression" or "`domain`", for messages */
    gi_excerpt *excerpt;    /* may be NULL */
    gpuimg_error *error;
} gi_text;

/* Describes a fault at the byte `at`. The status is GPUIMG_ERROR_USAGE. */
GI_PRINTF(3) void gi_text_fault(const gi_text *text, size_t at, const char *format, ...);

/* The bytes of the character that begins here: 1 unless it is valid UTF-8. */
size_t gi_character_size(const char *character);

#endif
