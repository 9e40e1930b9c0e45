#include "io/bmp/header.h"

#include "base/size.h"
#include "io/bytes.h"
#include "io/codec.h"

#include <stdlib.h>
#include <string.h>

/* The sizes of the versions. OS/2's second may stop at any field from 16 to 64 bytes. */
enum {
    OS2_1 = 12,
    OS2_2_SHORTEST = 16,
    WINDOWS_1 = 40,
    WINDOWS_2 = 52,
    WINDOWS_3 = 56,
    OS2_2 = 64,
    WINDOWS_4 = 108,
    WINDOWS_5 = 124,
};

enum {
    UNCOMPRESSED = 0,
    RUN_LENGTH_8 = 1,
    RUN_LENGTH_4 = 2,
    BIT_FIELDS = 3,
    ALPHA_BIT_FIELDS = 6,
};

/* The headers as Windows's last version has them, with zero for what the file's version lacks. */
struct fields {
    size_t version;
    uint8_t bytes[GI_BMP_INFO_SIZE + WINDOWS_5];
};

#define DAMAGED(error, cause) GI_BAD_FILE(error, "the BMP header is damaged: " cause)

static uint32_t field(const struct fields *fields, size_t offset)
{
    return gi_load_little(fields->bytes + offset, 4);
}

static bool is_windows(size_t version)
{
    return version == WINDOWS_1 || version == WINDOWS_2 || version == WINDOWS_3 ||
           version == WINDOWS_4 || version == WINDOWS_5;
}

static gpuimg_status read_fields(gi_source *source, struct fields *fields, gpuimg_error *error)
{
    const uint8_t *file = gi_source_peek(source, GI_BMP_WIDTH);
    if (!file)
        return GI_TRUNCATED(error, "header");
    const size_t version = fields->version = gi_load_little(file + GI_BMP_INFO_SIZE, 4);
    if (!is_windows(version) && version != OS2_1 && (version < OS2_2_SHORTEST || version > OS2_2))
        return DAMAGED(error, "its size is that of no known version");
    file = gi_source_peek(source, GI_BMP_INFO_SIZE + version);
    if (!file)
        return GI_TRUNCATED(error, "header");
    if (version != OS2_1) {
        memcpy(fields->bytes, file, GI_BMP_INFO_SIZE + version);
        return GPUIMG_OK;
    }
    /* In that version the sides have 16 bits. */
    memcpy(fields->bytes, file, GI_BMP_WIDTH + 2);
    memcpy(fields->bytes + GI_BMP_HEIGHT, file + GI_BMP_WIDTH + 2, 2);
    memcpy(fields->bytes + GI_BMP_PLANES, file + GI_BMP_WIDTH + 4, 4);
    return GPUIMG_OK;
}

/* BMP has no other way to say that an image is grey than a palette of greys. */
static gpuimg_status read_palette(const uint8_t *file, const struct fields *fields,
                                  gi_bmp_header *header, gpuimg_error *error)
{
    const size_t start = GI_BMP_INFO_SIZE + fields->version;
    const size_t entry_size = fields->version == OS2_1 ? 3 : 4;
    const size_t declared = field(fields, GI_BMP_COLOURS_USED);
    header->colours = gi_min(gi_min((size_t)1 << header->bits, declared ? declared : SIZE_MAX),
                             (header->pixel_offset - start) / entry_size);
    if (header->colours == 0)
        return DAMAGED(error, "it leaves no room for the palette");
    header->layout.channels = 1;
    for (size_t i = 0; i < header->colours; i++) {
        const uint8_t *bgr = file + start + i * entry_size;
        memcpy(header->palette[i], (uint8_t[]){bgr[2], bgr[1], bgr[0]}, 3);
        if (bgr[0] != bgr[1] || bgr[0] != bgr[2])
            header->layout.channels = 3;
    }
    return GPUIMG_OK;
}

static gpuimg_status use_masks(const uint32_t masks[4], gi_bmp_header *header, gpuimg_error *error)
{
    header->layout.channels = masks[3] ? 4 : 3;
    uint32_t taken = 0;
    for (unsigned c = 0; c < header->layout.channels; c++) {
        const uint64_t mask = masks[c];
        const gi_bmp_field found = {mask ? (unsigned)__builtin_ctzll(mask) : 0,
                                    (unsigned)__builtin_popcountll(mask)};
        if (!mask || mask & taken || mask >> found.shift >> found.bits || mask >> header->bits)
            return DAMAGED(error, "its colour masks are invalid");
        if (found.bits > 16)
            return GI_BAD_FILE(error, "a BMP channel of over 16 bits is not supported; "
                                      "convert it to TIFF first");
        if (found.bits > 8)
            header->layout.type = GPUIMG_U16;
        header->fields[c] = found;
        taken |= masks[c];
    }
    return GPUIMG_OK;
}

/* The masks are part of the later headers, and follow the first at the same offset. */
static gpuimg_status read_masks(const uint8_t *file, const struct fields *fields,
                                gi_bmp_header *header, gpuimg_error *error)
{
    const uint32_t compression = field(fields, GI_BMP_COMPRESSION);
    if (compression == UNCOMPRESSED && header->bits == 16)
        return use_masks((uint32_t[4]){0x7c00, 0x3e0, 0x1f}, header, error);
    if (compression == UNCOMPRESSED) {
        header->alpha_may_be_unused = header->bits == 32;
        return use_masks((uint32_t[4]){0xff0000, 0xff00, 0xff, header->bits == 32 ? 0xff000000 : 0},
                         header, error);
    }
    const size_t count = compression == ALPHA_BIT_FIELDS || fields->version >= WINDOWS_3 ? 4 : 3;
    if (header->pixel_offset < GI_BMP_MASKS + 4 * count)
        return DAMAGED(error, "it leaves no room for the colour masks");
    uint32_t masks[4] = {0};
    for (size_t c = 0; c < count; c++)
        masks[c] = gi_load_little(file + GI_BMP_MASKS + 4 * c, 4);
    return use_masks(masks, header, error);
}

static gpuimg_status check_coding(const struct fields *fields, unsigned bits, gpuimg_error *error)
{
    const uint32_t compression = field(fields, GI_BMP_COMPRESSION);
    const bool has_masks = is_windows(fields->version) &&
                           (compression == BIT_FIELDS || compression == ALPHA_BIT_FIELDS);
    if (compression > RUN_LENGTH_4 && !has_masks)
        return GI_BAD_FILE(error, "this kind of compressed BMP is not supported; "
                                  "convert it to PNG first");
    const bool is_indexed = bits == 1 || bits == 2 || bits == 4 || bits == 8;
    if (!is_indexed && bits != 16 && bits != 24 && bits != 32)
        return GI_BAD_FILE(error,
                           "a BMP of %u bits a pixel is not supported; "
                           "convert it to PNG first",
                           bits);
    if ((has_masks && is_indexed) || (compression == RUN_LENGTH_8 && bits != 8) ||
        (compression == RUN_LENGTH_4 && bits != 4))
        return DAMAGED(error, "its compression does not suit its bits");
    return GPUIMG_OK;
}

gpuimg_status gi_bmp_read_header(gi_source *source, gi_bmp_header *header, gpuimg_error *error)
{
    struct fields fields = {0};
    GI_TRY(read_fields(source, &fields, error));
    const int32_t height = (int32_t)field(&fields, GI_BMP_HEIGHT);
    const uint32_t compression = field(&fields, GI_BMP_COMPRESSION);
    *header = (gi_bmp_header){
        .layout = {field(&fields, GI_BMP_WIDTH), (size_t)llabs(height), .type = GPUIMG_U8},
        .is_top_down = height < 0,
        .bits = gi_load_little(fields.bytes + GI_BMP_BITS, 2),
        .is_run_length_coded = compression == RUN_LENGTH_8 || compression == RUN_LENGTH_4,
        .pixel_offset = field(&fields, GI_BMP_PIXEL_OFFSET),
        .file_size = field(&fields, GI_BMP_FILE_SIZE),
        .resolution = {field(&fields, GI_BMP_X_RESOLUTION), field(&fields, GI_BMP_Y_RESOLUTION),
                       GI_UNIT_METRE},
    };
    if (memcmp(fields.bytes + GI_BMP_COLOUR_SPACE, "DEBM", 4) == 0) { /* "embedded", reversed */
        header->profile_offset = GI_BMP_INFO_SIZE + (size_t)field(&fields, GI_BMP_PROFILE_OFFSET);
        header->profile_size = field(&fields, GI_BMP_PROFILE_SIZE);
    }
    GI_TRY(check_coding(&fields, header->bits, error));
    if (header->layout.width > INT32_MAX)
        return DAMAGED(error, "the width is negative");
    if (header->pixel_offset < GI_BMP_INFO_SIZE + fields.version)
        return DAMAGED(error, "the pixels begin inside it");
    const uint8_t *file = gi_source_peek(source, header->pixel_offset);
    if (!file)
        return GI_TRUNCATED(error, "header");
    return header->bits <= 8 ? read_palette(file, &fields, header, error)
                             : read_masks(file, &fields, header, error);
}
