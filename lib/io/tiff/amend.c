#include "io/tiff/amend.h"

#include "base/size.h"
#include "io/bytes.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOVE_SIZE = 256 << 10,
};

/* The chain of directories as it is being written. */
struct chain {
    gi_tiff_file *file;
    size_t offset_size;
    uint64_t link; /* where the offset of the next directory belongs */
};

void gi_tiff_add(gi_tiff_additions *additions, gi_tiff_field field)
{
    additions->fields[additions->count++] = field;
}

void gi_tiff_add_owned(gi_tiff_additions *additions, gi_tiff_field field)
{
    if (!field.values)
        return;
    gi_tiff_add(additions, field);
    additions->owned[additions->owned_count++] = field.values;
}

static uint8_t *put(uint8_t *bytes, size_t size, uint64_t value)
{
    for (size_t i = 0; i < size; i++)
        bytes[GI_HOST_IS_BIG_ENDIAN ? size - 1 - i : i] = (uint8_t)(value >> 8 * i);
    return bytes + size;
}

static gpuimg_status move_back(gi_tiff_file *file, uint64_t from, uint64_t to, uint64_t size,
                               gpuimg_error *error)
{
    uint8_t *buffer = malloc(MOVE_SIZE);
    if (!buffer)
        return GI_NO_MEMORY(error);
    bool is_moved = true;
    for (uint64_t done = 0; is_moved && from != to && done < size; done += MOVE_SIZE) {
        const size_t part = gi_min(size - done, MOVE_SIZE);
        is_moved = gi_tiff_read_at(file, from + done, buffer, part) &&
                   gi_tiff_write_at(file, to + done, buffer, part);
    }
    free(buffer);
    return is_moved ? GPUIMG_OK : gi_tiff_write_failed(file, error);
}

gpuimg_status gi_tiff_move_strips(gi_tiff_file *file, const gi_tiff_directory *directory,
                                  uint64_t *position, gi_tiff_additions *additions,
                                  gpuimg_error *error)
{
    gi_tiff_field offsets;
    gi_tiff_field sizes;
    GI_TRY(gi_tiff_load(file, gi_tiff_find(directory, TIFFTAG_STRIPOFFSETS), &offsets, error));
    gi_tiff_add_owned(additions, offsets);
    GI_TRY(gi_tiff_load(file, gi_tiff_find(directory, TIFFTAG_STRIPBYTECOUNTS), &sizes, error));
    gi_tiff_add_owned(additions, sizes);
    const size_t width = gi_tiff_type_size(offsets.type);
    for (size_t i = 0; i < gi_min(offsets.count, sizes.count); i++) {
        const uint64_t from = gi_tiff_value(&offsets, i);
        const uint64_t to = *position ? *position : from;
        GI_TRY(move_back(file, from, to, gi_tiff_value(&sizes, i), error));
        put((uint8_t *)offsets.values + i * width, width, to);
        *position = to + gi_tiff_value(&sizes, i);
    }
    return GPUIMG_OK;
}

static size_t field_size(const gi_tiff_field *field)
{
    return field->count * gi_tiff_type_size(field->type);
}

/* `bytes` are zero, and are for `offset`. Values that do not fit an entry follow at `end`. */
static void encode(const struct chain *chain, const gi_tiff_field *fields, size_t count,
                   uint64_t offset, size_t end, uint8_t *bytes)
{
    const size_t width = chain->offset_size;
    uint8_t *entry = put(bytes, gi_tiff_count_size(width), count);
    for (const gi_tiff_field *field = fields; field < fields + count; field++, entry += width) {
        entry = put(put(put(entry, 2, field->tag), 2, field->type), width, field->count);
        const size_t size = field_size(field);
        if (size > 0)
            memcpy(size <= width ? entry : bytes + end, field->values, size);
        if (size > width) {
            put(entry, width, offset + end);
            end += gi_round_up(size, 2);
        }
    }
}

static gpuimg_status append(struct chain *chain, const gi_tiff_field *fields, size_t count,
                            uint64_t next, gpuimg_error *error)
{
    const size_t width = chain->offset_size;
    const size_t link = gi_tiff_count_size(width) + count * gi_tiff_entry_size(width);
    size_t size = link + width;
    for (size_t i = 0; i < count; i++)
        size += field_size(&fields[i]) > width ? gi_round_up(field_size(&fields[i]), 2) : 0;
    const uint64_t offset = gi_round_up(gi_tiff_size(chain->file), 2);
    if (width == 4 && offset + size > UINT32_MAX)
        return GI_FAIL(error, GPUIMG_ERROR_INPUT,
                       "the TIFF's metadata take it beyond 4 GiB; write fewer pages with `pages`");
    uint8_t *bytes = calloc(size, 1);
    if (!bytes)
        return GI_NO_MEMORY(error);
    encode(chain, fields, count, offset, link + width, bytes);
    put(bytes + link, width, next);
    uint8_t pointer[8];
    put(pointer, width, offset);
    const bool written = gi_tiff_write_at(chain->file, offset, bytes, size) &&
                         gi_tiff_write_at(chain->file, chain->link, pointer, width);
    free(bytes);
    chain->link = offset + link;
    return written ? GPUIMG_OK : gi_tiff_write_failed(chain->file, error);
}

/* Keeps the fields in the order of their tags. Returns their new number. */
static size_t insert(gi_tiff_field *fields, size_t count, gi_tiff_field field)
{
    size_t place = count;
    while (place > 0 && fields[place - 1].tag > field.tag)
        place--;
    if (place > 0 && fields[place - 1].tag == field.tag && field.tag != TIFFTAG_IMAGEDESCRIPTION) {
        fields[place - 1] = field;
        return count;
    }
    memmove(fields + place + 1, fields + place, (count - place) * sizeof *fields);
    fields[place] = field;
    return count + 1;
}

static gpuimg_status rewrite(struct chain *chain, const gi_tiff_directory *directory,
                             const gi_tiff_additions *additions, gpuimg_error *error)
{
    gi_tiff_field *loaded = calloc(2 * directory->count + GI_MAX_ADDED_FIELDS, sizeof *loaded);
    if (!loaded)
        return GI_NO_MEMORY(error);
    gi_tiff_field *merged = loaded + directory->count;
    size_t count = 0;
    gpuimg_status status = GPUIMG_OK;
    for (size_t i = 0; i < directory->count && status == GPUIMG_OK; i++) {
        status = gi_tiff_load(chain->file, &directory->entries[i], &loaded[i], error);
        count = insert(merged, count, loaded[i]);
    }
    for (size_t i = 0; i < additions->count; i++)
        count = insert(merged, count, additions->fields[i]);
    if (status == GPUIMG_OK)
        status = append(chain, merged, count, directory->next, error);
    for (size_t i = 0; i < directory->count; i++)
        free(loaded[i].values);
    free(loaded);
    return status;
}

/* Without an amender, every directory is rewritten as it is. */
static gpuimg_status walk(struct chain *chain, gi_tiff_directory *directory,
                          gi_tiff_amender *amender, void *user, gpuimg_error *error)
{
    gpuimg_status status = GPUIMG_OK;
    for (size_t page = 0; directory->next != 0 && status == GPUIMG_OK; page++) {
        gi_tiff_additions additions = {0};
        status = gi_tiff_next_directory(chain->file, directory, error);
        if (status == GPUIMG_OK && amender)
            status = amender(user, page, directory, &additions, error);
        if (status == GPUIMG_OK && (additions.count > 0 || !amender))
            status = rewrite(chain, directory, &additions, error);
        else
            chain->link = directory->link;
        while (additions.owned_count > 0)
            free(additions.owned[--additions.owned_count]);
    }
    gi_tiff_directory_free(directory);
    return status;
}

gpuimg_status gi_tiff_amend(gi_tiff_file *file, gi_tiff_amender *amender, void *user,
                            gpuimg_error *error)
{
    gi_tiff_directory directory;
    GI_TRY(gi_tiff_read_header(file, &directory, error));
    struct chain chain = {file, file->offset_size, directory.link};
    return walk(&chain, &directory, amender, user, error);
}

gpuimg_status gi_tiff_make_big(gi_tiff_file *file, gpuimg_error *error)
{
    gi_tiff_directory directory;
    GI_TRY(gi_tiff_read_header(file, &directory, error));
    uint8_t header[GI_BIGTIFF_HEADER_SIZE - 2] = {0};
    put(put(header, 2, TIFF_VERSION_BIG), 2, 8);
    if (!gi_tiff_write_at(file, 2, header, sizeof header))
        return gi_tiff_write_failed(file, error);
    return walk(&(struct chain){file, 8, 8}, &directory, NULL, NULL, error);
}
