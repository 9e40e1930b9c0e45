/* BMP. stb codes the pixels; the header is read here too, since stb overlooks a short file. */
#include "base/image.h"
#include "base/metadata.h"
#include "base/size.h"
#include "io/bytes.h"
#include "io/formats.h"
#include "io/stb.h"

#include <stdlib.h>
#include <string.h>

/* Offsets in the file. OS/2's header is the short one, with 16-bit sides. */
enum {
    FILE_SIZE = 2,
    PIXEL_OFFSET = 10,
    INFO_SIZE = 14,
    WIDTH = 18,
    OS2_HEIGHT = 20,
    OS2_BITS = 24,
    OS2_END = 26,
    HEIGHT = 22,
    PLANES = 26,
    BITS = 28,
    COMPRESSION = 30,
    X_RESOLUTION = 38,
    Y_RESOLUTION = 42,
    WINDOWS_END = 54,
    GREY_PIXELS = WINDOWS_END + 4 * 256, /* after a palette */
};

enum {
    UNCOMPRESSED = 0,
    BIT_FIELDS = 3,
};

struct header {
    gpuimg_layout layout;
    unsigned bits;
    size_t palette, pixels; /* offsets */
    size_t palette_entry_size;
    size_t declared_size;
    gi_resolution resolution;
};

static gpuimg_status read_windows_fields(gi_source *source, struct header *header,
                                         gpuimg_error *error)
{
    const uint8_t *file = gi_source_peek(source, WINDOWS_END);
    if (!file)
        return GI_TRUNCATED(error, "header");
    const uint32_t compression = gi_load_little(file + COMPRESSION, 4);
    if (compression != UNCOMPRESSED && compression != BIT_FIELDS)
        return GI_BAD_FILE(error, "compressed BMP is not supported; convert it to PNG first");
    header->layout.width = gi_load_little(file + WIDTH, 4);
    /* A negative height means that the top row comes first. */
    header->layout.height = (size_t)llabs((int32_t)gi_load_little(file + HEIGHT, 4));
    header->bits = gi_load_little(file + BITS, 2);
    header->palette_entry_size = 4;
    header->resolution = (gi_resolution){gi_load_little(file + X_RESOLUTION, 4),
                                         gi_load_little(file + Y_RESOLUTION, 4), GI_UNIT_METRE};
    return GPUIMG_OK;
}

static gpuimg_status read_header(gi_source *source, struct header *header, gpuimg_error *error)
{
    const uint8_t *file = gi_source_peek(source, OS2_END);
    if (!file)
        return GI_TRUNCATED(error, "header");
    *header = (struct header){
        .layout = {gi_load_little(file + WIDTH, 2), gi_load_little(file + OS2_HEIGHT, 2), 3,
                   GPUIMG_U8, 0},
        .bits = gi_load_little(file + OS2_BITS, 2),
        .palette = INFO_SIZE + (size_t)gi_load_little(file + INFO_SIZE, 4),
        .pixels = gi_load_little(file + PIXEL_OFFSET, 4),
        .palette_entry_size = 3,
        .declared_size = gi_load_little(file + FILE_SIZE, 4),
    };
    if (header->palette != OS2_END)
        GI_TRY(read_windows_fields(source, header, error));
    if (header->pixels < header->palette || header->bits == 0 || header->bits > 32)
        return GI_BAD_FILE(error, "the BMP header is damaged");
    return GPUIMG_OK;
}

/* BMP has no other way to say that an image is grey. */
static bool has_grey_palette(const uint8_t *file, const struct header *header)
{
    if (header->bits > 8)
        return false;
    for (size_t at = header->palette; at + 3 <= header->pixels; at += header->palette_entry_size)
        if (file[at] != file[at + 1] || file[at] != file[at + 2])
            return false;
    return true;
}

gpuimg_status gi_bmp_read(gpuimg_reader *reader, gpuimg_image *image, gpuimg_error *error)
{
    gi_source *source = &reader->source;
    struct header header;
    GI_TRY(read_header(source, &header, error));
    const gpuimg_layout *layout = &header.layout;
    GI_TRY(gi_reader_admit(reader, layout, error));

    const size_t row_size = gi_divide_up(layout->width * header.bits, 32) * 4;
    const size_t size = header.pixels + row_size * layout->height;
    const uint8_t *file = gi_source_peek(source, size);
    if (!file)
        return GI_TRUNCATED(error, "pixels");
    GI_TRY(gi_metadata_attach(image, error));
    image->metadata->resolution = header.resolution;
    GI_TRY(gi_stb_decode(reader, size, has_grey_palette(file, &header) ? 1 : 0, image, error));

    /* Padding or a profile may lie between the pixels and the next image of a stream. */
    for (size_t at = size; at < header.declared_size && gi_source_get(source) != GI_END;)
        at++;
    return GPUIMG_OK;
}

/* stb writes no palettes, so this is ours. Rows run bottom to top. */
static gpuimg_status encode_grey(const gpuimg_image *image, gi_encoded *file, gpuimg_error *error)
{
    const gpuimg_layout *layout = &image->layout;
    const size_t row_size = gi_round_up(layout->width, 4);
    file->size = GREY_PIXELS + row_size * layout->height;
    uint8_t *bytes = file->bytes = calloc(file->size, 1);
    if (!bytes)
        return GI_NO_MEMORY(error);
    bytes[0] = 'B';
    bytes[1] = 'M';
    gi_store_little(bytes + FILE_SIZE, 4, (uint32_t)file->size);
    gi_store_little(bytes + PIXEL_OFFSET, 4, GREY_PIXELS);
    gi_store_little(bytes + INFO_SIZE, 4, WINDOWS_END - INFO_SIZE);
    gi_store_little(bytes + WIDTH, 4, (uint32_t)layout->width);
    gi_store_little(bytes + HEIGHT, 4, (uint32_t)layout->height);
    bytes[PLANES] = 1;
    bytes[BITS] = 8;
    for (size_t level = 0; level <= UINT8_MAX; level++)
        memset(bytes + WINDOWS_END + 4 * level, (int)level, 3);
    for (size_t y = 0; y < layout->height; y++)
        memcpy(bytes + file->size - (y + 1) * row_size, gi_row(image, y), layout->width);
    return GPUIMG_OK;
}

gpuimg_status gi_bmp_write(gpuimg_writer *writer, const gpuimg_image *image, gpuimg_error *error)
{
    const gi_resolution resolution = gi_metadata_of(image)->resolution;
    GI_TRY(gi_stb_check_size(&image->layout, error));
    gi_encoded file = {0};
    gpuimg_status status = image->layout.channels == 1
                               ? encode_grey(image, &file, error)
                               : gi_stb_encode(GI_STB_BMP, image, &file, error);
    if (status == GPUIMG_OK) {
        uint32_t xy[2];
        if (resolution.unit && gi_resolution_round(resolution, GI_UNIT_METRE, INT32_MAX, xy)) {
            gi_store_little(file.bytes + X_RESOLUTION, 4, xy[0]);
            gi_store_little(file.bytes + Y_RESOLUTION, 4, xy[1]);
        }
        status = gi_write_all(writer->output.fd, file.bytes, file.size, error);
    }
    free(file.bytes);
    return status;
}
