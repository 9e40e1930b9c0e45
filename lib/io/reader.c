/* The images of a file or stream, in turn. */
#include "base/image.h"
#include "base/metadata.h"
#include "io/bytes.h"
#include "io/channel.h"
#include "io/formats.h"
#include "io/gzip.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_MAX_PIXELS (UINT64_C(1) << 32)

/* What a compressed file may expand to, for each pixel that it declares and besides. */
enum {
    MAX_PIXEL_BYTES = 64,
    MAX_HEADER_BYTES = 16 << 20,
};

enum {
    LONGEST_PADDING = 64 << 10,
};

void gi_reader_allow_pixels(const gpuimg_reader *reader, uint64_t pixels)
{
    gi_decompressor *decompressor = reader->source.decompressor;
    const uint64_t bytes = pixels < UINT64_MAX / MAX_PIXEL_BYTES / 2
                               ? pixels * MAX_PIXEL_BYTES + MAX_HEADER_BYTES
                               : UINT64_MAX;
    if (decompressor && decompressor->bytes_left < bytes)
        decompressor->bytes_left = bytes;
}

gpuimg_status gi_reader_check_limits(const gpuimg_reader *reader, const gpuimg_layout *layout,
                                     gpuimg_error *error)
{
    const uint64_t maximum = reader->params.max_pixels;
    if (layout->height > 0 && layout->width > maximum / layout->height)
        return GI_BAD_FILE(error,
                           "an image of %zux%zu is over the limit of %" PRIu64
                           " pixels; raise it with `max-pixels`",
                           layout->width, layout->height, maximum);
    gi_reader_allow_pixels(reader, (uint64_t)layout->width * layout->height);
    return gi_layout_check(layout, error);
}

gpuimg_status gi_reader_status(const gpuimg_reader *reader, gpuimg_status status,
                               gpuimg_error *error)
{
    if (reader->source.failure == 0)
        return status;
    if (reader->source.decompressor && reader->source.failure == EBADMSG)
        return GI_BAD_FILE(error, "the gzip stream is damaged or cut short; copy the file again");
    if (reader->source.decompressor && reader->source.failure == EFBIG)
        return GI_BAD_FILE(error, "the gzip stream expands to more than its header or `max-pixels` "
                                  "can account for; if it is sound, pipe it through zcat");
    return GI_BAD_FILE(error, "cannot read: %s", strerror(reader->source.failure));
}

gpuimg_status gi_name_file(const char *name, gpuimg_status status, gpuimg_error *error)
{
    if (status == GPUIMG_OK || !error)
        return status;
    const gpuimg_error cause = *error;
    return GI_FAIL(error, status, "%.400s: %s", name, cause.message);
}

gpuimg_status gi_reader_open_any_fd(int fd, const gpuimg_read_params *params,
                                    gpuimg_reader **reader, gpuimg_error *error)
{
    gpuimg_reader *made = calloc(1, sizeof *made);
    *reader = made;
    if (!made)
        return GI_NO_MEMORY(error);
    made->source.fd = fd;
    gi_params_copy(&made->params, sizeof made->params, params);
    if (made->params.max_pixels == 0)
        made->params.max_pixels = DEFAULT_MAX_PIXELS;
    if (made->params.orbital_count > 0)
        made->params.orbital = made->params.orbitals[0];
    return GPUIMG_OK;
}

gpuimg_status gi_reader_open_any(const char *path, const gpuimg_read_params *params,
                                 gpuimg_reader **reader, gpuimg_error *error)
{
    *reader = NULL;
    const int fd = open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
    if (fd < 0)
        return GI_BAD_FILE(error, "cannot open: %s", strerror(errno));
    const gpuimg_status status = gi_reader_open_any_fd(fd, params, reader, error);
    if (status != GPUIMG_OK) {
        close(fd);
        return status;
    }
    (*reader)->owns_fd = true;
    (*reader)->path = strdup(path);
    if ((*reader)->path)
        return GPUIMG_OK;
    gpuimg_reader_close(*reader);
    *reader = NULL;
    return GI_NO_MEMORY(error);
}

gpuimg_status gi_reader_unzip(gpuimg_reader *reader, gpuimg_error *error)
{
    if (gi_is_gzip(&reader->source) && !gi_source_unzip(&reader->source, MAX_HEADER_BYTES))
        return GI_NO_MEMORY(error);
    if (reader->source.decompressor)
        reader->source.decompressor->warnings = &reader->params.warnings;
    return GPUIMG_OK;
}

gpuimg_status gi_reader_recognise(gpuimg_reader *reader, gpuimg_error *error)
{
    reader->codec = gi_codec_recognise(&reader->source);
    const gpuimg_status status = reader->codec
                                     ? gi_codec_check(reader->codec, GPUIMG_ERROR_INPUT, error)
                                     : gi_codec_unrecognised(&reader->source, error);
    return gi_reader_status(reader, status, error);
}

/* Closes the reader if that fails. */
static gpuimg_status recognise(gpuimg_reader **reader, gpuimg_error *error)
{
    gpuimg_status status = gi_reader_find_volumes(*reader, error);
    if (status == GPUIMG_OK && !(*reader)->read_volume)
        status = gi_reader_recognise(*reader, error);
    if (status != GPUIMG_OK) {
        gpuimg_reader_close(*reader);
        *reader = NULL;
    }
    return status;
}

gpuimg_status gpuimg_reader_open(const char *path, const gpuimg_read_params *params,
                                 gpuimg_reader **reader, gpuimg_error *error)
{
    GI_TRY(gi_reader_open_any(path, params, reader, error));
    return recognise(reader, error);
}

gpuimg_status gpuimg_reader_open_fd(int fd, const gpuimg_read_params *params,
                                    gpuimg_reader **reader, gpuimg_error *error)
{
    GI_TRY(gi_reader_open_any_fd(fd, params, reader, error));
    return recognise(reader, error);
}

/*
 * Whether the rest of the file is the padding of a transfer, or a program's message. Anything else
 * may be pixels that a wrong header leaves over.
 */
static bool is_padding(gi_source *source)
{
    bool is_fill = true;
    bool is_text = true;
    bool has_letter = false;
    int last = 0;
    for (size_t i = 0; gi_source_at(source, i) != GI_END; i++) {
        last = gi_source_at(source, i);
        is_fill &= last == 0 || last == '\x1a' || gi_is_space(last);
        is_text &= (last >= ' ' && last <= '~') || gi_is_space(last);
        has_letter |= gi_to_lower(last) >= 'a' && gi_to_lower(last) <= 'z';
        if (i == LONGEST_PADDING || (!is_fill && !is_text))
            return false;
    }
    return is_fill || (has_letter && last == '\n');
}

/* Looks at what follows an image: the end, or another image, which may be of another format. */
static gpuimg_status find_next(gpuimg_reader *reader, gpuimg_error *error)
{
    gi_source *source = &reader->source;
    if (reader->codec->format.is_pnm)
        gi_pnm_skip_space(source);
    const gi_codec *next = gi_codec_recognise(source);
    const bool ignored = reader->codec->ignores_trailer && next != reader->codec;
    if (ignored || gi_source_at(source, 0) == GI_END) {
        reader->ended = true;
        return GPUIMG_OK;
    }
    if (!next && !reader->may_be_mangled && is_padding(source)) {
        gi_warn(&reader->params.warnings, "what follows the last image is padding or text, and was "
                                          "ignored; check the program that wrote the file");
        reader->ended = true;
        return GPUIMG_OK;
    }
    if (!next)
        return GI_BAD_FILE(error,
                           "what follows image %zu is not an image; check the size in its header",
                           reader->images);
    reader->codec = next;
    return gi_codec_check(next, GPUIMG_ERROR_INPUT, error);
}

static gpuimg_status read_next(gpuimg_reader *reader, gpuimg_image *image, gpuimg_error *error)
{
    if (!reader->ended && reader->images > 0 && !reader->state)
        GI_TRY(find_next(reader, error));
    if (reader->ended)
        return GPUIMG_OK;
    GI_TRY(reader->codec->read(reader, image, error));
    if (image->metadata)
        image->metadata->layout = image->layout;
    reader->images += image->data != NULL;
    return GPUIMG_OK;
}

static gpuimg_status read_wanted(gpuimg_reader *reader, gpuimg_image *image, gpuimg_error *error)
{
    if (!reader->codec)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "the file is read as volumes, not as images");
    while (!image->data) {
        GI_TRY(read_next(reader, image, error));
        if (!image->data || !reader->params.has_channel)
            break;
        GI_TRY(gi_keep_channel(image, reader->params.channel, error));
    }
    return GPUIMG_OK;
}

gpuimg_status gpuimg_reader_next(gpuimg_reader *reader, gpuimg_image *image, gpuimg_error *error)
{
    *image = reader->held;
    reader->held = (gpuimg_image){0};
    const gpuimg_status status = gi_reader_status(reader, read_wanted(reader, image, error), error);
    if (status != GPUIMG_OK) {
        /* Nothing marks where the next image would begin, and a failure is reported once. */
        reader->ended = true;
        reader->source.failure = 0;
        gpuimg_image_free(image);
    }
    return status;
}

const gpuimg_format *gpuimg_reader_format(const gpuimg_reader *reader)
{
    return reader->codec ? &reader->codec->format : NULL;
}

void gpuimg_reader_close(gpuimg_reader *reader)
{
    if (!reader)
        return;
    if (reader->state)
        reader->codec->free_read_state(reader->state);
    gi_source_release(&reader->source);
    gi_shared_release(reader->hyperstack);
    gi_shared_release(reader->times);
    gpuimg_image_free(&reader->held);
    free(reader->path);
    if (reader->owns_fd)
        close(reader->source.fd);
    free(reader);
}

gpuimg_status gi_reader_only_image(gpuimg_reader *reader, gpuimg_image *image, gpuimg_error *error)
{
    GI_TRY(gi_codec_check(reader->codec, GPUIMG_ERROR_INPUT, error));
    GI_TRY(gpuimg_reader_next(reader, image, error));
    gpuimg_image second;
    gpuimg_status status = gpuimg_reader_next(reader, &second, error);
    if (second.data)
        status = GI_BAD_FILE(error, "the file holds several images; give one that holds only one");
    gpuimg_image_free(&second);
    if (status != GPUIMG_OK)
        gpuimg_image_free(image);
    return status;
}

gpuimg_status gpuimg_read_image(const char *path, const gpuimg_read_params *params,
                                gpuimg_image *image, gpuimg_error *error)
{
    *image = (gpuimg_image){0};
    gpuimg_reader *reader = NULL;
    GI_TRY(gpuimg_reader_open(path, params, &reader, error));
    const gpuimg_status status = gi_reader_only_image(reader, image, error);
    gpuimg_reader_close(reader);
    return status;
}
