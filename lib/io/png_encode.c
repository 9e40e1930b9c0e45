/*
 * Writes a PNG's pixel stream. Bands of rows are filtered and deflated on their own, by any thread,
 * and each becomes one IDAT chunk. A fast compressor comes close to a thorough one only when the
 * filter and the search suit the picture, so a few of each are first tried on a sample of its rows.
 */
#include "io/png_pixels.h"

#include "base/image.h"
#include "base/size.h"
#include "io/bytes.h"
#include "io/deflate.h"
#include "io/png_filter.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum {
    BAND_SIZE = 256 << 10,
    SAMPLE_SHARE = 48, /* the sample is this part of the image, within the next two sizes */
    SMALLEST_SAMPLE = 32 << 10,
    LARGEST_SAMPLE = BAND_SIZE / 2,
    SAMPLE_SLICES = 8,
    SLICE_ROWS = 8,
    ENOUGH_EVIDENCE = 1536, /* compressed bytes */
    MOST_ROUNDS = 8,
    MOST_THREADS = 16,
    ZLIB_HEADER = 2,
    ZLIB_TRAILER = 4,
};

struct recipe {
    gi_filter filter;
    gi_search search;
};

static const struct recipe recipes[] = {
    {GI_FILTER_PAETH, GI_SEARCH_RUNS},    /* photographs, and the plateaus of morphology */
    {GI_FILTER_PAETH, GI_SEARCH_REPEATS}, /* patterns */
    {GI_FILTER_UP, GI_SEARCH_RUNS},       /* smooth colour, and large shapes */
    {GI_FILTER_UP, GI_SEARCH_REPEATS},    {GI_FILTER_NONE, GI_SEARCH_RUNS}, /* ragged masks */
    {GI_FILTER_NONE, GI_SEARCH_REPEATS}, /* text, and few distinct values */
    {GI_FILTER_SUB, GI_SEARCH_REPEATS},  /* rows that have little in common */
};

struct encoder {
    int fd;
    const gpuimg_image *image;
    gi_encoding encoding;
    size_t row_size;
    size_t band_rows;
    size_t bands;
    struct recipe recipe;
    atomic_size_t bands_taken;

    /* Bands are written in order. What follows belongs to the thread whose turn it is. */
    pthread_mutex_t lock;
    pthread_cond_t turn_passed;
    size_t turn;
    uint32_t adler;
    gpuimg_status status;
    gpuimg_error *error;
};

struct worker {
    struct encoder *encoder;
    pthread_t thread;
    gi_deflater *deflater;
    uint8_t *lines; /* a row and the one above it as PNG stores them, with their margins */
    uint8_t *filtered;
    uint8_t *chunk;
};

static size_t line_stride(const struct encoder *encoder)
{
    return GI_FILTER_MARGIN + encoder->row_size + GI_FILTER_MARGIN;
}

static void worker_release(struct worker *worker)
{
    gi_deflater_destroy(worker->deflater);
    free(worker->lines);
    free(worker->filtered);
    free(worker->chunk);
}

static bool worker_prepare(struct worker *worker, struct encoder *encoder)
{
    const size_t band_size = encoder->band_rows * (encoder->row_size + 1);
    *worker = (struct worker){
        .encoder = encoder,
        .deflater = gi_deflater_create(),
        .lines = calloc(2, line_stride(encoder)),
        .filtered = malloc(band_size + GI_FILTER_MARGIN),
        .chunk = malloc(GI_PNG_CHUNK_HEADER + ZLIB_HEADER + gi_deflate_bound(band_size) +
                        ZLIB_TRAILER + GI_PNG_CRC),
    };
    return worker->deflater && worker->lines && worker->filtered && worker->chunk;
}

static uint8_t *line(const struct worker *worker, size_t y)
{
    return worker->lines + y % 2 * line_stride(worker->encoder) + GI_FILTER_MARGIN;
}

static void load_line(const struct worker *worker, size_t y)
{
    const gpuimg_image *image = worker->encoder->image;
    gi_encode_samples(worker->encoder->encoding, gi_row(image, y),
                      image->layout.width * image->layout.channels, line(worker, y));
}

/* Returns the bytes put in `filtered`. */
static size_t filter_rows(const struct worker *worker, gi_filter filter, size_t top, size_t rows,
                          uint8_t *filtered)
{
    const size_t size = worker->encoder->row_size;
    const size_t pixel_size = gi_pixel_bytes(&worker->encoder->image->layout);
    if (top > 0)
        load_line(worker, top - 1);
    else
        memset(line(worker, 1), 0, size);
    for (size_t y = top; y < top + rows; y++, filtered += size + 1) {
        load_line(worker, y);
        filtered[0] = (uint8_t)filter;
        gi_filter_row(filter, line(worker, y), line(worker, y + 1), size, pixel_size, filtered + 1);
    }
    return rows * (size + 1);
}

/* Slices of rows, spread evenly over the image. */
struct sample {
    size_t slices, slice_rows, spacing;
};

static struct sample plan_sample(const struct encoder *encoder)
{
    const size_t height = encoder->image->layout.height;
    const size_t share = height * encoder->row_size / SAMPLE_SHARE;
    const size_t wanted = gi_min(gi_max(share, SMALLEST_SAMPLE), LARGEST_SAMPLE);
    const size_t rows = gi_min(gi_divide_up(wanted, encoder->row_size), encoder->band_rows);
    /* Thin slices would hide what rows have in common. */
    const size_t slices = gi_min(gi_divide_up(rows, SLICE_ROWS), SAMPLE_SLICES);
    return (struct sample){slices, rows / slices, height / slices};
}

/* Returns the bytes put in the worker's buffer. Each round takes other rows. */
static size_t filter_sample(const struct worker *worker, gi_filter filter, size_t round)
{
    static const size_t eighths[MOST_ROUNDS] = {4, 2, 6, 1, 5, 3, 7, 0};
    const struct sample sample = plan_sample(worker->encoder);
    const size_t shift = (sample.spacing - sample.slice_rows) * eighths[round] / 8;
    size_t size = 0;
    for (size_t slice = 0; slice < sample.slices; slice++)
        size += filter_rows(worker, filter, slice * sample.spacing + shift, sample.slice_rows,
                            worker->filtered + size);
    return size;
}

static size_t packed_size(const struct worker *worker, gi_search search, size_t size)
{
    return gi_deflate_piece(worker->deflater, search, worker->filtered, size, true, worker->chunk);
}

struct trial {
    size_t rounds;
    size_t size; /* of all that was sampled */
    size_t costs[GI_COUNT(recipes)];
    size_t best;
};

static void try_recipes(const struct worker *worker, struct trial *trial)
{
    size_t size = 0;
    for (size_t i = 0; i < GI_COUNT(recipes); i++) {
        if (i == 0 || recipes[i].filter != recipes[i - 1].filter)
            size = filter_sample(worker, recipes[i].filter, trial->rounds);
        trial->costs[i] += packed_size(worker, recipes[i].search, size);
        if (i == 0 || trial->costs[i] < trial->costs[trial->best])
            trial->best = i;
    }
    trial->size += size;
    trial->rounds++;
}

/* Only a picture rich in repeats, such as a drawing or a map of labels, can repay a long search. */
static bool repays_thorough_search(const struct worker *worker, const struct trial *trial)
{
    const size_t quick = trial->costs[trial->best];
    bool has_repeats = false;
    for (size_t i = 0; i < GI_COUNT(recipes); i++)
        has_repeats |=
            recipes[i].search == GI_SEARCH_REPEATS && trial->costs[i] < quick + quick / 4;
    if (!has_repeats || quick > trial->size / 6)
        return false;
    const gi_filter filter = recipes[trial->best].filter;
    size_t thorough = 0;
    for (size_t round = 0; round < trial->rounds; round++)
        thorough += packed_size(worker, GI_SEARCH_THOROUGH, filter_sample(worker, filter, round));
    return quick > thorough + thorough / 6;
}

static struct recipe choose_recipe(const struct worker *worker)
{
    const struct sample sample = plan_sample(worker->encoder);
    const size_t most_rounds = gi_min(sample.spacing / sample.slice_rows, MOST_ROUNDS);
    struct trial trial = {0};
    /* A sample of a nearly flat picture says little, but costs little too, so more are taken. */
    while (trial.rounds < most_rounds && trial.costs[trial.best] < ENOUGH_EVIDENCE)
        try_recipes(worker, &trial);
    struct recipe recipe = recipes[trial.best];
    if (repays_thorough_search(worker, &trial))
        recipe.search = GI_SEARCH_THOROUGH;
    return recipe;
}

struct band {
    size_t index;
    size_t filtered_size;
    uint32_t adler;
    size_t packed_size; /* in the worker's chunk, after its header; 0 if deflating failed */
};

static struct band pack_band(const struct worker *worker, size_t index)
{
    const struct encoder *encoder = worker->encoder;
    const size_t top = index * encoder->band_rows;
    const size_t rows = gi_min(encoder->band_rows, encoder->image->layout.height - top);
    const size_t size = filter_rows(worker, encoder->recipe.filter, top, rows, worker->filtered);

    static const uint8_t zlib_header[ZLIB_HEADER] = {0x78, 0x01}; /* a 32 KiB window; fastest */
    const size_t lead = index == 0 ? ZLIB_HEADER : 0;
    uint8_t *data = worker->chunk + GI_PNG_CHUNK_HEADER;
    memcpy(data, zlib_header, lead);
    const size_t packed =
        gi_deflate_piece(worker->deflater, encoder->recipe.search, worker->filtered, size,
                         index + 1 == encoder->bands, data + lead);
    return (struct band){
        .index = index,
        .filtered_size = size,
        .adler = gi_adler32(1, worker->filtered, size),
        .packed_size = packed ? lead + packed : 0,
    };
}

static gpuimg_status write_band(struct encoder *encoder, struct band band, uint8_t *chunk)
{
    if (band.packed_size == 0)
        return GI_FAIL(encoder->error, GPUIMG_ERROR_INPUT, "cannot compress the pixels");
    uint8_t *data = chunk + GI_PNG_CHUNK_HEADER;
    size_t size = band.packed_size;
    encoder->adler =
        (uint32_t)adler32_combine(encoder->adler, band.adler, (z_off_t)band.filtered_size);
    if (band.index + 1 == encoder->bands) {
        gi_store_big(data + size, ZLIB_TRAILER, encoder->adler);
        size += ZLIB_TRAILER;
    }
    static const uint8_t name[4] = {'I', 'D', 'A', 'T'};
    gi_store_big(chunk, 4, (uint32_t)size);
    memcpy(chunk + 4, name, sizeof name);
    gi_store_big(data + size, GI_PNG_CRC, gi_crc32(0, chunk + 4, sizeof name + size));
    return gi_write_all(encoder->fd, chunk, GI_PNG_CHUNK_HEADER + size + GI_PNG_CRC,
                        encoder->error);
}

/* Returns false once any band has failed. */
static bool write_in_turn(struct encoder *encoder, struct band band, uint8_t *chunk)
{
    pthread_mutex_lock(&encoder->lock);
    while (encoder->turn != band.index)
        pthread_cond_wait(&encoder->turn_passed, &encoder->lock);
    if (encoder->status == GPUIMG_OK)
        encoder->status = write_band(encoder, band, chunk);
    const bool healthy = encoder->status == GPUIMG_OK;
    encoder->turn++;
    pthread_cond_broadcast(&encoder->turn_passed);
    pthread_mutex_unlock(&encoder->lock);
    return healthy;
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

/* The caller is the first worker. A helper that cannot start leaves its share to the others. */
static void work_together(struct worker *first, size_t threads)
{
    struct worker helpers[MOST_THREADS - 1];
    size_t started = 0;
    for (; started + 1 < gi_min(threads, MOST_THREADS); started++) {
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

gpuimg_status gi_png_write_pixels(int fd, const gpuimg_image *image, unsigned threads,
                                  gpuimg_error *error)
{
    const gpuimg_layout *layout = &image->layout;
    struct encoder encoder = {
        .fd = fd,
        .image = image,
        .encoding = gi_png_encoding(layout),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .turn_passed = PTHREAD_COND_INITIALIZER,
        .adler = 1,
        .error = error,
    };
    encoder.row_size = gi_encoded_size(encoder.encoding, layout->width * layout->channels);
    const size_t full_bands = gi_max(encoder.row_size * layout->height / BAND_SIZE, 1);
    encoder.band_rows = gi_divide_up(layout->height, full_bands);
    encoder.bands = gi_divide_up(layout->height, encoder.band_rows);

    struct worker first;
    if (worker_prepare(&first, &encoder)) {
        encoder.recipe = choose_recipe(&first);
        /* A thread must have a few bands to repay its start and its buffers. */
        work_together(&first, gi_min(threads ? threads : count_cores(), encoder.bands / 4));
    } else {
        encoder.status = GI_NO_MEMORY(error);
    }
    worker_release(&first);
    pthread_cond_destroy(&encoder.turn_passed);
    pthread_mutex_destroy(&encoder.lock);
    return encoder.status;
}
