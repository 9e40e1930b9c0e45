#include "io/raster.h"

#include "base/image.h"
#include "base/size.h"
#include "base/status.h"

#include <inttypes.h>
#include <stdlib.h>

/* Enough to make system calls rare, and small enough to stay in the cache. */
enum {
    BATCH_SIZE = 256 << 10,
};

static size_t row_samples(const gpuimg_layout *layout)
{
    return layout->width * layout->channels;
}

static void *row_in_file_order(gi_raster raster, const gpuimg_image *image, size_t index)
{
    return gi_row(image, raster.bottom_up ? image->layout.height - 1 - index : index);
}

/* Whether the file's bytes are the image's, so that the kernel can copy them in one go. */
static bool is_verbatim(gi_raster raster, const gpuimg_image *image)
{
    return gi_encoding_is_plain(raster.encoding, image->layout.type) && !raster.bottom_up &&
           image->stride == gi_row_bytes(&image->layout);
}

static bool read_rows(gi_source *source, gi_raster raster, gpuimg_image *image)
{
    const gpuimg_layout *layout = &image->layout;
    const size_t row_size = gi_encoded_size(raster.encoding, row_samples(layout));
    if (is_verbatim(raster, image))
        return gi_source_read(source, image->data, row_size * layout->height);

    for (size_t y = 0; y < layout->height; y++) {
        const uint8_t *bytes = gi_source_peek(source, row_size);
        if (!bytes)
            return false;
        gi_decode_samples(raster.encoding, bytes, row_samples(layout), layout->type,
                          row_in_file_order(raster, image, y));
        gi_source_consume(source, row_size);
    }
    return true;
}

gpuimg_status gi_raster_read(gi_source *source, gi_raster raster, const gpuimg_layout *layout,
                             gpuimg_image *image, gpuimg_error *error)
{
    const uint64_t size = gi_encoded_size(raster.encoding, row_samples(layout)) * layout->height;
    const uint64_t remaining = gi_source_remaining(source);
    if (remaining < size)
        return GI_FAIL(error, GPUIMG_ERROR_INPUT,
                       "the file is truncated: its pixels need %" PRIu64 " bytes, but %" PRIu64
                       " follow the header",
                       size, remaining);

    GI_TRY(gpuimg_image_alloc(layout, image, error));
    if (!read_rows(source, raster, image))
        return GI_TRUNCATED(error, "pixels");
    if (raster.inverted)
        gi_invert_colours(image);
    return GPUIMG_OK;
}

static void encode_row(gi_raster raster, const void *row, size_t samples, uint8_t *bytes)
{
    gi_encode_samples(raster.encoding, row, samples, bytes);
    if (!raster.inverted)
        return;
    const size_t size = gi_encoded_size(raster.encoding, samples);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)~bytes[i];
    /* The bits that pad the row stay clear, as other programs write them. */
    bytes[size - 1] &= (uint8_t)(0xff << (size * 8 - samples));
}

gpuimg_status gi_raster_write(int fd, gi_raster raster, const gpuimg_image *image,
                              gpuimg_error *error)
{
    const size_t height = image->layout.height;
    const size_t samples = row_samples(&image->layout);
    const size_t row_size = gi_encoded_size(raster.encoding, samples);
    if (is_verbatim(raster, image))
        return gi_write_all(fd, image->data, row_size * height, error);

    const size_t batch_rows = gi_divide_up(BATCH_SIZE, row_size);
    uint8_t *batch = malloc(batch_rows * row_size);
    gpuimg_status status = batch ? GPUIMG_OK : GI_NO_MEMORY(error);
    for (size_t top = 0; top < height && status == GPUIMG_OK; top += batch_rows) {
        const size_t rows = gi_min(batch_rows, height - top);
        for (size_t i = 0; i < rows; i++)
            encode_row(raster, row_in_file_order(raster, image, top + i), samples,
                       batch + i * row_size);
        status = gi_write_all(fd, batch, rows * row_size, error);
    }
    free(batch);
    return status;
}
