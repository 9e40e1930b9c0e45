/* Finds what a mistyped word was meant to be. */
#ifndef CLI_UTIL_SUGGEST_H
#define CLI_UTIL_SUGGEST_H

#include <stddef.h>

/* Set `typed` and zero the rest, then offer every word that would have been right. */
struct suggestion {
    const char *typed;
    const char *best; /* NULL while nothing is close */
    size_t distance;
};

void suggestion_offer(struct suggestion *suggestion, const char *word);

#endif
