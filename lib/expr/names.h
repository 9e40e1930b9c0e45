/* Name look-up for the parser, which also splits words of several names, such as "iz". */
#ifndef GI_EXPR_NAMES_H
#define GI_EXPR_NAMES_H

#include "expr/token.h"
#include "expr/tree.h"

/* The names in force at one place of an expression. */
typedef struct gi_scope {
    const gi_dialect *dialect;
    const char *text;
    gi_token alias; /* for the first variable, if its length is not 0 */
    struct {
        gi_token name;
        gi_node_kind kind;
    } loops[GI_EXPR_MAX_LOOPS];
    size_t depth;
} gi_scope;

typedef enum gi_meaning_kind {
    GI_MEANS_NOTHING,
    GI_MEANS_VALUE,
    GI_MEANS_FUNCTION,
    GI_MEANS_SUM, /* which may be a summary too */
    GI_MEANS_PRODUCT,
    GI_MEANS_ITERATION,
} gi_meaning_kind;

typedef struct gi_meaning {
    gi_meaning_kind kind;
    size_t length;               /* of the word's part that has this meaning */
    gi_node leaf;                /* of a value */
    const gi_function *function; /* the first of that name */
} gi_meaning;

/*
 * The meaning of a word, or else of its first part if it is all names, as in "iz" and "sinz".
 * Before a bracket a function can only be the last part, so that "sine(z)" means nothing.
 */
gi_meaning gi_meaning_of(const gi_scope *scope, const gi_token *token, bool is_before_bracket);

/* The function of the same names that takes so many arguments; NULL if there is none. */
const gi_function *gi_overload(const gi_dialect *dialect, const gi_function *function,
                               unsigned arity);

#endif
