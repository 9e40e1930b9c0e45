/* The table of formats, and how each is recognised. */
#include "io/formats.h"

#include "base/image.h"
#include "base/size.h"
#include "io/bytes.h"
#include "io/gzip.h"
#include "io/text.h"
#include "io/unsupported.h"
#include "io/volume/formats.h"

enum {
    PNG,
    PNM,
    PBM,
    PGM,
    PPM,
    PAM,
    PFM,
    NPY,
    TIFF,
    JPEG,
    BMP,
    APNG,
};

#define NAMES GI_FORMAT_NAMES
#define NETPBM(main) NAMES(main, main), .available = true, .is_pnm = true, .holds_many = true

/* clang-format off */
static const gi_codec codecs[] = {
    [PNG] = {
        .format = {NAMES("png", "png"), .available = true, .holds_integers = true},
        .channels = GI_ANY_CHANNELS,
        .integer_bits = 16,
        .packed_grey_bits = 4,
        .longest_side = INT32_MAX,
        .ignores_trailer = true,
        .read = gi_png_read,
        .write = gi_png_write,
    },
    /* Stands for one of the next five, chosen for each image. */
    [PNM] = {
        .format = {NETPBM("pnm"), .holds_integers = true, .holds_floats = true},
    },
    [PBM] = {
        .format = {NETPBM("pbm"), .holds_integers = true},
        .channels = GI_GREY,
        .integer_bits = 1,
        .read = gi_pnm_read,
        .write = gi_pbm_write,
    },
    [PGM] = {
        .format = {NETPBM("pgm"), .holds_integers = true},
        .channels = GI_GREY,
        .integer_bits = 16,
        .holds_maxval = true,
        .read = gi_pnm_read,
        .write = gi_pnm_write,
    },
    [PPM] = {
        .format = {NETPBM("ppm"), .holds_integers = true},
        .channels = GI_RGB,
        .integer_bits = 16,
        .holds_maxval = true,
        .read = gi_pnm_read,
        .write = gi_pnm_write,
    },
    [PAM] = {
        .format = {NETPBM("pam"), .holds_integers = true},
        .channels = GI_ANY_CHANNELS,
        .integer_bits = 16,
        .holds_maxval = true,
        .read = gi_pnm_read,
        .write = gi_pam_write,
    },
    [PFM] = {
        .format = {NETPBM("pfm"), .holds_floats = true},
        .channels = GI_GREY | GI_RGB,
        .read = gi_pnm_read,
        .write = gi_pfm_write,
    },
    [NPY] = {
        .format = {NAMES("npy", "npy"), .available = true, .holds_integers = true,
                   .holds_floats = true, .holds_complex = true},
        .channels = GI_ANY_CHANNELS,
        .integer_bits = 16,
        .holds_any_type = true,
        .read = gi_npy_read,
        .write = gi_npy_write,
        .write_volume = gi_npy_write_volume,
    },
    [TIFF] = {
        .format = {NAMES("tiff", "tif", "tiff"), .available = GI_HAVE_TIFF, .holds_many = true,
                   .holds_integers = true, .holds_floats = true},
        .channels = GI_ANY_CHANNELS,
        .integer_bits = 16,
        .packed_grey_bits = 1,
        .holds_any_type = true,
        .longest_side = INT32_MAX,
#if GI_HAVE_TIFF
        .read = gi_tiff_read,
        .write = gi_tiff_write,
        .write_volume = gi_tiff_write_volume,
        .finish = gi_tiff_finish,
        .free_read_state = gi_tiff_free_read_state,
        .free_write_state = gi_tiff_free_write_state,
#endif
    },
    [JPEG] = {
        .format = {NAMES("jpeg", "jpg", "jpeg"), .available = true, .holds_integers = true},
        .channels = GI_GREY | GI_RGB,
        .integer_bits = 8,
        .longest_side = UINT16_MAX,
        .ignores_trailer = true,
        .read = gi_jpeg_read,
        .write = gi_jpeg_write,
    },
    [BMP] = {
        .format = {NAMES("bmp", "bmp"), .available = true, .holds_integers = true},
        .channels = GI_GREY | GI_RGB | GI_RGB_ALPHA,
        .integer_bits = 8,
        .longest_side = 1 << 24,
        .ignores_trailer = true,
        .read = gi_bmp_read,
        .write = gi_bmp_write,
    },
    /* Its signature is PNG's, so it is read as that. */
    [APNG] = {
        .format = {NAMES("apng", "apng"), .available = true, .holds_many = true,
                   .holds_integers = true},
        .channels = GI_ANY_CHANNELS,
        .integer_bits = 16,
        .longest_side = INT32_MAX,
        .write = gi_apng_write,
        .finish = gi_apng_finish,
        .free_write_state = gi_apng_free_write_state,
    },
};
/* clang-format on */

#define MAGIC(text) (text), sizeof(text) - 1

/* Only half of PNG's is here: libpng can tell from the rest what a text transfer did to it. */
static const struct signature {
    const char *bytes;
    size_t size;
    int codec;
} signatures[] = {
    {MAGIC("\x89PNG"), PNG},   {MAGIC("P1"), PBM},
    {MAGIC("P4"), PBM},        {MAGIC("P2"), PGM},
    {MAGIC("P5"), PGM},        {MAGIC("P3"), PPM},
    {MAGIC("P6"), PPM},        {MAGIC("P7"), PAM},
    {MAGIC("Pf"), PFM},        {MAGIC("PF"), PFM},
    {MAGIC("\x93NUMPY"), NPY}, {MAGIC("II*\0"), TIFF},
    {MAGIC("MM\0*"), TIFF},    {MAGIC("II+\0"), TIFF},
    {MAGIC("MM\0+"), TIFF},    {MAGIC("\xff\xd8\xff"), JPEG},
    {MAGIC("BM"), BMP},
};

const gpuimg_format *gpuimg_format_at(size_t index)
{
    return index < GI_COUNT(codecs) ? &codecs[index].format : NULL;
}

const gpuimg_format *gi_format_among(const gi_codec *table, size_t count, const char *name)
{
    for (size_t i = 0; name && i < count; i++)
        for (const char *const *known = table[i].format.extensions; *known; known++)
            if (gi_is_spelling_of(name, *known))
                return &table[i].format;
    return NULL;
}

const gpuimg_format *gpuimg_format_find(const char *name)
{
    return gi_format_among(codecs, GI_COUNT(codecs), name);
}

const gi_codec *gi_codec_recognise(gi_source *source)
{
    const size_t lead = gi_text_lead(source);
    for (size_t i = 0; i < GI_COUNT(signatures); i++) {
        const gi_codec *codec = &codecs[signatures[i].codec];
        if (gi_source_holds(source, codec->format.is_pnm ? lead : 0, signatures[i].bytes,
                            signatures[i].size))
            return codec;
    }
    return NULL;
}

gpuimg_status gi_codec_unrecognised(gi_source *source, gpuimg_error *error)
{
    const bool is_gzip = gi_is_gzip(source);
    if (is_gzip && !gi_source_unzip(source, UINT64_MAX))
        return GI_NO_MEMORY(error);
    gi_volume_reader *read = gi_volume_recognise(source);
    if (read && read != gi_stack_read && read != gi_npy_read_volume)
        return GI_BAD_FILE(error, "the file is a volume, not an image; use gpuimg isosurface");
    if (!is_gzip || gi_source_at(source, 0) != GI_END)
        GI_TRY(gi_refuse_unsupported(source, error));
    if (is_gzip) {
        source->failure = 0;
        return GI_BAD_FILE(error, "the file is compressed; pipe it through zcat");
    }
    return GI_BAD_FILE(error,
                       "not an image in a known format; use PNG, PNM, PFM, NPY, TIFF, JPEG or BMP");
}

const gi_codec *gi_codec_for_pnm(const gpuimg_layout *layout)
{
    if (gi_has_alpha(layout))
        return &codecs[PAM];
    if (layout->type != GPUIMG_U8 && layout->type != GPUIMG_U16)
        return &codecs[PFM];
    if (layout->channels == 3)
        return &codecs[PPM];
    return &codecs[layout->maxval == 1 ? PBM : PGM];
}

gpuimg_status gi_codec_check(const gi_codec *codec, gpuimg_status status, gpuimg_error *error)
{
    if (codec->format.available)
        return GPUIMG_OK;
    return GI_FAIL(error, status, "this build has no %s support; rebuild it with -D%s=enabled",
                   codec->format.name, codec->format.name);
}
