/*
 * The lexer, which splits text into numbers, words and signs, in their typed and typeset spellings.
 */
#ifndef GI_EXPR_TOKEN_H
#define GI_EXPR_TOKEN_H

#include "expr/functions.h"

#include <stddef.h>

typedef enum gi_token_kind {
    GI_TOKEN_END,
    GI_TOKEN_STRAY,     /* a character with no meaning */
    GI_TOKEN_TOO_LARGE, /* a number beyond a double */
    GI_TOKEN_NUMBER,
    GI_TOKEN_SUPERSCRIPT, /* a raised number */
    GI_TOKEN_WORD,
    GI_TOKEN_OPERATOR,
    GI_TOKEN_OPEN,
    GI_TOKEN_CLOSE,
    GI_TOKEN_BAR,
    GI_TOKEN_COMMA,
    GI_TOKEN_RANGE,  /* : or .. */
    GI_TOKEN_EQUALS, /* a single = */
    GI_TOKEN_ARROW,
} gi_token_kind;

typedef struct gi_token {
    gi_token_kind kind;
    size_t at, end; /* in bytes */
    double number;
    gi_operator sign;
    const char *word; /* in the text, or the name of a Greek letter */
    size_t length;    /* of the word */
} gi_token;

/* The first token from byte `at` on. */
gi_token gi_token_at(const char *text, size_t at);

#endif
