/*
 * Writes a PNG's pixel stream. Bands of rows are filtered and deflated on their own, by any thread,
 * and each becomes one IDAT or fdAT chunk.
 */
#include "io/png/pixels.h"

#include "base/size.h"
#include "io/bytes.h"
#include "io/png/pack.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum {
    MAX_THREADS = 16,
    ZLIB_HEADER = 2,
    ZLIB_TRAILER = 4,
    SEQUENCE_NUMBER = 4,
    BAND_OFFSET = GI_PNG_CHUNK_HEADER + SEQUENCE_NUMBER, /* in a worker's chunk */
};

struct encoder {
    int fd;
    const gpuimg_image *image;
    size_t bands;
    gi_png_plan plan;
    atomic_size_t bands_taken;

    /* Bands are written in order. What follows belongs to the thread whose turn it is. */
    pthread_mutex_t lock;
    pthread_cond_t turn_passed;
    size_t turn;
    uint32_t adler;
    uint32_t *sequence; /* NULL for IDAT chunks */
    gpuimg_status status;
    gpuimg_error *error;
};

struct worker {
    struct encoder *encoder;
    pthread_t thread;
    gi_packer packer;
    uint8_t *chunk;
};

static void worker_release(struct worker *worker)
{
    gi_packer_release(&worker->packer);
    free(worker->chunk);
}

static bool worker_prepare(struct worker *worker, struct encoder *encoder)
{
    *worker = (struct worker){.encoder = encoder};
    if (gi_packer_prepare(&worker->packer, encoder->image, encoder->plan.band_size))
        worker->chunk = malloc(BAND_OFFSET + ZLIB_HEADER + gi_packer_bound(&worker->packer) +
                               ZLIB_TRAILER + GI_PNG_CRC);
    return worker->chunk != NULL;
}

struct band {
    size_t index;
    size_t filtered_size;
    uint32_t adler;
    size_t packed_size; /* in the worker's chunk; 0 if deflating failed */
};

/* Keeps the smallest that the recipes give. */
static struct band pack_band(const struct worker *worker, size_t index)
{
    const struct encoder *encoder = worker->encoder;
    const gi_packer *packer = &worker->packer;
    const size_t top = index * packer->band_rows;
    const size_t rows = gi_min(packer->band_rows, encoder->image->layout.height - top);

    static const uint8_t zlib_header[ZLIB_HEADER] = {0x78, 0x01}; /* a 32 KiB window; fastest */
    const size_t lead = index == 0 ? ZLIB_HEADER : 0;
    uint8_t *data = mempcpy(worker->chunk + BAND_OFFSET, zlib_header, lead);
    struct band best = {.index = index, .packed_size = SIZE_MAX};
    for (size_t i = 0; i < encoder->plan.count; i++) {
        const gi_recipe recipe = encoder->plan.recipes[i];
        const size_t size = gi_packer_filter(packer, recipe.filter, top, rows, 0);
        const size_t packed =
            gi_packer_deflate(packer, recipe.method, size, index + 1 == encoder->bands);
        if (packed == 0)
            return (struct band){.index = index};
        if (lead + packed < best.packed_size) {
            best = (struct band){index, size, gi_adler32(1, packer->filtered, size), lead + packed};
            memcpy(data, packer->packed, packed);
        }
    }
    return best;
}

gpuimg_status gi_png_write_chunk(int fd, const char name[4], uint8_t *chunk, size_t size,
                                 gpuimg_error *error)
{
    gi_store_big(chunk, 4, (uint32_t)size);
    memcpy(chunk + 4, name, 4);
    gi_store_big(chunk + GI_PNG_CHUNK_HEADER + size, GI_PNG_CRC, gi_crc32(0, chunk + 4, 4 + size));
    return gi_write_all(fd, chunk, GI_PNG_CHUNK_HEADER + size + GI_PNG_CRC, error);
}

static gpuimg_status write_band(struct encoder *encoder, struct band band, uint8_t *chunk)
{
    if (band.packed_size == 0)
        return GI_FAIL(encoder->error, GPUIMG_ERROR_INPUT, "cannot compress the pixels");
    uint8_t *data = chunk + BAND_OFFSET;
    size_t size = band.packed_size;
    encoder->adler =
        (uint32_t)adler32_combine(encoder->adler, band.adler, (z_off_t)band.filtered_size);
    if (band.index + 1 == encoder->bands) {
        gi_store_big(data + size, ZLIB_TRAILER, encoder->adler);
        size += ZLIB_TRAILER;
    }
    if (!encoder->sequence)
        return gi_png_write_chunk(encoder->fd, "IDAT", chunk + SEQUENCE_NUMBER, size,
                                  encoder->error);
    gi_store_big(chunk + GI_PNG_CHUNK_HEADER, SEQUENCE_NUMBER, (*encoder->sequence)++);
    return gi_png_write_chunk(encoder->fd, "fdAT", chunk, SEQUENCE_NUMBER + size, encoder->error);
}

/* Returns false once any band has failed. */
static bool write_in_turn(struct encoder *encoder, struct band band, uint8_t *chunk)
{
    pthread_mutex_lock(&encoder->lock);
    while (encoder->turn != band.index)
        pthread_cond_wait(&encoder->turn_passed, &encoder->lock);
    if (encoder->status == GPUIMG_OK)
        encoder->status = write_band(encoder, band, chunk);
    const bool ok = encoder->status == GPUIMG_OK;
    encoder->turn++;
    pthread_cond_broadcast(&encoder->turn_passed);
    pthread_mutex_unlock(&encoder->lock);
    return ok;
}

static void *work(void *argument)
{
    const struct worker *worker = argument;
    struct encoder *encoder = worker->encoder;
    for (;;) {
        const size_t index = atomic_fetch_add(&encoder->bands_taken, 1);
        if (index >= encoder->bands ||
            !write_in_turn(encoder, pack_band(worker, index), worker->chunk))
            return NULL;
    }
}

static size_t count_cores(void)
{
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (size_t)CPU_COUNT(&allowed);
#endif
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (size_t)online : 1;
}

/* The caller is the first worker. A helper that cannot start leaves its bands to the others. */
static void work_together(struct worker *first, size_t threads)
{
    struct worker helpers[MAX_THREADS - 1];
    size_t started = 0;
    for (; started + 1 < gi_min(threads, MAX_THREADS); started++) {
        struct worker *helper = &helpers[started];
        if (!worker_prepare(helper, first->encoder) ||
            pthread_create(&helper->thread, NULL, work, helper) != 0) {
            worker_release(helper);
            break;
        }
    }
    work(first);
    for (size_t i = 0; i < started; i++) {
        pthread_join(helpers[i].thread, NULL);
        worker_release(&helpers[i]);
    }
}

gpuimg_status gi_png_write_pixels(int fd, const gpuimg_image *image,
                                  const gpuimg_write_params *params, uint32_t *sequence,
                                  gpuimg_error *error)
{
    struct encoder encoder = {
        .fd = fd,
        .image = image,
        .plan.band_size = GI_PNG_BAND_SIZE,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .turn_passed = PTHREAD_COND_INITIALIZER,
        .adler = 1,
        .error = error,
    };
    encoder.sequence = sequence;
    struct worker first;
    bool is_ready = worker_prepare(&first, &encoder);
    if (is_ready)
        encoder.plan = gi_png_choose_plan(&first.packer, params->compression);
    if (encoder.plan.band_size != GI_PNG_BAND_SIZE) {
        worker_release(&first);
        is_ready = worker_prepare(&first, &encoder);
    }
    if (is_ready) {
        encoder.bands = gi_divide_up(image->layout.height, first.packer.band_rows);
        /* At the fastest level, a thread needs a few bands to repay its start and its buffers. */
        const size_t maximum = encoder.bands / (params->compression > 1 ? 1 : 4);
        work_together(&first, gi_min(params->threads ? params->threads : count_cores(), maximum));
    } else {
        encoder.status = GI_NO_MEMORY(error);
    }
    worker_release(&first);
    pthread_cond_destroy(&encoder.turn_passed);
    pthread_mutex_destroy(&encoder.lock);
    return encoder.status;
}
