/* Writes images as the pages of a TIFF, which becomes a BigTIFF once it outgrows 32-bit offsets. */
#include "base/image.h"
#include "base/size.h"
#include "io/description.h"
#include "io/formats.h"
#include "io/samples.h"
#include "io/tiff_file.h"
#include "io/tiff_tags.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    STRIP_SIZE = 256 << 10,
};

/* Leaves room for a page's tags. */
#define CLASSIC_LIMIT ((uint64_t)UINT32_MAX - (64 << 20))

struct stack {
    gi_tiff_file file;
    uint64_t classic_limit;
    unsigned compression;
    size_t pages;
    char *description; /* the first page's, if it is about the whole stack */
    size_t described_pages;
};

static gpuimg_status create_stack(gpuimg_writer *writer, gpuimg_error *error)
{
    struct stack *stack = calloc(1, sizeof *stack);
    if (!stack)
        return GI_NO_MEMORY(error);
    writer->state = stack;
    stack->classic_limit = CLASSIC_LIMIT;
    stack->compression = writer->params.compression;
    stack->file.fd = writer->output.fd;
    return writer->output.target ? GPUIMG_OK : gi_tiff_use_scratch(&stack->file, error);
}

gpuimg_status gi_tiff_limit_classic(gpuimg_writer *writer, uint64_t size, gpuimg_error *error)
{
    GI_TRY(create_stack(writer, error));
    ((struct stack *)writer->state)->classic_limit = size;
    return GPUIMG_OK;
}

static gi_encoding encoding_of(const gpuimg_layout *layout)
{
    gi_encoding encoding = gi_encoding_of(layout->type);
    if (layout->maxval == 1)
        encoding.bits = 1;
    return encoding;
}

static void set_layout(TIFF *tiff, const gpuimg_layout *layout, size_t strip_rows)
{
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, (uint32_t)layout->width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, (uint32_t)layout->height);
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, (uint32_t)strip_rows);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, layout->channels);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, encoding_of(layout).bits);
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT,
                 gi_is_float(layout->type) ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC,
                 gi_colours(layout) == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
    if (gi_has_alpha(layout))
        TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, &(uint16_t){EXTRASAMPLE_UNASSALPHA});
}

static gpuimg_status set_description(struct stack *stack, const gpuimg_image *image,
                                     gpuimg_error *error)
{
    const gpuimg_metadata *metadata = gi_metadata_of(image);
    const char *description = metadata->description;
    if (gi_is_stack_description(description)) {
        if (stack->pages > 0)
            return GPUIMG_OK;
        free(stack->description);
        description = stack->description = gi_description_for_type(description, image->layout.type);
        if (!description)
            return GI_NO_MEMORY(error);
        if (stack->described_pages == 0)
            stack->described_pages = metadata->described_pages;
    }
    if (description)
        TIFFSetField(stack->file.tiff, TIFFTAG_IMAGEDESCRIPTION, description);
    return GPUIMG_OK;
}

static void set_compression(const struct stack *stack, const gpuimg_layout *layout)
{
    TIFF *tiff = stack->file.tiff;
    if (stack->compression > 1 && TIFFIsCODECConfigured(COMPRESSION_ADOBE_DEFLATE)) {
        TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
        TIFFSetField(tiff, TIFFTAG_ZIPQUALITY, (int)stack->compression);
        /* Few programs undo the predictor for floats. */
        if (layout->maxval > 1)
            TIFFSetField(tiff, TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
        return;
    }
    /*
     * ImageJ takes the uncompressed pages of its own stacks to follow each other with no gap, and
     * libtiff puts tags between them. With any compression it looks each page up.
     */
    TIFFSetField(tiff, TIFFTAG_COMPRESSION,
                 gi_is_imagej_description(stack->description) ? COMPRESSION_PACKBITS
                                                              : COMPRESSION_NONE);
}

static bool write_strips(TIFF *tiff, const gpuimg_image *image, size_t strip_rows, uint8_t *strip)
{
    const gpuimg_layout *layout = &image->layout;
    const gi_encoding encoding = encoding_of(layout);
    const size_t samples = layout->width * layout->channels;
    const size_t row_size = gi_encoded_size(encoding, samples);
    for (size_t top = 0; top < layout->height; top += strip_rows) {
        const size_t rows = gi_min(strip_rows, layout->height - top);
        for (size_t y = 0; y < rows; y++)
            gi_encode_samples(encoding, gi_row(image, top + y), samples, strip + y * row_size);
        if (TIFFWriteEncodedStrip(tiff, top / strip_rows, strip, (tmsize_t)(rows * row_size)) < 0)
            return false;
    }
    return true;
}

static gpuimg_status write_page(struct stack *stack, const gpuimg_image *image, gpuimg_error *error)
{
    TIFF *tiff = stack->file.tiff;
    const gpuimg_layout *layout = &image->layout;
    const size_t strip_rows =
        gi_min(gi_divide_up(STRIP_SIZE, gi_row_bytes(layout)), layout->height);
    set_layout(tiff, layout, strip_rows);
    GI_TRY(set_description(stack, image, error));
    GI_TRY(gi_tiff_write_tags(tiff, encoding_of(layout).bits, image, error));
    set_compression(stack, layout);

    uint8_t *strip = malloc(strip_rows * gi_row_bytes(layout));
    if (!strip)
        return GI_NO_MEMORY(error);
    const bool written = write_strips(tiff, image, strip_rows, strip) && TIFFWriteDirectory(tiff);
    free(strip);
    stack->pages++;
    return written ? GPUIMG_OK : gi_tiff_write_failed(&stack->file, error);
}

static gpuimg_status start(struct stack *stack, bool is_big, gpuimg_error *error)
{
    stack->pages = 0;
    return gi_tiff_open(&stack->file, is_big ? "w8" : "w")
               ? GPUIMG_OK
               : gi_tiff_write_failed(&stack->file, error);
}

static gpuimg_status copy_file(int from, int to, gpuimg_error *error)
{
    gi_source source = {.fd = from};
    lseek(from, 0, SEEK_SET);
    const gpuimg_status status = gi_tiff_copy(&source, to, error);
    gi_source_release(&source);
    return status;
}

static gpuimg_status write_pages_of(struct stack *stack, int fd, gpuimg_error *error)
{
    gpuimg_reader *reader = NULL;
    lseek(fd, 0, SEEK_SET);
    gpuimg_status status = gpuimg_reader_open_fd(
        fd, GPUIMG_READ_PARAMS(.max_pixels = UINT64_MAX, .keep_f64 = true), &reader, error);
    for (bool more = true; more && status == GPUIMG_OK;) {
        gpuimg_image page;
        status = gpuimg_reader_next(reader, &page, error);
        more = page.data != NULL;
        if (more)
            status = write_page(stack, &page, error);
        gpuimg_image_free(&page);
    }
    gpuimg_reader_close(reader);
    return status;
}

/* A stream's length is not known ahead, and fewer programs read BigTIFF, so it is a last resort. */
static gpuimg_status rewrite_as_big(struct stack *stack, gpuimg_error *error)
{
    TIFFClose(stack->file.tiff);
    stack->file.tiff = NULL;
    gi_tiff_file classic = {0};
    gpuimg_status status = gi_tiff_use_scratch(&classic, error);
    if (status == GPUIMG_OK)
        status = copy_file(stack->file.fd, classic.fd, error);
    if (status == GPUIMG_OK && ftruncate(stack->file.fd, 0) != 0)
        status = gi_write_failed(errno, error);
    if (status == GPUIMG_OK)
        status = start(stack, true, error);
    if (status == GPUIMG_OK)
        status = write_pages_of(stack, classic.fd, error);
    gi_tiff_close(&classic);
    return status;
}

gpuimg_status gi_tiff_write(gpuimg_writer *writer, const gpuimg_image *image, gpuimg_error *error)
{
    if (!writer->state)
        GI_TRY(create_stack(writer, error));
    struct stack *stack = writer->state;
    /* PackBits may add a byte to every 128, and one to every row. */
    const uint64_t row_size = gi_row_bytes(&image->layout);
    const uint64_t most = (row_size + row_size / 64 + 1) * image->layout.height;
    const bool needs_big = gi_tiff_size(&stack->file) + most > stack->classic_limit;
    if (!stack->file.tiff)
        GI_TRY(start(stack, needs_big, error));
    else if (needs_big && !TIFFIsBigTIFF(stack->file.tiff))
        GI_TRY(rewrite_as_big(stack, error));
    return write_page(stack, image, error);
}

/* Programs that believe a description would look for pages that are not there. */
static gpuimg_status correct_description(struct stack *stack, gpuimg_error *error)
{
    char *description = gi_description_for_pages(stack->description, stack->pages);
    if (!description)
        return GI_NO_MEMORY(error);
    gi_tiff_file *file = &stack->file;
    const bool corrected =
        gi_tiff_open(file, "r+m") &&
        (*description ? TIFFSetField(file->tiff, TIFFTAG_IMAGEDESCRIPTION, description)
                      : TIFFUnsetField(file->tiff, TIFFTAG_IMAGEDESCRIPTION)) &&
        TIFFRewriteDirectory(file->tiff);
    free(description);
    return corrected ? GPUIMG_OK : gi_tiff_write_failed(file, error);
}

gpuimg_status gi_tiff_finish(gpuimg_writer *writer, gpuimg_error *error)
{
    struct stack *stack = writer->state;
    if (stack->description && stack->pages != stack->described_pages)
        GI_TRY(correct_description(stack, error));
    TIFFClose(stack->file.tiff);
    stack->file.tiff = NULL;
    if (stack->file.failure)
        return gi_tiff_write_failed(&stack->file, error);
    return stack->file.owns_fd ? copy_file(stack->file.fd, writer->output.fd, error) : GPUIMG_OK;
}

void gi_tiff_free_write_state(void *state)
{
    struct stack *stack = state;
    gi_tiff_close(&stack->file);
    free(stack->description);
    free(stack);
}
