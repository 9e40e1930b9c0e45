#include "io/encoded.h"

#include "base/memory.h"

#include <string.h>

void gi_encoded_append(gi_encoded *file, const void *bytes, size_t size)
{
    if (size == 0)
        return;
    uint8_t *grown = gi_grow(file->bytes, &file->capacity, file->size + size, 1);
    if (!grown) {
        file->failed = true;
        return;
    }
    memcpy(grown + file->size, bytes, size);
    file->bytes = grown;
    file->size += size;
}
