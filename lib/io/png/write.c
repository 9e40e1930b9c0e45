/* Writing PNG: libpng writes the chunks before the pixels. */
#include "io/png/write.h"

#include "base/image.h"
#include "base/metadata.h"
#include "io/formats.h"
#include "io/png/libpng.h"

struct file {
    png_structp png;
    png_infop info;
    gpuimg_error *error;
    int fd;
};

static void on_error(png_structp png, png_const_charp message)
{
    const struct file *file = png_get_error_ptr(png);
    gi_describe(file->error, GPUIMG_ERROR_INPUT, "cannot encode the PNG: %s", message);
    png_longjmp(png, 1);
}

/* libpng leaves out the metadata that it warns of. */
static void on_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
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

/* Only the newest versions of libpng know these. */
static void write_hdr_chunks(const struct file *file, const gpuimg_metadata *metadata)
{
    if (metadata->has_code_points)
        png_write_chunk(file->png, (png_const_bytep) "cICP", metadata->code_points,
                        sizeof metadata->code_points);
    if (metadata->has_mastering_display)
        png_write_chunk(file->png, (png_const_bytep) "mDCV", metadata->mastering_display,
                        sizeof metadata->mastering_display);
    if (metadata->has_light_levels)
        png_write_chunk(file->png, (png_const_bytep) "cLLI", metadata->light_levels,
                        sizeof metadata->light_levels);
}

static void write_header(struct file *file, const gpuimg_image *image)
{
    const gpuimg_layout *layout = &image->layout;
    const int colour_type = (gi_colours(layout) == 3 ? PNG_COLOR_MASK_COLOR : 0) |
                            (gi_has_alpha(layout) ? PNG_COLOR_MASK_ALPHA : 0);
    gi_png_relax(file->png);
    png_set_write_fn(file->png, file, on_write, on_flush);
    png_set_IHDR(file->png, file->info, (png_uint_32)layout->width, (png_uint_32)layout->height,
                 (int)gi_png_encoding(layout).bits, colour_type, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_BASE, PNG_FILTER_TYPE_BASE);
    write_metadata(file, image);
    png_write_info(file->png, file->info);
    write_hdr_chunks(file, gi_metadata_of(image));
}

static gpuimg_status try_writing(struct file *file, const gpuimg_image *image)
{
    if (setjmp(png_jmpbuf(file->png)))
        return GPUIMG_ERROR_INPUT;
    write_header(file, image);
    return GPUIMG_OK;
}

gpuimg_status gi_png_write_header(int fd, const gpuimg_image *image, gpuimg_error *error)
{
    if (gi_row_bytes(&image->layout) > GI_PNG_LONGEST_ROW)
        return GI_FAIL(error, GPUIMG_ERROR_INPUT,
                       "rows of %zu pixels are too long for png; write pnm or npy",
                       image->layout.width);
    struct file file = {.error = error, .fd = fd};
    file.png = png_create_write_struct(PNG_LIBPNG_VER_STRING, &file, on_error, on_warning);
    file.info = png_create_info_struct(file.png);
    const gpuimg_status status = file.info ? try_writing(&file, image) : GI_NO_MEMORY(error);
    png_destroy_write_struct(&file.png, &file.info);
    return status;
}

gpuimg_status gi_png_write_end(int fd, gpuimg_error *error)
{
    uint8_t chunk[GI_PNG_CHUNK_HEADER + GI_PNG_CRC];
    return gi_png_write_chunk(fd, "IEND", chunk, 0, error);
}

gpuimg_status gi_png_write(gpuimg_writer *writer, const gpuimg_image *image, gpuimg_error *error)
{
    const int fd = writer->output.fd;
    GI_TRY(gi_png_write_header(fd, image, error));
    GI_TRY(gi_png_write_pixels(fd, image, &writer->params, NULL, error));
    return gi_png_write_end(fd, error);
}
