#include "io/exif.h"

#include "io/bytes.h"
#include "io/orient.h"

#include <string.h>

enum {
    HEADER_SIZE = 8,
    ENTRY_SIZE = 12,
    VALUE_OFFSET = 8,
    TYPE_LONG = 4,

    TAG_ORIENTATION = 274,
    TAG_X_RESOLUTION = 282,
    TAG_Y_RESOLUTION = 283,
    TAG_RESOLUTION_UNIT = 296,
};

struct block {
    const uint8_t *bytes;
    size_t size;
};

/* 0 outside the block. */
static uint32_t integer_at(struct block block, uint64_t offset, size_t size)
{
    if (offset + size > block.size)
        return 0;
    const uint8_t *bytes = block.bytes + offset;
    return block.bytes[0] == 'M' ? gi_load_big(bytes, size) : gi_load_little(bytes, size);
}

static unsigned integer_value(struct block block, uint64_t entry)
{
    const bool is_long = integer_at(block, entry + 2, 2) == TYPE_LONG;
    return integer_at(block, entry + VALUE_OFFSET, is_long ? 4 : 2);
}

static double rational_value(struct block block, uint64_t entry)
{
    const uint64_t offset = integer_at(block, entry + VALUE_OFFSET, 4);
    const uint32_t denominator = integer_at(block, offset + 4, 4);
    return denominator ? (double)integer_at(block, offset, 4) / denominator : 0;
}

static gi_resolution_unit unit_value(struct block block, uint64_t entry)
{
    const unsigned unit = integer_value(block, entry);
    if (unit == 1)
        return GI_UNIT_NONE;
    return unit == 3 ? GI_UNIT_CENTIMETRE : GI_UNIT_INCH;
}

gi_exif gi_exif_parse(const uint8_t *bytes, size_t size)
{
    if (size < HEADER_SIZE || (memcmp(bytes, "II", 2) != 0 && memcmp(bytes, "MM", 2) != 0))
        return (gi_exif){.is_damaged = true};
    const struct block block = {bytes, size};
    gi_exif exif = {.resolution.unit = GI_UNIT_INCH};
    const uint64_t directory = integer_at(block, 4, 4);
    const uint64_t entries = integer_at(block, directory, 2);
    for (uint64_t i = 0; i < entries; i++) {
        const uint64_t entry = directory + 2 + i * ENTRY_SIZE;
        const uint32_t tag = integer_at(block, entry, 2);
        if (tag == TAG_ORIENTATION)
            exif.orientation = integer_value(block, entry);
        else if (tag == TAG_X_RESOLUTION)
            exif.resolution.x = rational_value(block, entry);
        else if (tag == TAG_Y_RESOLUTION)
            exif.resolution.y = rational_value(block, entry);
        else if (tag == TAG_RESOLUTION_UNIT)
            exif.resolution.unit = unit_value(block, entry);
    }
    exif.is_damaged = exif.orientation == 0 && directory + 2 + entries * ENTRY_SIZE > size;
    return exif;
}

gpuimg_status gi_exif_apply(const gi_exif *exif, gpuimg_image *image,
                            gi_deferred_warnings *deferred, gpuimg_error *error)
{
    if (exif->is_damaged)
        gi_defer_warning(deferred, "the EXIF data are damaged; check that the picture is upright");
    if (image->metadata->resolution.x == 0 && exif->resolution.x > 0)
        image->metadata->resolution = exif->resolution;
    return gi_orient(image, exif->orientation, error);
}
