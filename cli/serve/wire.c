#include "serve/wire.h"

#include <string.h>

struct wire wire_reading(const struct message *message)
{
    if (!message)
        return (struct wire){.is_broken = true};
    return (struct wire){.bytes = message->bytes, .size = message->size};
}

void wire_require(struct wire *wire, bool is_valid)
{
    wire->is_broken |= !wire->buffer && !is_valid;
}

const void *wire_block(struct wire *wire, const void *bytes, size_t size, size_t alignment)
{
    static const unsigned char zeros[MESSAGE_ALIGNMENT];
    const size_t padding = -(wire->buffer ? wire->buffer->size : wire->at) % alignment;
    if (wire->buffer) {
        buffer_add(wire->buffer, zeros, padding);
        buffer_add(wire->buffer, bytes, size);
        return bytes;
    }
    const size_t left = wire->size - wire->at;
    wire_require(wire, padding <= left && size <= left - padding);
    if (wire->is_broken)
        return NULL;
    wire->at += padding + size;
    return wire->bytes + wire->at - size;
}

void wire_bytes(struct wire *wire, void *value, size_t size)
{
    const void *found = wire_block(wire, value, size, 1);
    if (wire->buffer)
        return;
    if (found)
        memcpy(value, found, size);
    else
        memset(value, 0, size);
}

void wire_count(struct wire *wire, size_t *count, size_t maximum)
{
    WIRE_PLAIN(wire, *count);
    wire_require(wire, *count <= maximum);
    if (wire->is_broken)
        *count = 0;
}

unsigned wire_choice(struct wire *wire, unsigned choice, unsigned last)
{
    WIRE_PLAIN(wire, choice);
    wire_require(wire, choice <= last);
    return wire->is_broken ? 0 : choice;
}

void wire_flag(struct wire *wire, bool *flag)
{
    *flag = wire_choice(wire, *flag, true);
}

void wire_text(struct wire *wire, char **text)
{
    size_t size = wire->buffer && *text ? strlen(*text) + 1 : 0;
    wire_count(wire, &size, SIZE_MAX);
    const char *found = size > 0 ? wire_block(wire, *text, size, 1) : NULL;
    wire_require(wire, !found || found[size - 1] == '\0');
    *text = wire->is_broken ? NULL : (char *)found;
}

void wire_name(struct wire *wire, char **text)
{
    wire_text(wire, text);
    wire_require(wire, *text != NULL);
}

void wire_format(struct wire *wire, const gpuimg_format **format)
{
    char *name = *format ? (char *)(*format)->name : NULL;
    wire_text(wire, &name);
    *format = name ? gpuimg_format_find(name) : NULL;
    if (name && !*format)
        *format = gpuimg_mesh_format_find(name);
    if (name && !*format)
        *format = gpuimg_volume_format_find(name);
    wire_require(wire, !name || *format);
}
