#include "io/unsupported.h"

#include "base/size.h"
#include "io/volume/scan.h"

#include <string.h>

#define BLANKS " \t"

enum {
    PROBE_SIZE = 1 << 14,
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

/* How many numbers a line holds; 0 if it holds anything else. */
static size_t count_numbers(const char *line)
{
    size_t count = 0;
    for (; *line; count++) {
        const size_t length = strspn(line, "0123456789+-.eE");
        if (length == 0)
            return 0;
        line += length + strspn(line + length, BLANKS);
    }
    return count;
}

/* A title, a scale factor and three lattice vectors, and then the atoms' names or counts. */
static bool is_vasp(gi_source start)
{
    static const size_t numbers[] = {1, 3, 3, 3};
    gi_scanner scanner = {.source = &start};
    char line[GI_LINE_SIZE];
    gi_scan_line(&scanner, line);
    for (size_t i = 0; i < GI_COUNT(numbers); i++)
        if (!gi_scan_line(&scanner, line) || count_numbers(line) != numbers[i])
            return false;
    return gi_scan_line(&scanner, line);
}

static void find_first_statement(gi_source start, char line[GI_LINE_SIZE])
{
    gi_scanner scanner = {.source = &start};
    while (gi_scan_line(&scanner, line))
        if (*line && *line != '#')
            return;
    *line = '\0';
}

static bool is_xsf(const char *statement)
{
    static const char *const keywords[] = {"ATOMS",   "MOLECULE", "POLYMER",  "SLAB",
                                           "CRYSTAL", "PRIMVEC",  "DIM-GROUP"};
    for (size_t i = 0; i < GI_COUNT(keywords); i++)
        if (strcmp(statement, keywords[i]) == 0)
            return true;
    return strstr(statement, "BEGIN_") == statement || strstr(statement, "ANIMSTEPS") == statement;
}

/* NULL if the text is no grid of a known kind. */
static const char *grid_format(gi_source *source)
{
    const gi_source start = gi_source_ahead(source, PROBE_SIZE);
    char statement[GI_LINE_SIZE];
    find_first_statement(start, statement);
    if (is_xsf(statement))
        return "XSF";
    if (strstr(statement, "object") == statement && strstr(statement, "gridpositions"))
        return "OpenDX";
    return is_vasp(start) ? "VASP's format (CHGCAR, LOCPOT, ELFCAR, PARCHG)" : NULL;
}

gpuimg_status gi_refuse_foreign(gi_source *source, gpuimg_error *error)
{
    if (is_video(source))
        return GI_BAD_FILE(error, "the file is a video; pipe its frames in: "
                                  "ffmpeg -i VIDEO -f image2pipe -c:v ppm - | gpuimg ...");
    const char *format = grid_format(source);
    if (format)
        return GI_BAD_FILE(error, "%s is not supported; convert the grid to CUBE first", format);
    return GPUIMG_OK;
}
