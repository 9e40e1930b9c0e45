/* JPEG. libjpeg codes the pixels where it can, and stb where it is absent or a side is too long. */
#include "io/formats.h"
#include "io/jpeg/coding.h"
#include "io/stb.h"

#include <stdlib.h>

enum {
    /* In Huffman coding a block costs at least one bit, and may stand for 128 pixels. */
    MAX_PIXELS_PER_BYTE = 1024,
};

#if GI_HAVE_LIBJPEG
static bool suits_libjpeg(const gpuimg_layout *layout)
{
    return layout->width <= GI_LIBJPEG_LONGEST_SIDE && layout->height <= GI_LIBJPEG_LONGEST_SIDE;
}
#endif

static gpuimg_status decode(gi_jpeg *jpeg, gpuimg_image *image, gpuimg_error *error)
{
#if GI_HAVE_LIBJPEG
    if (suits_libjpeg(&jpeg->frame.layout))
        return gi_libjpeg_decode(jpeg, image, error);
#endif
    return gi_stb_decode_jpeg(jpeg, image, error);
}

/* Sets `components` to the number in the file. stb gives three even to a grey image. */
static gpuimg_status encode(const gpuimg_image *image, gi_encoded *file, unsigned *components,
                            gpuimg_error *error)
{
#if GI_HAVE_LIBJPEG
    *components = image->layout.channels;
    if (suits_libjpeg(&image->layout))
        return gi_libjpeg_encode(image, file, error);
#endif
    *components = 3;
    return gi_stb_encode(GI_STB_JPEG, image, file, error);
}

static gpuimg_status read_file(gpuimg_reader *reader, gi_jpeg *jpeg, gpuimg_image *image,
                               gpuimg_error *error)
{
    gi_source *source = &reader->source;
    GI_TRY(gi_jpeg_parse(source, jpeg, error));
    const gpuimg_layout *layout = &jpeg->frame.layout;
    GI_TRY(gi_reader_check_limits(reader, layout, error));
    if (layout->width * layout->height / MAX_PIXELS_PER_BYTE > jpeg->size &&
        !jpeg->frame.is_arithmetic)
        return GI_TOO_SHORT(error, layout);

    GI_TRY(decode(jpeg, image, error));
    GI_TRY(gi_jpeg_apply_metadata(&jpeg->metadata, gi_source_peek(source, jpeg->size), image,
                                  &jpeg->deferred, error));
    gi_source_consume(source, jpeg->size);
    reader->ended = jpeg->metadata.has_attachments;
    gi_emit_deferred(&jpeg->deferred, &reader->params.warnings);
    return GPUIMG_OK;
}

gpuimg_status gi_jpeg_read(gpuimg_reader *reader, gpuimg_image *image, gpuimg_error *error)
{
    gi_jpeg jpeg = {0};
    const gpuimg_status status = read_file(reader, &jpeg, image, error);
    free(jpeg.stripped.bytes);
    return status;
}

gpuimg_status gi_jpeg_write(gpuimg_writer *writer, const gpuimg_image *image, gpuimg_error *error)
{
    gi_encoded file = {0};
    unsigned components = 0;
    gpuimg_status status = encode(image, &file, &components, error);
    if (status == GPUIMG_OK)
        status = gi_jpeg_write_with_metadata(writer->output.fd, &file, gi_metadata_of(image),
                                             components, error);
    free(file.bytes);
    return status;
}
