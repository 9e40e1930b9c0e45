/* Cache keys: bytes that are the same only for requests that one pipeline can serve. */
#ifndef OCTAVE_KEY_H
#define OCTAVE_KEY_H

#include "request.h"

struct key {
    char *bytes;
    size_t size;
};

/* Fills an empty key, which the caller frees even after a failure. */
gpuimg_status key_make(struct key *key, const struct request *request, gpuimg_error *error);

bool keys_match(const struct key *a, const struct key *b);

void key_free(struct key *key);

#endif
