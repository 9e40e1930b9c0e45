/* Writes images as the pages of a TIFF, which becomes a BigTIFF once it outgrows 32-bit offsets. */
#include "base/image.h"
#include "base/size.h"
#include "io/formats.h"
#include "io/numbers.h"
#include "io/tiff/amend.h"
#include "io/tiff/describe.h"
#include "io/tiff/tags.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    STRIP_SIZE = 256 << 10,
};

/* Leaves room for the description of a stack. */
#define CLASSIC_LIMIT ((uint64_t)UINT32_MAX - (64 << 20))

struct state {
    gi_tiff_file file;
    uint64_t classic_limit;
    unsigned compression;
    gi_tiff_contents contents;

    /* The bands so far of a page that was read band by band. */
    gpuimg_image *bands;
    size_t band_count;
};

struct page {
    const gpuimg_image *image; /* of more than 4 bands, a grey image with them side by side */
    gi_bands bands;
    gi_stored stored;
    gi_written_page facts;
    size_t strip_rows;
};

static gpuimg_status create_state(gpuimg_writer *writer, gpuimg_error *error)
{
    struct state *state = calloc(1, sizeof *state);
    if (!state)
        return GI_NO_MEMORY(error);
    writer->state = state;
    state->classic_limit = CLASSIC_LIMIT;
    state->compression = writer->params.compression;
    state->file.fd = writer->output.fd;
    return writer->output.target ? GPUIMG_OK : gi_tiff_use_scratch(&state->file, error);
}

gpuimg_status gi_tiff_limit_classic(gpuimg_writer *writer, uint64_t size, gpuimg_error *error)
{
    GI_TRY(create_state(writer, error));
    ((struct state *)writer->state)->classic_limit = size;
    return GPUIMG_OK;
}

static gpuimg_status set_layout(TIFF *tiff, const struct page *page, gpuimg_error *error)
{
    static const uint16_t formats[] = {[GI_UNSIGNED] = SAMPLEFORMAT_UINT,
                                       [GI_SIGNED] = SAMPLEFORMAT_INT,
                                       [GI_FLOAT] = SAMPLEFORMAT_IEEEFP};
    const gi_written_page *facts = &page->facts;
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, (uint32_t)facts->width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, (uint32_t)facts->height);
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, (uint32_t)page->strip_rows);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG,
                 facts->is_planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, facts->samples);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, facts->encoding.bits);
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, formats[facts->encoding.kind]);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC,
                 page->bands.is_rgb ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);

    const unsigned colours = page->bands.is_rgb ? 3 : 1;
    if (facts->samples == colours)
        return GPUIMG_OK;
    uint16_t *kinds = calloc(facts->samples, sizeof *kinds);
    if (!kinds)
        return GI_NO_MEMORY(error);
    kinds[page->bands.alpha] = EXTRASAMPLE_UNASSALPHA;
    TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, facts->samples - colours, kinds + colours);
    free(kinds);
    return GPUIMG_OK;
}

/* There is no predictor: ImageJ undoes one only after LZW, and shows garbage after Deflate. */
static void set_compression(const struct state *state)
{
    TIFF *tiff = state->file.tiff;
    const bool deflates =
        state->compression > 1 && TIFFIsCODECConfigured(COMPRESSION_ADOBE_DEFLATE);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION,
                 deflates ? COMPRESSION_ADOBE_DEFLATE : COMPRESSION_NONE);
    if (deflates)
        TIFFSetField(tiff, TIFFTAG_ZIPQUALITY, (int)state->compression);
}

/* A row's samples, or those of one plane, which go to `scratch`. */
static const void *samples_of(const struct page *page, size_t y, size_t plane, uint8_t *scratch)
{
    const uint8_t *row = gi_row(&page->stored.image, y);
    if (!page->facts.is_planar)
        return row;
    const size_t size = gpuimg_type_size(page->stored.image.layout.type);
    for (size_t x = 0; x < page->facts.width; x++)
        memcpy(scratch + x * size, row + (x * page->facts.samples + plane) * size, size);
    return scratch;
}

/* `buffer` has space for a row and then a strip. */
static bool write_strips(TIFF *tiff, const struct page *page, uint8_t *buffer)
{
    const gi_written_page *facts = &page->facts;
    const size_t planes = facts->is_planar ? facts->samples : 1;
    const size_t samples = facts->width * facts->samples / planes;
    const size_t row_size = gi_encoded_size(facts->encoding, samples);
    uint8_t *strip = buffer + gi_row_bytes(&page->stored.image.layout);
    uint32_t number = 0;
    for (size_t plane = 0; plane < planes; plane++) {
        for (size_t top = 0; top < facts->height; top += page->strip_rows) {
            const size_t rows = gi_min(page->strip_rows, facts->height - top);
            for (size_t y = 0; y < rows; y++)
                gi_encode_samples(facts->encoding, samples_of(page, top + y, plane, buffer),
                                  samples, strip + y * row_size);
            if (TIFFWriteEncodedStrip(tiff, number++, strip, (tmsize_t)(rows * row_size)) < 0)
                return false;
        }
    }
    return true;
}

/* A stream's length is not known ahead, and fewer programs read BigTIFF, so it is a last resort. */
static gpuimg_status reserve(struct state *state, const gpuimg_layout *layout, gpuimg_error *error)
{
    gi_tiff_file *file = &state->file;
    /* Deflate may make data slightly larger. */
    const uint64_t row_size = gi_row_bytes(layout);
    const uint64_t maximum = (row_size + row_size / 64 + 1) * layout->height;
    const bool needs_big =
        gi_tiff_size(file) + state->contents.pending_bytes + maximum > state->classic_limit;
    bool is_open = true;
    if (!file->tiff) {
        is_open = gi_tiff_open(file, needs_big ? "w8" : "w") &&
                  gi_tiff_write_at(file, GI_BIGTIFF_HEADER_SIZE - 1, "", 1);
    } else if (needs_big && !TIFFIsBigTIFF(file->tiff)) {
        TIFFClose(file->tiff);
        file->tiff = NULL;
        GI_TRY(gi_tiff_make_big(file, error));
        is_open = gi_tiff_open(file, "a");
    }
    return is_open ? GPUIMG_OK : gi_tiff_write_failed(file, error);
}

static gpuimg_status write_stored(struct state *state, const struct page *page, gpuimg_error *error)
{
    const gpuimg_metadata *metadata = gi_metadata_of(page->image);
    const gi_stored *stored = &page->stored;
    /* ImageJ and OME need the first description of the first page for themselves. */
    const bool has_caption = metadata->description && (state->contents.count > 0 ||
                                                       state->contents.dialect < GI_DIALECT_IMAGEJ);
    GI_TRY(gi_tiff_note_page(&state->contents, page->facts, metadata,
                             stored->has_no_data ? &stored->no_data : NULL, error));
    GI_TRY(reserve(state, &stored->image.layout, error));
    TIFF *tiff = state->file.tiff;
    GI_TRY(set_layout(tiff, page, error));
    if (has_caption)
        TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, metadata->description);
    GI_TRY(gi_tiff_write_tags(tiff, page->facts.encoding.bits, page->image, error));
    set_compression(state);

    uint8_t *buffer = malloc((page->strip_rows + 1) * gi_row_bytes(&stored->image.layout));
    if (!buffer)
        return GI_NO_MEMORY(error);
    const bool written = write_strips(tiff, page, buffer) && TIFFWriteDirectory(tiff);
    free(buffer);
    return written ? GPUIMG_OK : gi_tiff_write_failed(&state->file, error);
}

/* ImageJ's description names the unit, where others take it from the tags. */
static gi_resolution resolution_for(const gpuimg_metadata *metadata, gi_stack_dialect dialect)
{
    const gi_pixel_size size = metadata->pixel_size;
    if (!(size.steps[0] > 0 && size.steps[1] > 0))
        return metadata->resolution;
    const bool has_unit = size.unit > 0 && dialect != GI_DIALECT_IMAGEJ;
    const double length = has_unit ? gi_unit_metres(GI_UNIT_CENTIMETRE) / size.unit : 1;
    return (gi_resolution){length / size.steps[0], length / size.steps[1],
                           has_unit ? GI_UNIT_CENTIMETRE : GI_UNIT_NONE};
}

static gpuimg_status write_page(struct state *state, const gpuimg_image *image, gi_bands bands,
                                gpuimg_error *error)
{
    const gpuimg_metadata *metadata = gi_metadata_of(image);
    const gpuimg_layout *layout = &image->layout;
    gpuimg_metadata own = *metadata;
    /* ImageJ opens no 64-bit integers, which is what NumPy makes labels of. */
    own.integers.is_restored &= own.integers.bits < 64 || layout->type != GPUIMG_U32 || own.stack;
    own.resolution = resolution_for(metadata, state->contents.dialect);
    const gpuimg_image view = {*layout, image->data, image->stride, &own};

    struct page page = {&view, bands};
    gpuimg_status status = gi_numbers_store(&view, true, &page.stored, error);
    page.facts = (gi_written_page){
        .effect = gi_effect_on(image),
        .width = layout->width * layout->channels / bands.count,
        .height = layout->height,
        .samples = bands.count,
        /* The shape of the array that other programs read depends on it. */
        .is_planar = bands.count > 1 && own.is_planar && (own.stack || own.bands.count),
        .encoding = page.stored.encoding,
    };
    if (layout->maxval == 1)
        page.facts.encoding.bits = 1;
    page.strip_rows = gi_min(gi_divide_up(STRIP_SIZE, gi_row_bytes(layout)), layout->height);
    if (status == GPUIMG_OK)
        status = write_stored(state, &page, error);
    gpuimg_image_free(&page.stored.image);
    return status;
}

static gpuimg_status write_image(struct state *state, const gpuimg_image *image,
                                 gpuimg_error *error)
{
    const unsigned channels = image->layout.channels;
    gi_bands bands = gi_metadata_of(image)->bands;
    if (bands.count != channels) {
        const bool has_alpha = gi_has_alpha(&image->layout) && !gpuimg_image_has_data_band(image);
        bands = (gi_bands){channels, has_alpha ? channels - 1 : 0, channels >= 3};
    }
    return write_page(state, image, bands, error);
}

static gpuimg_status join_bands(struct state *state, gpuimg_error *error)
{
    const gpuimg_image *first = state->bands;
    const size_t size = gpuimg_type_size(first->layout.type);
    gpuimg_layout layout = first->layout;
    layout.width *= state->band_count;
    gpuimg_image joined;
    GI_TRY(gpuimg_image_alloc(&layout, &joined, error));
    for (size_t y = 0; y < layout.height; y++) {
        uint8_t *sample = gi_row(&joined, y);
        for (size_t x = 0; x < first->layout.width; x++)
            for (size_t band = 0; band < state->band_count; band++)
                sample = mempcpy(sample, (uint8_t *)gi_row(&first[band], y) + x * size, size);
    }
    const gpuimg_image view = {joined.layout, joined.data, joined.stride, first->metadata};
    const gpuimg_status status = write_page(state, &view, first->metadata->bands, error);
    gpuimg_image_free(&joined);
    return status;
}

static void drop_bands(struct state *state)
{
    while (state->band_count > 0)
        gpuimg_image_free(&state->bands[--state->band_count]);
    free(state->bands);
    state->bands = NULL;
}

/* Bands that do not make up their page each become a page. */
static gpuimg_status flush_bands(struct state *state, gpuimg_error *error)
{
    if (state->band_count > 0 && state->band_count == state->bands->metadata->bands.count)
        GI_TRY(join_bands(state, error));
    else
        for (size_t i = 0; i < state->band_count; i++)
            GI_TRY(write_image(state, &state->bands[i], error));
    drop_bands(state);
    return GPUIMG_OK;
}

static bool is_next_band(const struct state *state, const gpuimg_image *image)
{
    const gpuimg_coordinate band = gpuimg_metadata_coordinate(image->metadata, GPUIMG_AXIS_BAND);
    if (band.length == 1 || band.index != state->band_count || image->layout.channels > 1)
        return false;
    const gpuimg_image *first = state->bands;
    return band.index == 0 || (gi_same_storage(&first->layout, &image->layout) &&
                               first->layout.maxval == image->layout.maxval &&
                               first->metadata->bands.count == band.length);
}

static gpuimg_status hold_band(struct state *state, const gpuimg_image *image, gpuimg_error *error)
{
    if (!state->bands)
        state->bands = calloc(image->metadata->bands.count, sizeof *state->bands);
    if (!state->bands)
        return GI_NO_MEMORY(error);
    gpuimg_image *held = &state->bands[state->band_count++];
    GI_TRY(gi_image_copy(image, held, error));
    return gi_metadata_inherit(held, image->metadata, error);
}

gpuimg_status gi_tiff_write(gpuimg_writer *writer, const gpuimg_image *image, gpuimg_error *error)
{
    if (!writer->state)
        GI_TRY(create_state(writer, error));
    struct state *state = writer->state;
    if (state->contents.count == 0 && state->band_count == 0)
        state->contents.dialect =
            gi_tiff_choose_dialect(writer->output.target, gi_metadata_of(image));
    if (!is_next_band(state, image))
        GI_TRY(flush_bands(state, error));
    return is_next_band(state, image) ? hold_band(state, image, error)
                                      : write_image(state, image, error);
}

gpuimg_status gi_tiff_finish(gpuimg_writer *writer, gpuimg_error *error)
{
    struct state *state = writer->state;
    gi_tiff_file *file = &state->file;
    GI_TRY(flush_bands(state, error));
    TIFFClose(file->tiff);
    file->tiff = NULL;
    if (file->failure)
        return gi_tiff_write_failed(file, error);
    GI_TRY(gi_tiff_describe(&state->contents, file, &writer->params.warnings, error));
    return file->owns_fd ? gi_copy_file(file->fd, writer->output.fd, error) : GPUIMG_OK;
}

void gi_tiff_free_write_state(void *state)
{
    struct state *own = state;
    gi_tiff_close(&own->file);
    gi_tiff_contents_free(&own->contents);
    drop_bands(own);
    free(own);
}
