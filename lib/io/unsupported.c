#include "io/unsupported.h"

#include "base/size.h"

#include <string.h>

enum {
    TRANSPORT_PACKET = 188,
};

#define MAGIC(text) (text), sizeof(text) - 1

static const struct signature {
    size_t offset;
    const char *bytes;
    size_t size;
} videos[] = {
    {4, MAGIC("ftyp")},             /* MP4, QuickTime and 3GP */
    {4, MAGIC("moov")},             /* older QuickTime */
    {4, MAGIC("mdat")},             /* the same */
    {0, MAGIC("\0\0\0\x08wide")},   /* the same */
    {8, MAGIC("AVI LIST")},         /* AVI */
    {0, MAGIC("\x1a\x45\xdf\xa3")}, /* Matroska and WebM */
    {0, MAGIC("\x30\x26\xb2\x75")}, /* WMV */
    {0, MAGIC("\x06\x0e\x2b\x34")}, /* MXF */
    {0, MAGIC("FLV\1")},            /* Flash */
    {0, MAGIC("OggS\0")},           /* Ogg */
    {0, MAGIC("YUV4MPEG2")},        /* Y4M */
    {0, MAGIC("\0\0\1\xba")},       /* an MPEG program stream */
    {0, MAGIC("\0\0\1\xb3")},       /* bare MPEG-1 and -2 */
    {0, MAGIC("\0\0\0\1\x67")},     /* bare H.264 */
    {0, MAGIC("\0\0\0\1\x40\1")},   /* bare H.265 */
};

/* HEIF, AVIF and Canon's raw files share the container of MP4, and differ in its brand. */
static bool is_still_picture(gi_source *source)
{
    static const char *const brands[] = {"ftyphei", "ftypmif", "ftypavif", "ftypcrx"};
    for (size_t i = 0; i < GI_COUNT(brands); i++)
        if (gi_source_holds(source, 4, brands[i], strlen(brands[i])))
            return true;
    return false;
}

/* Each packet of an MPEG transport stream begins with G. Camcorders put four bytes before it. */
static bool is_transport_stream(gi_source *source, size_t lead)
{
    for (size_t packet = 0; packet < 4; packet++)
        if (gi_source_at(source, lead + packet * (lead + TRANSPORT_PACKET)) != 'G')
            return false;
    return true;
}

static bool is_video(gi_source *source)
{
    for (const struct signature *s = videos; s < videos + GI_COUNT(videos); s++)
        if (gi_source_holds(source, s->offset, s->bytes, s->size))
            return !is_still_picture(source);
    return is_transport_stream(source, 0) || is_transport_stream(source, 4);
}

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

gpuimg_status gi_refuse_unsupported(gi_source *source, gpuimg_error *error)
{
    if (gi_source_at(source, 0) == GI_END)
        return GI_BAD_FILE(error, "the input is empty");
    if (is_video(source))
        return GI_BAD_FILE(error, "the file is a video; pipe its frames in: "
                                  "ffmpeg -i VIDEO -f image2pipe -c:v ppm - | gpuimg ...");
    for (size_t i = 0; i < GI_COUNT(unsupported_formats); i++) {
        const struct unsupported_format *format = &unsupported_formats[i];
        if (gi_source_holds(source, format->offset, format->bytes, strlen(format->bytes)))
            return GI_BAD_FILE(error, "%s", format->explanation);
    }
    return GPUIMG_OK;
}
