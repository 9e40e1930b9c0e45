/* PNG through libpng, which leaves a failing call by longjmp. */
#include "base/image.h"
#include "base/metadata.h"
#include "io/bytes.h"
#include "io/formats.h"
#include "io/png/filter.h"
#include "io/png/pixels.h"

#include <png.h>
#include <stdio.h>
#include <string.h>

struct file {
    png_structp png;
    png_infop info;
    gpuimg_error *error;
    gi_source *source; /* NULL when writing */
    int fd;
    uint8_t chunk_header[GI_PNG_CHUNK_HEADER]; /* the last that libpng read */
    uint64_t pixel_allowance;                  /* the bytes of IDAT that libpng may yet read */
    char warning[128];
};

static void on_error(png_structp png, png_const_charp message)
{
    const struct file *file = png_get_error_ptr(png);
    /* libpng says what is wrong with a header in a warning, before a vague error. */
    const bool explained = strstr(message, "IHDR") && strstr(file->warning, "IHDR");
    gi_describe(file->error, GPUIMG_ERROR_INPUT, "%s: %s",
                file->source ? "the PNG is damaged" : "cannot encode the PNG",
                explained ? file->warning : message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message)
{
    struct file *file = png_get_error_ptr(png);
    /* A wrong checksum is a mere warning to libpng when it comes after the last row. */
    if (strstr(message, "IDAT: incorrect data check") || strstr(message, "IDAT: ADLER32"))
        on_error(png, message);
    if (!strstr(file->warning, "IHDR"))
        snprintf(file->warning, sizeof file->warning, "%s", message);
}

static void on_read(png_structp png, png_bytep bytes, size_t size)
{
    struct file *file = png_get_io_ptr(png);
    if (!gi_source_read(file->source, bytes, size)) {
        (void)GI_TRUNCATED(file->error, "chunks");
        png_longjmp(png, 1);
    }
    if (png_get_io_state(png) & PNG_IO_CHUNK_HDR && size == GI_PNG_CHUNK_HEADER)
        memcpy(file->chunk_header, bytes, size);
    /* libpng would inflate any amount of surplus, only to drop it. */
    if (png_get_io_state(png) & PNG_IO_CHUNK_DATA &&
        memcmp(file->chunk_header + 4, "IDAT", 4) == 0 &&
        __builtin_sub_overflow(file->pixel_allowance, size, &file->pixel_allowance))
        png_error(png, "too much image data");
}

static void on_write(png_structp png, png_bytep bytes, size_t size)
{
    const struct file *file = png_get_io_ptr(png);
    if (gi_write_all(file->fd, bytes, size, file->error) != GPUIMG_OK)
        png_longjmp(png, 1);
}

static void on_flush(png_structp png)
{
    (void)png;
}

/* The caller sets the limit on pixels, and metadata that libpng dislikes must not lose a picture.
 */
static void relax(png_structp png)
{
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_benign_errors(png, 1);
    png_set_option(png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
}

static gpuimg_status read_metadata(const struct file *file, gpuimg_metadata *metadata)
{
    png_uint_32 x = 0;
    png_uint_32 y = 0;
    int unit = 0;
    if (png_get_pHYs(file->png, file->info, &x, &y, &unit))
        metadata->resolution =
            (gi_resolution){x, y, unit == PNG_RESOLUTION_METER ? GI_UNIT_METRE : GI_UNIT_NONE};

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
    file->pixel_allowance =
        2 * (png_get_rowbytes(file->png, file->info) + 16) * image->layout.height +
        GI_PNG_MOST_SURPLUS / GI_PNG_BEST_COMPRESSION;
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
    png_read_end(file->png, NULL);
    return GPUIMG_OK;
}

static gpuimg_status read_file(struct file *file, const gpuimg_reader *reader, gpuimg_image *image)
{
    relax(file->png);
    png_set_crc_action(file->png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    png_set_read_fn(file->png, file, on_read);
    /* Text is not kept, so there is no need to inflate and store whatever it may expand to. */
    static const png_byte texts[] = "tEXt\0zTXt\0iTXt";
    png_set_keep_unknown_chunks(file->png, PNG_HANDLE_CHUNK_NEVER, texts, 3);
    png_read_info(file->png, file->info);

    const gpuimg_layout layout = layout_of(file);
    GI_TRY(gi_reader_admit(reader, &layout, file->error));
    const size_t least =
        png_get_rowbytes(file->png, file->info) * layout.height / GI_PNG_BEST_COMPRESSION;
    if (!gi_source_peek(file->source, least))
        return GI_TOO_SHORT(file->error, &layout);

    GI_TRY(gpuimg_image_alloc(&layout, image, file->error));
    GI_TRY(gi_metadata_attach(image, file->error));
    GI_TRY(read_metadata(file, image->metadata));
    if (suits_fast_decoder(file, &layout))
        return gi_png_read_pixels(file->source, file->chunk_header, image, file->error);
    return read_pixels_by_libpng(file, image);
}

static gpuimg_status try_reading(struct file *file, const gpuimg_reader *reader,
                                 gpuimg_image *image)
{
    if (setjmp(png_jmpbuf(file->png)))
        return GPUIMG_ERROR_INPUT;
    return read_file(file, reader, image);
}

gpuimg_status gi_png_read(gpuimg_reader *reader, gpuimg_image *image, gpuimg_error *error)
{
    struct file file = {.error = error, .source = &reader->source};
    file.png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &file, on_error, on_warning);
    file.info = png_create_info_struct(file.png);
    const gpuimg_status status =
        file.info ? try_reading(&file, reader, image) : GI_NO_MEMORY(error);
    png_destroy_read_struct(&file.png, &file.info, NULL);
    return status;
}

/* libpng fails outright on numbers that it cannot store. */
static bool are_fractions(const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!(numbers[i] >= 0 && numbers[i] <= 1))
            return false;
    return true;
}

static void write_metadata(const struct file *file, const gpuimg_image *image)
{
    const gpuimg_metadata *metadata = gi_metadata_of(image);
    uint32_t xy[2];
    if (gi_resolution_round(metadata->resolution, GI_UNIT_METRE, PNG_UINT_31_MAX, xy))
        png_set_pHYs(file->png, file->info, xy[0], xy[1],
                     metadata->resolution.unit ? PNG_RESOLUTION_METER : PNG_RESOLUTION_UNKNOWN);

    const double *white = metadata->white;
    const double *rgb = metadata->primaries;
    if (metadata->gamma > 0)
        png_set_gAMA(file->png, file->info, metadata->gamma);
    if (white[1] > 0 && rgb[1] > 0 && are_fractions(white, 2) && are_fractions(rgb, 6))
        png_set_cHRM(file->png, file->info, white[0], white[1], rgb[0], rgb[1], rgb[2], rgb[3],
                     rgb[4], rgb[5]);

    if (gi_profile_fits(metadata, gi_colours(&image->layout)))
        png_set_iCCP(
            file->png, file->info, *metadata->profile_name ? metadata->profile_name : "ICC profile",
            PNG_COMPRESSION_TYPE_BASE, metadata->profile, (png_uint_32)metadata->profile_size);
    else if (metadata->is_srgb)
        png_set_sRGB(file->png, file->info, metadata->srgb_intent);
}

static gpuimg_status write_file(struct file *file, const gpuimg_image *image,
                                const gpuimg_write_params *params)
{
    const gpuimg_layout *layout = &image->layout;
    const int colour_type = (gi_colours(layout) == 3 ? PNG_COLOR_MASK_COLOR : 0) |
                            (gi_has_alpha(layout) ? PNG_COLOR_MASK_ALPHA : 0);
    relax(file->png);
    png_set_write_fn(file->png, file, on_write, on_flush);
    png_set_IHDR(file->png, file->info, (png_uint_32)layout->width, (png_uint_32)layout->height,
                 (int)gi_png_encoding(layout).bits, colour_type, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_BASE, PNG_FILTER_TYPE_BASE);
    write_metadata(file, image);
    png_write_info(file->png, file->info);
    GI_TRY(gi_png_write_pixels(file->fd, image, params, file->error));
    png_write_chunk(file->png, (png_const_bytep) "IEND", NULL, 0);
    return GPUIMG_OK;
}

static gpuimg_status try_writing(struct file *file, const gpuimg_image *image,
                                 const gpuimg_write_params *params)
{
    if (setjmp(png_jmpbuf(file->png)))
        return GPUIMG_ERROR_INPUT;
    return write_file(file, image, params);
}

gpuimg_status gi_png_write(gpuimg_writer *writer, const gpuimg_image *image, gpuimg_error *error)
{
    if (gi_row_bytes(&image->layout) > GI_PNG_LONGEST_ROW)
        return GI_FAIL(error, GPUIMG_ERROR_INPUT,
                       "rows of %zu pixels are too long for png; write pnm or npy",
                       image->layout.width);
    struct file file = {.error = error, .fd = writer->output.fd};
    file.png = png_create_write_struct(PNG_LIBPNG_VER_STRING, &file, on_error, on_warning);
    file.info = png_create_info_struct(file.png);
    const gpuimg_status status =
        file.info ? try_writing(&file, image, &writer->params) : GI_NO_MEMORY(error);
    png_destroy_write_struct(&file.png, &file.info);
    return status;
}
