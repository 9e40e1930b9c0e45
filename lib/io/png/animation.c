/*
 * Writing APNG, as in the third edition of the PNG specification. Every frame replaces the whole
 * canvas, and the first is also the still image. The number of frames stands before them all, so a
 * film for a stream is put together in a temporary file.
 */
#include "base/image.h"
#include "io/bytes.h"
#include "io/formats.h"
#include "io/png/write.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    USUAL_FPS = 25,
    ACTL_SIZE = 8,
    FCTL_SIZE = 26,
};

typedef struct film {
    int fd;
    bool is_scratch; /* and not the output's own */
    off_t actl_offset;
    gpuimg_layout layout;
    uint16_t delay[2]; /* of each frame, in seconds: the numerator and the denominator */
    uint32_t sequence; /* the number of the next fcTL or fdAT chunk */
} film;

/* The fraction of 16-bit numbers that is nearest to 1 / fps. */
static void choose_delay(double fps, uint16_t delay[2])
{
    double least = INFINITY;
    for (unsigned numerator = 1; numerator <= UINT16_MAX && least > 0; numerator++) {
        const double denominator = fmin(fmax(rint(numerator * fps), 1), UINT16_MAX);
        const double miss = fabs(denominator / numerator - fps);
        if (miss < least) {
            least = miss;
            delay[0] = (uint16_t)numerator;
            delay[1] = (uint16_t)denominator;
        }
    }
}

/* The number of plays is 0, which means for ever. */
static gpuimg_status write_animation_control(const film *f, size_t frames, gpuimg_error *error)
{
    uint8_t chunk[GI_PNG_CHUNK_HEADER + ACTL_SIZE + GI_PNG_CRC] = {0};
    gi_store_big(chunk + GI_PNG_CHUNK_HEADER, 4, frames);
    return gi_png_write_chunk(f->fd, "acTL", chunk, ACTL_SIZE, error);
}

/* The offsets, dispose_op (none) and blend_op (source) are 0. */
static gpuimg_status write_frame_control(film *f, gpuimg_error *error)
{
    uint8_t chunk[GI_PNG_CHUNK_HEADER + FCTL_SIZE + GI_PNG_CRC] = {0};
    uint8_t *data = chunk + GI_PNG_CHUNK_HEADER;
    gi_store_big(data, 4, f->sequence++);
    gi_store_big(data + 4, 4, f->layout.width);
    gi_store_big(data + 8, 4, f->layout.height);
    gi_store_big(data + 20, 2, f->delay[0]);
    gi_store_big(data + 22, 2, f->delay[1]);
    return gi_png_write_chunk(f->fd, "fcTL", chunk, FCTL_SIZE, error);
}

static gpuimg_status begin(gpuimg_writer *writer, const gpuimg_image *image, gpuimg_error *error)
{
    const double fps = writer->params.fps == 0 ? USUAL_FPS : writer->params.fps;
    if (!(fps * UINT16_MAX >= 1 && fps <= UINT16_MAX))
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "apng cannot hold %g frames a second; give an `fps` from 1/65535 to 65535",
                       fps);
    film *f = writer->state = calloc(1, sizeof *f);
    if (!f)
        return GI_NO_MEMORY(error);
    f->layout = image->layout;
    choose_delay(fps, f->delay);
    f->fd = writer->output.fd;
    if (!writer->output.target)
        GI_TRY(gi_scratch_open(&f->fd, error));
    f->is_scratch = !writer->output.target;
    GI_TRY(gi_png_write_header(f->fd, image, error));
    f->actl_offset = lseek(f->fd, 0, SEEK_CUR);
    return write_animation_control(f, 0, error);
}

gpuimg_status gi_apng_write(gpuimg_writer *writer, const gpuimg_image *image, gpuimg_error *error)
{
    const bool is_first = !writer->state;
    if (is_first)
        GI_TRY(begin(writer, image, error));
    film *f = writer->state;
    const gpuimg_layout *layout = &image->layout;
    if (!gi_same_storage(layout, &f->layout) || layout->maxval != f->layout.maxval)
        return GI_FAIL(
            error, GPUIMG_ERROR_INPUT,
            "frame %zu differs from the first in its size, channels or depth, which apng "
            "does not allow; put {frame} in the name, or write tiff or pnm",
            writer->images);
    GI_TRY(write_frame_control(f, error));
    return gi_png_write_pixels(f->fd, image, &writer->params, is_first ? NULL : &f->sequence,
                               error);
}

gpuimg_status gi_apng_finish(gpuimg_writer *writer, gpuimg_error *error)
{
    const film *f = writer->state;
    GI_TRY(gi_png_write_end(f->fd, error));
    if (lseek(f->fd, f->actl_offset, SEEK_SET) < 0)
        return gi_write_failed(errno, error);
    GI_TRY(write_animation_control(f, writer->images, error));
    return f->is_scratch ? gi_copy_file(f->fd, writer->output.fd, error) : GPUIMG_OK;
}

void gi_apng_free_write_state(void *state)
{
    film *f = state;
    if (f->is_scratch)
        close(f->fd);
    free(f);
}
