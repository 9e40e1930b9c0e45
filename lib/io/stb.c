#include "io/stb.h"

#include "base/image.h"
#include "base/memory.h"

#include <limits.h>
#include <stb_image.h>
#include <stb_image_write.h>
#include <stdlib.h>
#include <string.h>

enum {
    JPEG_QUALITY = 95, /* above 90, stb keeps the colour channels at full resolution */
    LONGEST_HEADER = 2048,
};

gpuimg_status gi_stb_decode(gpuimg_reader *reader, size_t size, unsigned channels,
                            gpuimg_image *image, gpuimg_error *error)
{
    const char *name = reader->codec->format.name;
    if (size > INT_MAX)
        return GI_BAD_FILE(error, "a %s file over 2 GiB is not supported; convert it to PNG first",
                           name);
    int width = 0;
    int height = 0;
    int stored_channels = 0;
    uint8_t *pixels = stbi_load_from_memory(gi_source_peek(&reader->source, size), (int)size,
                                            &width, &height, &stored_channels, (int)channels);
    gi_source_consume(&reader->source, size);
    if (!pixels) {
        const char *reason = stbi_failure_reason();
        return GI_BAD_FILE(error, "the %s file is damaged or not supported: %s", name,
                           reason && *reason ? reason : "invalid data");
    }

    const gpuimg_layout layout = {
        .width = (size_t)width,
        .height = (size_t)height,
        .channels = channels ? channels : (unsigned)stored_channels,
        .type = GPUIMG_U8,
    };
    const gpuimg_image view = {.layout = layout, .data = pixels, .stride = gi_row_bytes(&layout)};
    gpuimg_metadata *metadata = image->metadata;
    const gpuimg_status status = gi_image_copy(&view, image, error);
    image->metadata = metadata;
    stbi_image_free(pixels);
    return status;
}

static void append(void *context, void *bytes, int size)
{
    gi_encoded *file = context;
    uint8_t *grown = gi_grow(file->bytes, &file->capacity, file->size + (size_t)size, 1);
    if (!grown) {
        file->failed = true;
        return;
    }
    memcpy(grown + file->size, bytes, (size_t)size);
    file->bytes = grown;
    file->size += (size_t)size;
}

gpuimg_status gi_stb_check_size(const gpuimg_layout *layout, gpuimg_error *error)
{
    /* stb counts bytes in an int, and pads rows to four. */
    if ((gi_row_bytes(layout) + 3) * layout->height > INT_MAX - LONGEST_HEADER)
        return GI_FAIL(error, GPUIMG_ERROR_INPUT,
                       "an image of %zux%zu is too large for this format; write png or tiff",
                       layout->width, layout->height);
    return GPUIMG_OK;
}

gpuimg_status gi_stb_encode(gi_stb_format format, const gpuimg_image *image, gi_encoded *file,
                            gpuimg_error *error)
{
    const gpuimg_layout *layout = &image->layout;
    const size_t row_size = gi_row_bytes(layout);
    GI_TRY(gi_stb_check_size(layout, error));
    uint8_t *pixels = malloc(row_size * layout->height);
    if (!pixels)
        return GI_NO_MEMORY(error);
    for (size_t y = 0; y < layout->height; y++)
        memcpy(pixels + y * row_size, gi_row(image, y), row_size);

    const int width = (int)layout->width;
    const int height = (int)layout->height;
    const int channels = (int)layout->channels;
    const int written =
        format == GI_STB_JPEG
            ? stbi_write_jpg_to_func(append, file, width, height, channels, pixels, JPEG_QUALITY)
            : stbi_write_bmp_to_func(append, file, width, height, channels, pixels);
    free(pixels);
    return written && !file->failed ? GPUIMG_OK : GI_NO_MEMORY(error);
}
