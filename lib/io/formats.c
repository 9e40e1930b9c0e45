/* The table of formats, and how each is recognised. */
#include "io/formats.h"

#include "base/image.h"
#include "base/size.h"
#include "io/bytes.h"
#include "io/gzip.h"
#include "io/text.h"
#include "io/unsupported.h"
#include "io/volume/volume.h"

#include <string.h>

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

/* Files that are often given in place of one that can be read. */
static const struct unsupported_format {
    size_t offset;
    const char *bytes;
    const char *explanation;
} unsupported_formats[] = {
    {0, "GIF8", "GIF is not supported; convert it to PNG first"},
    {8, "WEBP", "WebP is not supported; convert it to PNG first"},
    {4, "ftyp", "HEIF and AVIF are not supported; convert it to PNG first"},
    {4, "jP  \r\n", "JPEG 2000 is not supported; convert it to PNG or TIFF first"},
    {0, "\xff\x4f\xff\x51", "JPEG 2000 is not supported; convert it to PNG or TIFF first"},
    {4, "JXL \r\n", "JPEG XL is not supported; convert it to PNG first"},
    {0, "\xff\x0a", "JPEG XL is not supported; convert it to PNG first"},
    {0, "v/1\1", "OpenEXR is not supported; convert it to PFM or TIFF first"},
    {0, "#?RADIANCE", "Radiance HDR is not supported; convert it to PFM or TIFF first"},
    {0, "8BPS", "Photoshop's format is not supported; export it as PNG or TIFF first"},
    {0, "SIMPLE  =", "FITS is not supported; convert it to TIFF or NPY first"},
    {0, "ZISRAWFILE", "CZI is not supported; convert it to OME-TIFF first"},
    {0, "\xda\xce\xbe\x0a", "ND2 is not supported; convert it to OME-TIFF first"},
    {0, "<svg", "SVG is not supported; render it to PNG first"},
    {0, "%PDF", "PDF is not supported; render its pages to PNG or PNM first"},
    {0, "BZh", "the file is compressed; pipe it through bzcat"},
    {0, "\3757zXZ", "the file is compressed; pipe it through xzcat"},
    {0, "\x28\xb5\x2f\xfd", "the file is compressed; pipe it through zstdcat"},
    {0, "\x89HDF", "HDF5 is not supported; save the array as NPY first"},
    {128, "DICM", "DICOM is not supported; convert it to NRRD or TIFF first"},
    {344, "n+1", "NIfTI is not supported; convert it to NRRD first"},
    {344, "ni1", "NIfTI is not supported; convert it to NRRD first"},
    {4, "n+2", "NIfTI is not supported; convert it to NRRD first"},
    {208, "MAP ", "MRC and CCP4 are not supported; convert it to NRRD or TIFF first"},
    {0, "# vtk DataFile", "VTK's format is not supported; convert it to NRRD first"},
    {0, "ObjectType =", "MetaImage is not supported; convert it to NRRD first"},
    {0, "ply\n", "the file is a mesh, which gpuimg writes but does not read"},
    {0, "glTF", "the file is a mesh, which gpuimg writes but does not read"},
    {0, "PK\3\4", "the file is a ZIP or NPZ archive; unzip it first"},
    {0, "\xff\xfe", "the file is UTF-16 text; save it as ASCII or UTF-8"},
    {0, "\xfe\xff", "the file is UTF-16 text; save it as ASCII or UTF-8"},
    {0, "version https://git-lfs", "the file is a Git LFS pointer; run git lfs pull"},
    {1, "PNG", "the PNG signature is damaged; copy the file again, in binary mode"},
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

gpuimg_status gi_refuse_unsupported(gi_source *source, gpuimg_error *error)
{
    if (gi_source_at(source, 0) == GI_END)
        return GI_BAD_FILE(error, "the input is empty");
    GI_TRY(gi_refuse_foreign(source, error));
    for (const struct unsupported_format *s = unsupported_formats;
         s < unsupported_formats + GI_COUNT(unsupported_formats); s++)
        if (gi_source_holds(source, s->offset, s->bytes, strlen(s->bytes)))
            return GI_BAD_FILE(error, "%s", s->explanation);
    return GPUIMG_OK;
}

gpuimg_status gi_codec_unrecognised(gi_source *source, gpuimg_error *error)
{
    const bool is_gzip = gi_is_gzip(source);
    if (is_gzip && !gi_source_unzip(source, UINT64_MAX))
        return GI_NO_MEMORY(error);
    GI_TRY(gi_refuse_foreign(source, error));
    if (gi_is_nrrd(source) || gi_is_cube(source))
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
