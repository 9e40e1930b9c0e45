/* libtiff decompresses strips and tiles; their samples are ours to read. */
#include "io/tiff/page.h"

#include "base/decimal.h"
#include "base/image.h"
#include "base/size.h"
#include "io/bytes.h"
#include "io/numbers.h"
#include "io/tiff/tags.h"

#include <stdlib.h>
#include <string.h>

/* A tile may overhang its image, but one this far beyond it comes from a damaged header. */
enum {
    LARGEST_OVERHANG = 4096,
};

struct page {
    gi_tiff_file *file;
    const gi_tiff_page *source;
    gpuimg_layout layout; /* of the stored samples, before any palette; may have any channels */
    gi_bands bands;
    gi_encoding encoding;
    uint16_t photometric;
    uint16_t compression;
    uint16_t orientation;
    bool is_planar;
    bool is_premultiplied;
    /* A block is a strip or a tile. */
    size_t block_width, block_height;
    unsigned block_channels;
};

static unsigned short_tag(TIFF *tiff, uint32_t tag, uint16_t otherwise)
{
    TIFFGetField(tiff, tag, &otherwise);
    return otherwise;
}

static size_t long_tag(TIFF *tiff, uint32_t tag, uint32_t otherwise)
{
    TIFFGetField(tiff, tag, &otherwise);
    return otherwise;
}

static gpuimg_status describe_samples(TIFF *tiff, struct page *page, gpuimg_error *error)
{
    const unsigned format = short_tag(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
    page->encoding = (gi_encoding){
        .kind = format == SAMPLEFORMAT_INT ? GI_SIGNED : GI_UNSIGNED,
        .bits = short_tag(tiff, TIFFTAG_BITSPERSAMPLE, 1),
        .big_endian = GI_HOST_IS_BIG_ENDIAN,
    };
    if (format == SAMPLEFORMAT_IEEEFP)
        page->encoding.kind = GI_FLOAT;
    if (format > SAMPLEFORMAT_VOID)
        return GI_BAD_FILE(error, "the samples are complex; save their real part or magnitude");
    if (!gi_encoding_is_supported(page->encoding))
        return GI_BAD_FILE(error, "%u-bit samples of this kind are not supported; save 8, 16 or 32",
                           page->encoding.bits);
    return GPUIMG_OK;
}

/* Samples beyond the colours are data unless they are marked as alpha. */
static void describe_bands(TIFF *tiff, struct page *page)
{
    const unsigned samples = page->layout.channels;
    const bool is_rgb = page->photometric == PHOTOMETRIC_RGB && samples >= 3;
    const unsigned colours = is_rgb ? 3 : 1;
    uint16_t extras = 0;
    const uint16_t *kinds = NULL;
    TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &extras, &kinds);
    unsigned alpha = 0;
    for (unsigned i = samples; i-- > colours && samples - i <= extras;)
        if (kinds[extras - (samples - i)] != EXTRASAMPLE_UNSPECIFIED)
            alpha = i;
    page->is_premultiplied =
        alpha > 0 && alpha == samples - 1 && kinds[extras - 1] == EXTRASAMPLE_ASSOCALPHA;

    /* Old programs wrote alpha without the tag. */
    if (samples == colours + 1 && !gi_tiff_find(page->source->directory, TIFFTAG_EXTRASAMPLES))
        alpha = colours;
    if (page->source->has_named_bands)
        page->bands = (gi_bands){samples};
    else if (samples > colours + (alpha > 0))
        page->bands = (gi_bands){samples, alpha, is_rgb};
}

/* The layout of an image that holds the stored samples. */
static gpuimg_layout held_layout(const struct page *page)
{
    gpuimg_layout layout = page->layout;
    if (layout.channels > GI_MAX_CHANNELS) {
        layout.width *= layout.channels;
        layout.channels = 1;
    }
    return layout;
}

static gpuimg_status describe_blocks(TIFF *tiff, struct page *page, gpuimg_error *error)
{
    const gpuimg_layout *layout = &page->layout;
    page->is_planar = short_tag(tiff, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE;
    page->block_channels = page->is_planar ? 1 : layout->channels;
    page->block_width = layout->width;
    page->block_height = gi_min(long_tag(tiff, TIFFTAG_ROWSPERSTRIP, UINT32_MAX), layout->height);
    if (TIFFIsTiled(tiff)) {
        page->block_width = long_tag(tiff, TIFFTAG_TILEWIDTH, 0);
        page->block_height = long_tag(tiff, TIFFTAG_TILELENGTH, 0);
    }
    if (page->block_width == 0 || page->block_width > layout->width + LARGEST_OVERHANG ||
        page->block_height == 0 || page->block_height > layout->height + LARGEST_OVERHANG)
        return GI_BAD_FILE(error, "the TIFF is damaged: it has strips or tiles of %zux%zu",
                           page->block_width, page->block_height);
    if (long_tag(tiff, TIFFTAG_IMAGEDEPTH, 1) > 1)
        return GI_BAD_FILE(error, "the TIFF page is a volume; save it with a page for each slice");
    return GPUIMG_OK;
}

static gpuimg_status describe_page(const gpuimg_reader *reader, struct page *page,
                                   gpuimg_error *error)
{
    TIFF *tiff = page->file->tiff;
    page->layout = (gpuimg_layout){
        .width = long_tag(tiff, TIFFTAG_IMAGEWIDTH, 0),
        .height = long_tag(tiff, TIFFTAG_IMAGELENGTH, 0),
        .channels = short_tag(tiff, TIFFTAG_SAMPLESPERPIXEL, 1),
    };
    GI_TRY(describe_samples(tiff, page, error));
    gi_encoding_choose_type(page->encoding, reader->params.keep_f64, &page->layout);
    const gpuimg_layout held = held_layout(page);
    GI_TRY(gi_reader_check_limits(reader, &held, error));
    GI_TRY(describe_blocks(tiff, page, error));

    page->photometric = short_tag(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    page->compression = short_tag(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE);
    page->orientation = short_tag(tiff, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
    if (!TIFFIsCODECConfigured(page->compression))
        return GI_BAD_FILE(error, "libtiff cannot decode compression %u; save it with LZW or ZIP",
                           page->compression);
    if (page->photometric == PHOTOMETRIC_YCBCR && page->compression == COMPRESSION_JPEG &&
        !page->is_planar && TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB))
        page->photometric = PHOTOMETRIC_RGB;

    /* In a microscope's file the index is the measurement, and these say only how to show it. */
    const gi_stack_dialect dialect = page->source->dialect;
    if ((page->photometric == PHOTOMETRIC_PALETTE && dialect >= GI_DIALECT_IMAGEJ) ||
        (page->photometric == PHOTOMETRIC_MINISWHITE && dialect == GI_DIALECT_IMAGEJ))
        page->photometric = PHOTOMETRIC_MINISBLACK;
    return GPUIMG_OK;
}

/* The most that a scheme can shrink data by, generously. */
static uint64_t best_compression(const struct page *page)
{
    switch (page->compression) {
    case COMPRESSION_NONE:
        return page->photometric == PHOTOMETRIC_YCBCR ? 3 : 1;
    case COMPRESSION_PACKBITS:
        return 64;
    case COMPRESSION_LZW:
    case COMPRESSION_DEFLATE:
    case COMPRESSION_ADOBE_DEFLATE:
    case COMPRESSION_JPEG:
        return 4096;
    default:
        return 1 << 20;
    }
}

static size_t block_row_size(const struct page *page)
{
    return gi_encoded_size(page->encoding, page->block_width * page->block_channels);
}

static size_t page_size(const struct page *page)
{
    return gi_encoded_size(page->encoding, page->layout.width * page->layout.channels) *
           page->layout.height;
}

/* `scratch` has space for a row of the image. */
static void place_row(const struct page *page, const uint8_t *stored, size_t pixels, uint8_t *to,
                      uint8_t *scratch)
{
    const gpuimg_type type = page->layout.type;
    if (!page->is_planar) {
        gi_decode_samples(page->encoding, stored, pixels * page->block_channels, type, to);
        return;
    }
    gi_decode_samples(page->encoding, stored, pixels, type, scratch);
    const size_t size = gpuimg_type_size(type);
    const size_t step = gi_pixel_bytes(&page->layout);
    for (size_t x = 0; x < pixels; x++)
        for (size_t i = 0; i < size; i++)
            to[x * step + i] = scratch[x * size + i];
}

/* `buffer` has space for a row of the image and then a block. */
static bool read_block(const struct page *page, size_t left, size_t top, uint16_t plane,
                       uint8_t *buffer, gpuimg_image *image)
{
    TIFF *tiff = page->file->tiff;
    const gpuimg_layout *layout = &page->layout;
    const size_t rows = gi_min(page->block_height, layout->height - top);
    const size_t row_size = block_row_size(page);
    uint8_t *block = buffer + gi_row_bytes(layout);

    const tmsize_t size = (tmsize_t)((TIFFIsTiled(tiff) ? page->block_height : rows) * row_size);
    const tmsize_t decoded =
        TIFFIsTiled(tiff)
            ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, left, top, 0, plane), block, size)
            : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), block, size);
    if (decoded != size || page->file->is_corrupt)
        return false;

    const size_t offset = (left * layout->channels + plane) * gpuimg_type_size(layout->type);
    for (size_t y = 0; y < rows; y++)
        place_row(page, block + y * row_size, gi_min(page->block_width, layout->width - left),
                  (uint8_t *)gi_row(image, top + y) + offset, buffer);
    return true;
}

static gpuimg_status read_samples(const struct page *page, gpuimg_image *image, gpuimg_error *error)
{
    const gpuimg_layout *layout = &page->layout;
    const gpuimg_layout held = held_layout(page);
    GI_TRY(gpuimg_image_alloc(&held, image, error));
    /* Cleared, since some of libtiff's codecs leave part of a damaged block unwritten. */
    uint8_t *buffer = calloc(gi_row_bytes(layout) + page->block_height * block_row_size(page), 1);
    if (!buffer)
        return GI_NO_MEMORY(error);
    bool ok = true;
    page->file->base += page->source->shift;
    for (uint16_t plane = 0; plane < layout->channels / page->block_channels; plane++)
        for (size_t top = 0; ok && top < layout->height; top += page->block_height)
            for (size_t left = 0; ok && left < layout->width; left += page->block_width)
                ok = read_block(page, left, top, plane, buffer, image);
    page->file->base -= page->source->shift;
    free(buffer);
    return ok ? GPUIMG_OK : gi_tiff_read_failed(page->file, error);
}

static void undo_premultiplying(gpuimg_image *image)
{
    const gpuimg_layout *layout = &image->layout;
    const double white = gpuimg_full_scale(layout);
    for (size_t y = 0; y < layout->height; y++) {
        void *row = gi_row(image, y);
        for (size_t x = 0; x < layout->width; x++) {
            const double alpha = gi_sample(image, x, y, layout->channels - 1);
            for (unsigned c = 0; alpha > 0 && alpha != white && c < gi_colours(layout); c++) {
                const double value = gi_sample(image, x, y, c) * white / alpha;
                const double rounded = value < white ? value + 0.5 : white;
                const size_t i = x * layout->channels + c;
                if (layout->type == GPUIMG_U8)
                    ((uint8_t *)row)[i] = (uint8_t)rounded;
                else if (layout->type == GPUIMG_U16)
                    ((uint16_t *)row)[i] = (uint16_t)rounded;
                else if (layout->type == GPUIMG_F32)
                    ((float *)row)[i] = (float)value;
                else if (layout->type == GPUIMG_F64)
                    ((double *)row)[i] = value;
            }
        }
    }
}

/* GDAL's tag holds the value as text. */
static gpuimg_status read_no_data(const gpuimg_reader *reader, const struct page *page,
                                  bool *is_stated, double *no_data, gpuimg_error *error)
{
    const gi_tiff_entry *entry = gi_tiff_find(page->source->directory, GI_TAG_NO_DATA);
    gi_tiff_field field;
    GI_TRY(gi_tiff_load(page->file, entry, &field, error));
    const char *text = field.values ? field.values : "";
    text += strspn(text, " ");
    const char *end = gi_scan_double(text, no_data, &(bool){false});
    *is_stated = end && (!*end || gi_is_space(*end));
    if (*text && !*is_stated)
        gi_warn(&reader->params.warnings,
                "the no-data value \"%.32s\" is not a number, so every sample counts as data; "
                "correct it with gdal_edit",
                text);
    free(field.values);
    return GPUIMG_OK;
}

static gpuimg_status read_direct(const gpuimg_reader *reader, struct page *page,
                                 gpuimg_image *image, gpuimg_error *error)
{
    describe_bands(page->file->tiff, page);
    bool has_no_data = false;
    double no_data = 0;
    GI_TRY(read_no_data(reader, page, &has_no_data, &no_data, error));
    GI_TRY(read_samples(page, image, error));

    /* Floats and signed samples have no white to be taken from, and keep their values. */
    const unsigned maxval = image->layout.maxval;
    if (page->photometric == PHOTOMETRIC_MINISWHITE && maxval) {
        if (maxval == 1 && page->source->dialect != GI_DIALECT_NONE)
            gi_warn(&reader->params.warnings,
                    "the file shows 1 as black, so True became 0 and False 1; if it is a mask, "
                    "save it with photometric='minisblack'");
        gi_invert_colours(image);
        no_data = maxval - no_data;
    }
    /* Alpha marks what is missing too, and needs its maxval, so those integers stay as they are. */
    const bool has_alpha = gi_has_alpha(&image->layout) &&
                           (!page->bands.count || page->bands.alpha == page->bands.count - 1);
    const bool is_masked = has_no_data && !(has_alpha && maxval);
    GI_TRY(gi_numbers_load(image, page->encoding, is_masked ? &no_data : NULL, &reader->params,
                           error));
    if (page->is_premultiplied && has_alpha)
        undo_premultiplying(image);

    GI_TRY(gi_metadata_attach(image, error));
    gpuimg_metadata *metadata = image->metadata;
    metadata->has_no_data = has_no_data;
    metadata->no_data = no_data;
    metadata->bands = page->bands;
    metadata->is_planar = page->is_planar;
    /* The pages of a stack must not come out in several types, as their values happen to be. */
    metadata->integers.is_restored |= metadata->integers.bits == 64 && reader->params.keep_u32;
    return GPUIMG_OK;
}

/* Entries should have 16 bits, but some writers put in 8. */
static unsigned palette_shift(const uint16_t *const palette[3], size_t entries)
{
    for (size_t i = 0; i < entries; i++)
        if ((palette[0][i] | palette[1][i] | palette[2][i]) > UINT8_MAX)
            return 8;
    return 0;
}

static bool is_grey(const uint16_t *const palette[3], size_t entries)
{
    return memcmp(palette[0], palette[1], entries * sizeof **palette) == 0 &&
           memcmp(palette[0], palette[2], entries * sizeof **palette) == 0;
}

static void look_up(const uint16_t *const palette[3], const gpuimg_image *indices,
                    gpuimg_image *image)
{
    const unsigned maxval = indices->layout.maxval;
    const unsigned shift = palette_shift(palette, (size_t)maxval + 1);
    for (size_t y = 0; y < image->layout.height; y++) {
        uint8_t *sample = gi_row(image, y);
        for (size_t x = 0; x < image->layout.width; x++) {
            const size_t index = (size_t)gi_sample(indices, x, y, 0);
            for (size_t c = 0; c < gi_colours(&image->layout); c++)
                *sample++ = (uint8_t)(palette[c][index] >> shift);
            if (gi_has_alpha(&image->layout))
                *sample++ = (uint8_t)(gi_sample(indices, x, y, 1) * UINT8_MAX / maxval + 0.5);
        }
    }
}

static gpuimg_status read_paletted(const struct page *page, gpuimg_image *image,
                                   gpuimg_error *error)
{
    const uint16_t *palette[3] = {NULL};
    if (!page->layout.maxval || page->layout.channels > 2 ||
        !TIFFGetField(page->file->tiff, TIFFTAG_COLORMAP, &palette[0], &palette[1], &palette[2]))
        return GI_BAD_FILE(error, "the TIFF is damaged: its palette is missing or does not fit");
    gpuimg_layout layout = {page->layout.width, page->layout.height, page->layout.channels,
                            GPUIMG_U8, 0};
    if (!is_grey(palette, (size_t)page->layout.maxval + 1))
        layout.channels += 2;
    gpuimg_image indices = {0};
    gpuimg_status status = read_samples(page, &indices, error);
    if (status == GPUIMG_OK)
        status = gpuimg_image_alloc(&layout, image, error);
    if (status == GPUIMG_OK)
        look_up(palette, &indices, image);
    gpuimg_image_free(&indices);
    return status;
}

static void unpack_rgb(const uint32_t *packed, gpuimg_image *image)
{
    for (size_t y = 0; y < image->layout.height; y++) {
        uint8_t *pixel = gi_row(image, y);
        for (size_t x = 0; x < image->layout.width; x++, pixel += 3)
            gi_store_little(pixel, 3, *packed++);
    }
}

/* CMYK, YCbCr and Lab, which libtiff turns into 8-bit RGB. */
static gpuimg_status read_as_rgb(const struct page *page, gpuimg_image *image, gpuimg_error *error)
{
    const gpuimg_layout layout = {page->layout.width, page->layout.height, 3, GPUIMG_U8, 0};
    char reason[1024];
    if (!TIFFRGBAImageOK(page->file->tiff, reason))
        return GI_BAD_FILE(error, "the TIFF's colour space is not supported; save it as RGB");
    GI_TRY(gpuimg_image_alloc(&layout, image, error));
    uint32_t *packed = calloc(layout.width * layout.height, sizeof *packed);
    if (!packed)
        return GI_NO_MEMORY(error);
    /* Asking for the page's own orientation leaves the turning to us: libtiff cannot transpose. */
    page->file->base += page->source->shift;
    const bool ok = TIFFReadRGBAImageOriented(page->file->tiff, layout.width, layout.height, packed,
                                              page->orientation, 1) &&
                    !page->file->is_corrupt;
    page->file->base -= page->source->shift;
    if (ok)
        unpack_rgb(packed, image);
    free(packed);
    return ok ? GPUIMG_OK : gi_tiff_read_failed(page->file, error);
}

static gpuimg_status read_pixels(const gpuimg_reader *reader, struct page *page,
                                 gpuimg_image *image, gpuimg_error *error)
{
    const size_t size = gi_max(page_size(page), page->block_height * block_row_size(page));
    if (size / best_compression(page) > page->file->size)
        return GI_TOO_SHORT(error, &page->layout);
    switch (page->photometric) {
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_RGB:
    case PHOTOMETRIC_MASK:
        return read_direct(reader, page, image, error);
    case PHOTOMETRIC_PALETTE:
        return read_paletted(page, image, error);
    default:
        return read_as_rgb(page, image, error);
    }
}

gpuimg_status gi_tiff_read_page(const gpuimg_reader *reader, const gi_tiff_page *source,
                                gpuimg_image *image, gpuimg_error *error)
{
    struct page page = {.file = source->file, .source = source};
    page.file->message[0] = '\0';
    page.file->hit_end = false;
    GI_TRY(describe_page(reader, &page, error));
    GI_TRY(read_pixels(reader, &page, image, error));
    GI_TRY(gi_metadata_attach(image, error));
    return gi_tiff_read_tags(page.file->tiff, page.encoding.bits, image->metadata, error);
}
