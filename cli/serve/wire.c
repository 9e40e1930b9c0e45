#include "serve/wire.h"

#include "support.h"
#include "work.h"

#include <math.h>
#include <string.h>

struct wire wire_reading(const struct message *message)
{
    if (!message)
        return (struct wire){.is_broken = true};
    return (struct wire){.bytes = message->bytes, .size = message->size};
}

void wire_require(struct wire *wire, bool is_sound)
{
    wire->is_broken |= !wire->draft && !is_sound;
}

/* Returns where the bytes lie, or NULL if they are not there to be read. */
static const void *block(struct wire *wire, const void *bytes, size_t size, size_t alignment)
{
    static const unsigned char zeros[MESSAGE_ALIGNMENT];
    const size_t padding = -(wire->draft ? wire->draft->size : wire->at) % alignment;
    if (wire->draft) {
        draft_add(wire->draft, zeros, padding);
        draft_add(wire->draft, bytes, size);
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
    const void *found = block(wire, value, size, 1);
    if (wire->draft)
        return;
    if (found)
        memcpy(value, found, size);
    else
        memset(value, 0, size);
}

void wire_count(struct wire *wire, size_t *count, size_t most)
{
    WIRE_PLAIN(wire, *count);
    wire_require(wire, *count <= most);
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
    size_t size = wire->draft && *text ? strlen(*text) + 1 : 0;
    wire_count(wire, &size, SIZE_MAX);
    const char *found = size > 0 ? block(wire, *text, size, 1) : NULL;
    wire_require(wire, !found || found[size - 1] == '\0');
    *text = wire->is_broken ? NULL : (char *)found;
}

void wire_format(struct wire *wire, const gpuimg_format **format)
{
    char *name = *format ? (char *)(*format)->name : NULL;
    wire_text(wire, &name);
    *format = name ? gpuimg_format_find(name) : NULL;
    if (name && !*format)
        *format = gpuimg_mesh_format_find(name);
    wire_require(wire, !name || *format);
}

void wire_image(struct wire *wire, gpuimg_image *image)
{
    gpuimg_layout *layout = &image->layout;
    wire_count(wire, &layout->height, wire->size);
    if (layout->height == 0)
        return;
    wire_count(wire, &image->stride, wire->size / layout->height);
    wire_count(wire, &layout->width, image->stride);
    layout->channels = wire_choice(wire, layout->channels, 4);
    layout->type = wire_choice(wire, layout->type, GPUIMG_C64);
    const size_t sample = gpuimg_type_size(layout->type);
    layout->maxval = wire_choice(wire, layout->maxval, sample > 2 ? 0 : (1U << 8 * sample) - 1);

    const size_t row = layout->width * layout->channels * sample;
    wire_require(wire, row > 0 && row <= image->stride && image->stride % sample == 0);
    image->data = (void *)block(wire, image->data, image_bytes(image), MESSAGE_ALIGNMENT);
    if (wire->is_broken)
        *image = (gpuimg_image){0};
}

static void wire_point(struct wire *wire, double point[3])
{
    wire_bytes(wire, point, 3 * sizeof *point);
    wire_require(wire, isfinite(point[0]) && isfinite(point[1]) && isfinite(point[2]));
}

void wire_volume(struct wire *wire, gpuimg_host_volume *volume)
{
    gpuimg_volume *lattice = &volume->volume;
    const gpuimg_layout *layout = &volume->samples.layout;
    wire_image(wire, &volume->samples);
    wire_count(wire, &lattice->slices, layout->height);
    if (lattice->slices == 0)
        return;
    wire_require(wire, layout->channels == 1 && layout->height % lattice->slices == 0);
    wire_point(wire, lattice->origin);
    for (size_t i = 0; i < 3; i++)
        wire_point(wire, lattice->axes[i]);
    WIRE_PLAIN(wire, lattice->unit);
    wire_require(wire, isfinite(lattice->unit) && lattice->unit >= 0);
    wire_flag(wire, &lattice->is_placed);
    wire_flag(wire, &lattice->is_molecular);
    wire_count(wire, &lattice->atom_count, wire->size / sizeof(gpuimg_atom));
    lattice->atoms = block(wire, lattice->atoms, lattice->atom_count * sizeof(gpuimg_atom),
                           _Alignof(gpuimg_atom));
}
