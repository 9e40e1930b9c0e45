/* Reading PNG: libpng reads the header, and the pixels of the rarer kinds. */
#include "base/decimal.h"
#include "base/image.h"
#include "io/bytes.h"
#include "io/formats.h"
#include "io/png/filter.h"
#include "io/png/libpng.h"
#include "io/png/pixels.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    ADAM7_PASSES = 7,
};

struct file {
    png_structp png;
    png_infop info;
    gpuimg_error *error;
    gi_png_chunks chunks;
    char header_fault[128];

    /* libpng gets the data of the IDAT chunks, once they are checked, in chunks of this size. */
    uint8_t piece[PNG_IDAT_READ_SIZE];
    size_t piece_offset;
    bool has_reached_pixels;
    uint64_t pixel_bytes_left; /* the bytes that it may yet get */
    bool lacks_only_checksum;
};

static void on_error(png_structp png, png_const_charp message)
{
    const struct file *file = png_get_error_ptr(png);
    /* libpng says what is wrong with a header in a warning, before a vague error. */
    gi_describe(file->error, GPUIMG_ERROR_INPUT, "the PNG is damaged: %s",
                *file->header_fault && strstr(message, "IHDR") ? file->header_fault : message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message)
{
    struct file *file = png_get_error_ptr(png);
    /* Damage to the pixel stream is a mere warning to libpng when it shows after the last row. */
    if (strstr(message, "IDAT: ") && !strstr(message, "Too much") && !strstr(message, "Extra"))
        on_error(png, message);
    if (!*file->header_fault && strstr(message, "IHDR"))
        snprintf(file->header_fault, sizeof file->header_fault, "%s", message);
    gi_defer_warning(
        &file->chunks.deferred,
        "part of the PNG is invalid, and is ignored (%.140s); write it again to repair it",
        message);
}

static bool has_read_all_rows(const struct file *file)
{
    if (png_get_interlace_type(file->png, file->info) != PNG_INTERLACE_NONE)
        return png_get_current_pass_number(file->png) == ADAM7_PASSES;
    return png_get_current_row_number(file->png) == png_get_image_height(file->png, file->info);
}

static void make_piece_header(uint8_t header[GI_PNG_CHUNK_HEADER], size_t size)
{
    gi_store_big(header, 4, (uint32_t)size);
    memcpy(header + 4, (uint8_t[]){'I', 'D', 'A', 'T'}, 4);
}

static gpuimg_status begin_piece(struct file *file, uint8_t header[GI_PNG_CHUNK_HEADER])
{
    size_t size = sizeof file->piece;
    GI_TRY(gi_png_read_data(&file->chunks, file->piece, &size, file->error));
    if (size == 0) {
        file->lacks_only_checksum = has_read_all_rows(file);
        return gi_png_lacks_rows(&file->chunks, file->lacks_only_checksum ? NULL : file->error);
    }
    /* libpng would inflate any amount of surplus, only to drop it. */
    if (__builtin_sub_overflow(file->pixel_bytes_left, size, &file->pixel_bytes_left))
        return GI_BAD_FILE(file->error, "the PNG is damaged: too much image data");
    file->piece_offset = 0;
    make_piece_header(header, size);
    return GPUIMG_OK;
}

static gpuimg_status supply_pixels(struct file *file, uint8_t *bytes, size_t size)
{
    const png_uint_32 state = png_get_io_state(file->png);
    if (state & PNG_IO_CHUNK_HDR)
        return begin_piece(file, bytes);
    if (state & PNG_IO_CHUNK_CRC) {
        memset(bytes, 0, size);
    } else {
        memcpy(bytes, file->piece + file->piece_offset, size);
        file->piece_offset += size;
    }
    return GPUIMG_OK;
}

static gpuimg_status supply_header(struct file *file, uint8_t *bytes, size_t size)
{
    if (png_get_io_state(file->png) & PNG_IO_CHUNK_HDR) {
        const bool is_indexed = png_get_color_type(file->png, file->info) == PNG_COLOR_TYPE_PALETTE;
        GI_TRY(gi_png_take_ancillary(&file->chunks, is_indexed, file->error));
        file->has_reached_pixels = gi_png_enter_pixels(&file->chunks);
    }
    if (file->has_reached_pixels)
        make_piece_header(bytes, 0);
    else if (!gi_source_read(file->chunks.source, bytes, size))
        return GI_TRUNCATED(file->error, "chunks");
    return GPUIMG_OK;
}

static void on_read(png_structp png, png_bytep bytes, size_t size)
{
    struct file *file = png_get_io_ptr(png);
    if ((file->has_reached_pixels ? supply_pixels : supply_header)(file, bytes, size) != GPUIMG_OK)
        png_longjmp(png, 1);
}

/* sCAL gives the size of a pixel, and stands in for a missing pHYs. */
static void read_scale(const struct file *file, gpuimg_metadata *metadata)
{
    int unit = 0;
    png_charp texts[2] = {NULL};
    double x = 0;
    double y = 0;
    bool is_whole = false;
    if (png_get_sCAL_s(file->png, file->info, &unit, &texts[0], &texts[1]) &&
        unit == PNG_SCALE_METER && gi_scan_double(texts[0], &x, &is_whole) &&
        gi_scan_double(texts[1], &y, &is_whole) && isnormal(x) && isnormal(y))
        metadata->resolution = (gi_resolution){1 / x, 1 / y, GI_UNIT_METRE};
}

static gpuimg_status read_metadata(const struct file *file, gpuimg_metadata *metadata)
{
    png_uint_32 x = 0;
    png_uint_32 y = 0;
    int unit = 0;
    if (png_get_pHYs(file->png, file->info, &x, &y, &unit))
        metadata->resolution =
            (gi_resolution){x, y, unit == PNG_RESOLUTION_METER ? GI_UNIT_METRE : GI_UNIT_NONE};
    else
        read_scale(file, metadata);

    double *white = metadata->white;
    double *rgb = metadata->primaries;
    png_get_gAMA(file->png, file->info, &metadata->gamma);
    png_get_cHRM(file->png, file->info, &white[0], &white[1], &rgb[0], &rgb[1], &rgb[2], &rgb[3],
                 &rgb[4], &rgb[5]);
    metadata->is_srgb = png_get_sRGB(file->png, file->info, &metadata->srgb_intent) != 0;

    png_charp name = NULL;
    int compression = 0;
    png_bytep profile = NULL;
    png_uint_32 size = 0;
    if (!png_get_iCCP(file->png, file->info, &name, &compression, &profile, &size))
        return GPUIMG_OK;
    snprintf(metadata->profile_name, sizeof metadata->profile_name, "%s", name);
    return gi_metadata_append_profile(metadata, profile, size, file->error);
}

/* Whether the image has other channels than the file's pixel stream. */
static bool needs_expanding(const struct file *file)
{
    return png_get_color_type(file->png, file->info) == PNG_COLOR_TYPE_PALETTE ||
           png_get_valid(file->png, file->info, PNG_INFO_tRNS);
}

static gpuimg_layout layout_of(const struct file *file)
{
    const unsigned bits = png_get_bit_depth(file->png, file->info);
    const int colour_type = png_get_color_type(file->png, file->info);
    const bool has_alpha =
        colour_type & PNG_COLOR_MASK_ALPHA || png_get_valid(file->png, file->info, PNG_INFO_tRNS);
    return (gpuimg_layout){
        .width = png_get_image_width(file->png, file->info),
        .height = png_get_image_height(file->png, file->info),
        .channels = (colour_type & PNG_COLOR_MASK_COLOR ? 3 : 1) + has_alpha,
        .type = bits == 16 ? GPUIMG_U16 : GPUIMG_U8,
        .maxval = bits < 8 && needs_expanding(file) ? UINT8_MAX : (1U << bits) - 1,
    };
}

static bool suits_fast_decoder(const struct file *file, const gpuimg_layout *layout)
{
    return png_get_bit_depth(file->png, file->info) >= 8 && !needs_expanding(file) &&
           png_get_interlace_type(file->png, file->info) == PNG_INTERLACE_NONE &&
           layout->height >= GI_FILTER_LANES && gi_row_bytes(layout) <= GI_PNG_LONGEST_ROW;
}

static gpuimg_status read_pixels_by_libpng(struct file *file, gpuimg_image *image)
{
    /* Generous even to a writer that stores each row in a block of its own. */
    file->pixel_bytes_left =
        2 * (png_get_rowbytes(file->png, file->info) + 16) * image->layout.height +
        GI_PNG_MAX_SURPLUS / GI_PNG_BEST_COMPRESSION;
    png_set_crc_action(file->png, PNG_CRC_QUIET_USE, PNG_CRC_NO_CHANGE);
    if (needs_expanding(file))
        png_set_expand(file->png);
    png_set_packing(file->png);
    if (!GI_HOST_IS_BIG_ENDIAN)
        png_set_swap(file->png);
    const int passes = png_set_interlace_handling(file->png);
    png_read_update_info(file->png, file->info);
    if (png_get_rowbytes(file->png, file->info) != gi_row_bytes(&image->layout))
        return GI_BAD_FILE(file->error, "the PNG is damaged: its chunks contradict each other");

    for (int pass = 0; pass < passes; pass++)
        for (size_t y = 0; y < image->layout.height; y++)
            png_read_row(file->png, gi_row(image, y), NULL);
    return GPUIMG_OK;
}

static gpuimg_status read_file(struct file *file, const gpuimg_reader *reader, gpuimg_image *image)
{
    gi_png_relax(file->png);
    png_set_read_fn(file->png, file, on_read);
    png_read_info(file->png, file->info);

    const gpuimg_layout layout = layout_of(file);
    GI_TRY(gi_reader_check_limits(reader, &layout, file->error));
    const size_t minimum =
        png_get_rowbytes(file->png, file->info) * layout.height / GI_PNG_BEST_COMPRESSION;
    if (!gi_source_peek(file->chunks.source, minimum))
        return GI_TOO_SHORT(file->error, &layout);

    GI_TRY(gpuimg_image_alloc(&layout, image, file->error));
    GI_TRY(gi_metadata_attach(image, file->error));
    *image->metadata = file->chunks.metadata;
    GI_TRY(read_metadata(file, image->metadata));
    if (suits_fast_decoder(file, &layout))
        return gi_png_read_pixels(&file->chunks, image, file->error);
    return read_pixels_by_libpng(file, image);
}

static gpuimg_status try_reading(struct file *file, const gpuimg_reader *reader,
                                 gpuimg_image *image)
{
    if (!setjmp(png_jmpbuf(file->png)))
        return read_file(file, reader, image);
    if (!file->lacks_only_checksum)
        return GPUIMG_ERROR_INPUT;
    gi_png_lacks_checksum(&file->chunks);
    return GPUIMG_OK;
}

gpuimg_status gi_png_read(gpuimg_reader *reader, gpuimg_image *image, gpuimg_error *error)
{
    struct file file = {.error = error, .chunks.source = &reader->source};
    file.png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &file, on_error, on_warning);
    file.info = png_create_info_struct(file.png);
    const gpuimg_status status =
        file.info ? try_reading(&file, reader, image) : GI_NO_MEMORY(error);
    png_destroy_read_struct(&file.png, &file.info, NULL);
    GI_TRY(status);
    GI_TRY(gi_png_read_trailer(&file.chunks, error));
    GI_TRY(gi_exif_apply(&file.chunks.exif, image, &file.chunks.deferred, error));
    gi_emit_deferred(&file.chunks.deferred, &reader->params.warnings);
    return GPUIMG_OK;
}
