#include "io/tiff/directory.h"

#include "base/size.h"
#include "io/bytes.h"
#include "io/samples.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_ENTRIES = 4096, /* as in libtiff */
};

size_t gi_tiff_type_size(uint16_t type)
{
    static const uint8_t sizes[] = {
        [TIFF_BYTE] = 1,     [TIFF_ASCII] = 1,     [TIFF_SHORT] = 2,     [TIFF_LONG] = 4,
        [TIFF_RATIONAL] = 8, [TIFF_SBYTE] = 1,     [TIFF_UNDEFINED] = 1, [TIFF_SSHORT] = 2,
        [TIFF_SLONG] = 4,    [TIFF_SRATIONAL] = 8, [TIFF_FLOAT] = 4,     [TIFF_DOUBLE] = 8,
        [TIFF_IFD] = 4,      [TIFF_LONG8] = 8,     [TIFF_SLONG8] = 8,    [TIFF_IFD8] = 8,
    };
    return type < GI_COUNT(sizes) ? sizes[type] : 0;
}

static uint64_t decode(const gi_tiff_file *file, const uint8_t *bytes, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[file->is_big_endian ? i : size - 1 - i];
    return value;
}

static bool is_within(const gi_tiff_file *file, uint64_t position, uint64_t size)
{
    return position <= file->size && size <= file->size - position;
}

static bool read_number(gi_tiff_file *file, uint64_t position, size_t size, uint64_t *value)
{
    uint8_t bytes[8];
    if (!is_within(file, position, size) || !gi_tiff_read_at(file, position, bytes, size))
        return false;
    *value = decode(file, bytes, size);
    return true;
}

static gpuimg_status points_past_end(gi_tiff_file *file, gpuimg_error *error)
{
    file->hit_end = true;
    return gi_tiff_read_failed(file, error);
}

gpuimg_status gi_tiff_read_header(gi_tiff_file *file, gi_tiff_directory *header,
                                  gpuimg_error *error)
{
    *header = (gi_tiff_directory){0};
    file->size = gi_tiff_size(file);
    uint8_t magic[4];
    if (!gi_tiff_read_at(file, 0, magic, sizeof magic))
        return gi_tiff_read_failed(file, error);
    file->is_big_endian = magic[0] == 'M';
    file->offset_size = decode(file, magic + 2, 2) == TIFF_VERSION_BIG ? 8 : 4;
    header->link = file->offset_size;
    return read_number(file, header->link, file->offset_size, &header->next)
               ? GPUIMG_OK
               : points_past_end(file, error);
}

static bool count_entries(gi_tiff_file *file, uint64_t offset, uint64_t *count)
{
    const size_t count_size = gi_tiff_count_size(file->offset_size);
    return offset > 0 && read_number(file, offset, count_size, count) && *count <= MAX_ENTRIES &&
           is_within(file, offset + count_size, *count * gi_tiff_entry_size(file->offset_size));
}

bool gi_tiff_has_next(gi_tiff_file *file, const gi_tiff_directory *directory)
{
    uint64_t count = 0;
    return count_entries(file, directory->next, &count);
}

/* Saturates, so that an absurd count is simply not within the file. */
static uint64_t values_size(const gi_tiff_entry *entry)
{
    return entry->count < UINT64_MAX / 8 ? entry->count * gi_tiff_type_size(entry->type)
                                         : UINT64_MAX;
}

static gi_tiff_entry parse_entry(const gi_tiff_file *file, const uint8_t *bytes, uint64_t position)
{
    const size_t width = file->offset_size;
    gi_tiff_entry entry = {
        .tag = (uint16_t)decode(file, bytes, 2),
        .type = (uint16_t)decode(file, bytes + 2, 2),
        .count = decode(file, bytes + 4, width),
    };
    memcpy(entry.slot, bytes + 4 + width, width);
    entry.position =
        values_size(&entry) <= width ? position + 4 + width : decode(file, entry.slot, width);
    return entry;
}

gpuimg_status gi_tiff_next_directory(gi_tiff_file *file, gi_tiff_directory *directory,
                                     gpuimg_error *error)
{
    const uint64_t offset = directory->next;
    gi_tiff_directory_free(directory);
    uint64_t count = 0;
    if (!count_entries(file, offset, &count))
        return offset == 0 || count > MAX_ENTRIES
                   ? GI_BAD_FILE(error, "the TIFF is damaged: a link leads to no page")
                   : points_past_end(file, error);

    const size_t entry_size = gi_tiff_entry_size(file->offset_size);
    const uint64_t start = offset + gi_tiff_count_size(file->offset_size);
    /* The stored entries are read in after the parsed ones. */
    directory->entries = calloc(count + 1, sizeof(gi_tiff_entry) + entry_size);
    if (!directory->entries)
        return GI_NO_MEMORY(error);
    uint8_t *bytes = (uint8_t *)(directory->entries + count);
    if (!gi_tiff_read_at(file, start, bytes, count * entry_size))
        return gi_tiff_read_failed(file, error);
    for (size_t i = 0; i < count; i++)
        directory->entries[i] = parse_entry(file, bytes + i * entry_size, start + i * entry_size);
    directory->offset = offset;
    directory->count = count;
    directory->link = start + count * entry_size;
    if (!read_number(file, directory->link, file->offset_size, &directory->next))
        directory->next = UINT64_MAX;
    return GPUIMG_OK;
}

void gi_tiff_directory_free(gi_tiff_directory *directory)
{
    free(directory->entries);
    *directory = (gi_tiff_directory){0};
}

const gi_tiff_entry *gi_tiff_find(const gi_tiff_directory *directory, uint16_t tag)
{
    for (size_t i = 0; i < directory->count; i++)
        if (directory->entries[i].tag == tag)
            return &directory->entries[i];
    return NULL;
}

bool gi_tiff_is_whole(const gi_tiff_file *file, const gi_tiff_entry *entry)
{
    return is_within(file, entry->position, values_size(entry));
}

uint64_t gi_tiff_number(gi_tiff_file *file, const gi_tiff_directory *directory, uint16_t tag,
                        uint64_t otherwise)
{
    const gi_tiff_entry *entry = gi_tiff_find(directory, tag);
    if (!entry || entry->count == 0 || gi_tiff_type_size(entry->type) == 0)
        return otherwise;
    if (values_size(entry) <= file->offset_size)
        return decode(file, entry->slot, gi_tiff_type_size(entry->type));
    read_number(file, entry->position, gi_tiff_type_size(entry->type), &otherwise);
    return otherwise;
}

gpuimg_status gi_tiff_load(gi_tiff_file *file, const gi_tiff_entry *entry, gi_tiff_field *field,
                           gpuimg_error *error)
{
    *field = (gi_tiff_field){0};
    if (!entry || !gi_tiff_is_whole(file, entry) || gi_tiff_type_size(entry->type) == 0)
        return GPUIMG_OK;
    const size_t size = (size_t)values_size(entry);
    uint8_t *values = calloc(size + 1, 1);
    if (!values)
        return GI_NO_MEMORY(error);
    if (!gi_tiff_read_at(file, entry->position, values, size)) {
        free(values);
        return gi_tiff_read_failed(file, error);
    }
    const bool is_ratio = entry->type == TIFF_RATIONAL || entry->type == TIFF_SRATIONAL;
    if (file->is_big_endian != GI_HOST_IS_BIG_ENDIAN)
        gi_swap_bytes(values, size, is_ratio ? 4 : gi_tiff_type_size(entry->type));
    *field = (gi_tiff_field){entry->tag, entry->type, entry->count, values};
    return GPUIMG_OK;
}

uint64_t gi_tiff_value(const gi_tiff_field *field, size_t index)
{
    return field->type == TIFF_SHORT   ? ((const uint16_t *)field->values)[index]
           : field->type == TIFF_LONG  ? ((const uint32_t *)field->values)[index]
           : field->type == TIFF_LONG8 ? ((const uint64_t *)field->values)[index]
                                       : 0;
}

gi_tiff_field gi_tiff_text_field(uint16_t tag, char *text)
{
    return (gi_tiff_field){tag, TIFF_ASCII, strlen(text) + 1, text};
}
