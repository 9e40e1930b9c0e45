/* Writes NIfTI-1, or NIfTI-2 where an axis is too long for that. */
#include "io/volume/write.h"
#include "base/image.h"
#include "base/memory.h"
#include "base/size.h"
#include "base/vector.h"
#include "io/volume/nifti/header.h"

#include <stdlib.h>
#include <string.h>

enum {
    LAST_SPACE_UNIT = 3,
    SECONDS = 8,
    ALIGNED = 2, /* the code of coordinates that are those of another file */
};

/* The header counts the time points, and may go to a pipe or be compressed, so they wait for it. */
typedef struct held_frames {
    gpuimg_volume geometry; /* without atoms */
    gpuimg_image *frames;
    size_t count, capacity;
} held_frames;

static int code_of(gpuimg_type type)
{
    const unsigned parts = type == GPUIMG_C64 ? 2 : 1;
    const gi_encoding encoding = gi_encoding_of(parts == 2 ? GPUIMG_F32 : type);
    for (const gi_nifti_type *t = gi_nifti_types; t < gi_nifti_types + GI_COUNT(gi_nifti_types);
         t++)
        if (t->parts == parts && t->encoding.kind == encoding.kind &&
            t->encoding.bits == encoding.bits)
            return t->code;
    return 0;
}

/* Only the sform is written, since the qform cannot hold skewed axes. */
static void set_placement(gi_nifti *nifti, const gpuimg_volume *volume)
{
    size_t unit = volume->unit > 0;
    while (unit > 0 && unit < LAST_SPACE_UNIT && gi_nifti_units[unit] > 1.001 * volume->unit)
        unit++;
    const gpuimg_volume scaled = gi_volume_in_unit(volume, gi_nifti_units[unit]);
    GI_NIFTI_SET(nifti, units, 0, (double)unit);
    GI_NIFTI_SET(nifti, codes, 1, ALIGNED);
    for (size_t i = 0; i < 3; i++) {
        GI_NIFTI_SET(nifti, spacings, i + 1, gi_length(gi_vector_of(scaled.axes[i])));
        for (size_t axis = 0; axis < 3; axis++)
            GI_NIFTI_SET(nifti, rows, 4 * i + axis, scaled.axes[axis][i]);
        GI_NIFTI_SET(nifti, rows, 4 * i + 3, scaled.origin[i]);
    }
}

static gpuimg_status write_file(const gpuimg_writer *writer, const gpuimg_volume *geometry,
                                const gpuimg_image *frames, size_t count, gpuimg_error *error)
{
    const gpuimg_layout *layout = &frames->layout;
    const size_t dims[GI_NIFTI_MAX_RANK + 1] = {count > 1 ? 4 : 3,
                                                layout->width,
                                                layout->height / geometry->slices,
                                                geometry->slices,
                                                count,
                                                1,
                                                1,
                                                1};
    bool is_large = false;
    for (size_t i = 0; i < GI_COUNT(dims); i++)
        is_large |= dims[i] > INT16_MAX;
    const gi_nifti_version *version = &gi_nifti_versions[is_large];
    gi_nifti nifti = {.version = version};
    const size_t size = version->size + GI_NIFTI_EXTENSION_FLAG_SIZE;
    gi_field_set(&nifti.header, GI_NIFTI_SIZE_FIELD, 0, (double)version->size);
    memcpy(nifti.header.bytes + version->magic_offset, version->magic, sizeof version->magic - 1);
    for (size_t i = 0; i < GI_COUNT(dims); i++) {
        GI_NIFTI_SET(&nifti, dims, i, (double)dims[i]);
        GI_NIFTI_SET(&nifti, spacings, i, 1);
    }
    GI_NIFTI_SET(&nifti, type, 0, code_of(layout->type));
    GI_NIFTI_SET(&nifti, bits, 0, 8.0 * (double)gpuimg_type_size(layout->type));
    GI_NIFTI_SET(&nifti, data_offset, 0, (double)size);
    GI_NIFTI_SET(&nifti, scaling, 0, 1);
    set_placement(&nifti, geometry);
    if (writer->times.interval > 0) {
        GI_NIFTI_SET(&nifti, spacings, GI_NIFTI_TIME_AXIS, writer->times.interval);
        GI_NIFTI_SET(&nifti, units, 0, GI_NIFTI_GET(&nifti, units, 0) + SECONDS);
    }
    return gi_write_frames(writer, &nifti.header, size, frames, count, error);
}

gpuimg_status gi_nifti_write(gpuimg_writer *writer, const gpuimg_host_volume *volume,
                             gpuimg_error *error)
{
    if (!writer->times.is_open)
        return write_file(writer, &volume->volume, &volume->samples, 1, error);
    if (!writer->state)
        writer->state = calloc(1, sizeof(held_frames));
    held_frames *held = writer->state;
    gpuimg_image *frames =
        held ? gi_grow(held->frames, &held->capacity, held->count + 1, sizeof *frames) : NULL;
    if (!frames)
        return GI_NO_MEMORY(error);
    held->frames = frames;
    held->geometry = volume->volume;
    held->geometry.atoms = NULL;
    held->geometry.atom_count = 0;
    GI_TRY(gi_image_copy(&volume->samples, &frames[held->count], error));
    held->count++;
    return GPUIMG_OK;
}

gpuimg_status gi_nifti_finish(gpuimg_writer *writer, gpuimg_error *error)
{
    const held_frames *held = writer->state;
    return write_file(writer, &held->geometry, held->frames, held->count, error);
}

void gi_nifti_free_write_state(void *state)
{
    held_frames *held = state;
    for (size_t i = 0; i < held->count; i++)
        gpuimg_image_free(&held->frames[i]);
    free(held->frames);
    free(held);
}
