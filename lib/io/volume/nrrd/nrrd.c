/* NRRD: a header of text, with the samples after it or in a file beside it. */
#include "base/image.h"
#include "base/size.h"
#include "io/gzip.h"
#include "io/volume/nrrd/axes.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define LARGEST_SKIP 1e15

/* How the samples are stored. */
struct storage {
    gi_encoding encoding;
    bool is_text, is_gzip;
    double line_skip, byte_skip; /* a byte skip of -1 means that the samples end the file */
};

static bool is_one_of(const gi_nrrd *nrrd, gi_nrrd_field field, const char *choices)
{
    return gi_nrrd_is_one_of(nrrd->values[field], choices);
}

static gpuimg_status read_type(const gi_nrrd *nrrd, gi_encoding *encoding)
{
    static const struct {
        gi_encoding encoding;
        const char *names;
    } types[] = {
        {{GI_SIGNED, 8}, "|int8|int8_t|signedchar|char|"},
        {{GI_UNSIGNED, 8}, "|uint8|uint8_t|uchar|unsignedchar|"},
        {{GI_SIGNED, 16}, "|int16|int16_t|short|shortint|signedshort|signedshortint|"},
        {{GI_UNSIGNED, 16}, "|uint16|uint16_t|ushort|unsignedshort|unsignedshortint|"},
        {{GI_SIGNED, 32}, "|int32|int32_t|int|signedint|"},
        {{GI_UNSIGNED, 32}, "|uint32|uint32_t|uint|unsignedint|"},
        {{GI_SIGNED, 64}, "|int64|int64_t|longlong|longlongint|signedlonglong|signedlonglongint|"},
        {{GI_UNSIGNED, 64}, "|uint64|uint64_t|ulonglong|unsignedlonglong|unsignedlonglongint|"},
        {{GI_FLOAT, 32}, "|float|"},
        {{GI_FLOAT, 64}, "|double|"},
    };
    for (size_t i = 0; i < GI_COUNT(types); i++) {
        *encoding = types[i].encoding;
        if (is_one_of(nrrd, GI_NRRD_TYPE, types[i].names))
            return GPUIMG_OK;
    }
    return gi_nrrd_refuse(nrrd, GI_NRRD_TYPE, "a type such as uint8, short, float or double");
}

static gpuimg_status read_skip(const gi_nrrd *nrrd, gi_nrrd_field field, double minimum,
                               double *skip)
{
    GI_TRY(gi_nrrd_numbers(nrrd, field, 1, skip));
    if (*skip < minimum || *skip > LARGEST_SKIP || *skip != floor(*skip))
        return gi_nrrd_refuse(nrrd, field, minimum < 0 ? "a count, or -1" : "a count");
    return GPUIMG_OK;
}

static gpuimg_status read_storage(const gi_nrrd *nrrd, struct storage *storage)
{
    GI_TRY(read_type(nrrd, &storage->encoding));
    storage->is_text = is_one_of(nrrd, GI_NRRD_ENCODING, "|ascii|text|txt|");
    storage->is_gzip = is_one_of(nrrd, GI_NRRD_ENCODING, "|gzip|gz|");
    const bool is_raw = is_one_of(nrrd, GI_NRRD_ENCODING, "|raw|");
    if (!is_raw && !storage->is_text && !storage->is_gzip)
        return gi_nrrd_refuse(nrrd, GI_NRRD_ENCODING, "raw, gzip or ascii");
    if (storage->encoding.bits > 8 && !storage->is_text &&
        !is_one_of(nrrd, GI_NRRD_ENDIAN, "|little|big|"))
        return gi_nrrd_refuse(nrrd, GI_NRRD_ENDIAN, "little or big");
    storage->encoding.big_endian = is_one_of(nrrd, GI_NRRD_ENDIAN, "|big|");
    GI_TRY(read_skip(nrrd, GI_NRRD_LINE_SKIP, 0, &storage->line_skip));
    return read_skip(nrrd, GI_NRRD_BYTE_SKIP, is_raw ? -1 : 0, &storage->byte_skip);
}

/* Lines are skipped before any decompression, and bytes after it. */
static gpuimg_status skip_to_samples(gpuimg_reader *reader, gi_scanner *scanner,
                                     const struct storage *storage, uint64_t size,
                                     gpuimg_error *error)
{
    gi_source *source = scanner->source;
    for (uint64_t skipped = 0; skipped < (uint64_t)storage->line_skip; scanner->lines++) {
        for (int c = 0; c != '\n';)
            if ((c = gi_source_get(source)) == GI_END)
                return GI_TRUNCATED(error, "skipped lines");
        skipped++;
    }
    if (storage->is_gzip && !gi_is_gzip(source))
        return GI_BAD_FILE(error, "the header says gzip, but the data are not; correct it");
    if (storage->is_gzip)
        GI_TRY(gi_reader_unzip(reader, error));
    gi_reader_allow_pixels(reader, size);

    const uint64_t remaining = gi_source_remaining(source);
    if (storage->byte_skip < 0 && remaining == GI_UNKNOWN_SIZE)
        return GI_BAD_FILE(error, "a byte skip of -1 needs the file's size; give the file itself, "
                                  "not compressed and not in a pipe");
    const uint64_t surplus = remaining > size ? remaining - size : 0;
    if (!gi_source_skip(source, storage->byte_skip < 0 ? surplus : (uint64_t)storage->byte_skip))
        return GI_TRUNCATED(error, "skipped bytes");
    return GPUIMG_OK;
}

/* Text is read as floats, which skip some integers from 2^24 on. */
static void check_integers(const gpuimg_reader *reader, const gpuimg_image *samples)
{
    bool is_exact = true;
    for (size_t y = 0; y < samples->layout.height; y++)
        for (size_t i = 0; i < gi_row_bytes(&samples->layout) / sizeof(float); i++)
            is_exact &= !(fabsf(((const float *)gi_row(samples, y))[i]) >= 0x1p24F);
    if (!is_exact)
        gi_warn(&reader->params.warnings, "integers of 16777216 and more are rounded to floats, so "
                                          "neighbouring labels may merge; renumber them from 1");
}

static gpuimg_status read_text(gi_scanner *scanner, const gi_lattice *lattice,
                               gpuimg_host_volume *volume, gpuimg_error *error)
{
    const size_t count = gi_lattice_count(lattice);
    scanner->commas_separate = true;
    gpuimg_status status = gi_scan_values(scanner, count + 1, error);
    if (status == GPUIMG_OK)
        status = scanner->count == count
                     ? gi_lattice_arrange(lattice, scanner->values, volume, error)
                     : gi_scan_miscount(scanner, 0, count, error);
    free(scanner->values);
    return status;
}

static gpuimg_status read_samples(gpuimg_reader *reader, size_t lines, const gi_lattice *lattice,
                                  const struct storage *storage, gpuimg_host_volume *volume,
                                  gpuimg_error *error)
{
    gi_scanner scanner = {.source = &reader->source, .lines = lines};
    const uint64_t size = (uint64_t)gi_lattice_count(lattice) * (storage->encoding.bits / 8);
    GI_TRY(skip_to_samples(reader, &scanner, storage, size, error));
    if (storage->is_text) {
        GI_TRY(read_text(&scanner, lattice, volume, error));
        if (storage->encoding.kind != GI_FLOAT)
            check_integers(reader, &volume->samples);
        return GPUIMG_OK;
    }
    GI_TRY(gi_lattice_read(lattice, &reader->source, storage->encoding, volume, error));
    /* A byte skip may point into a file of another format, which goes on after the samples. */
    if (storage->byte_skip > 0 && !reader->source.decompressor)
        return GPUIMG_OK;
    return gi_lattice_check_end(lattice, &reader->source, error);
}

/* Resolves every link, so that neither a name nor a link can lead out of the header's folder. */
static gpuimg_status find_data(const gi_nrrd *nrrd, const char *header, char found[PATH_MAX])
{
    char folder[PATH_MAX];
    struct stat file;
    if (!header || !realpath(header, folder) || stat(folder, &file) != 0 || !S_ISREG(file.st_mode))
        return GI_BAD_FILE(nrrd->error, "the header's data are in another file, which cannot be "
                                        "found from a stream; give the header's path");
    strrchr(folder, '/')[1] = '\0';
    const char *name = nrrd->values[GI_NRRD_DATA_FILE];
    char path[PATH_MAX + GI_LINE_SIZE];
    snprintf(path, sizeof path, "%s%s", *name == '/' ? "" : folder, name);

    /* One message for all, so that a header learns nothing of what lies outside. */
    if (!realpath(path, found) || strncmp(found, folder, strlen(folder)) != 0 ||
        stat(found, &file) != 0 || !S_ISREG(file.st_mode))
        return gi_nrrd_refuse(nrrd, GI_NRRD_DATA_FILE,
                              "a file that is there, inside the header's own folder");
    return GPUIMG_OK;
}

static gpuimg_status read_nrrd(gpuimg_reader *reader, gi_nrrd *nrrd, gpuimg_host_volume *volume)
{
    gpuimg_error *error = nrrd->error;
    gi_scanner scanner = {.source = &reader->source};
    gi_lattice lattice = {0};
    struct storage storage = {0};
    GI_TRY(gi_nrrd_read_header(nrrd, &scanner));
    gi_nrrd_axes axes;
    GI_TRY(gi_nrrd_read_axes(nrrd, &axes, &lattice));
    GI_TRY(gi_nrrd_place(nrrd, &axes, &volume->volume));
    GI_TRY(read_storage(nrrd, &storage));
    GI_TRY(gi_lattice_check_limits(reader, &lattice, error));
    if (!nrrd->lines[GI_NRRD_DATA_FILE])
        return read_samples(reader, scanner.lines, &lattice, &storage, volume, error);

    char found[PATH_MAX];
    GI_TRY(find_data(nrrd, reader->path, found));
    gpuimg_reader *data = NULL;
    gpuimg_status status = gi_reader_open_any(found, &reader->params, &data, error);
    if (status == GPUIMG_OK) {
        status = read_samples(data, 0, &lattice, &storage, volume, error);
        status = gi_reader_status(data, status, error);
    }
    gpuimg_reader_close(data);
    return gi_name_file(nrrd->values[GI_NRRD_DATA_FILE], status, error);
}

gpuimg_status gi_nrrd_read(gpuimg_reader *reader, gpuimg_host_volume *volume, gpuimg_error *error)
{
    gi_nrrd *nrrd = calloc(1, sizeof *nrrd);
    if (!nrrd)
        return GI_NO_MEMORY(error);
    nrrd->error = error;
    nrrd->warnings = &reader->params.warnings;
    const gpuimg_status status = read_nrrd(reader, nrrd, volume);
    free(nrrd);
    return status;
}

char *gi_nrrd_data_file(gpuimg_reader *reader)
{
    gi_nrrd *nrrd = calloc(1, sizeof *nrrd);
    char found[PATH_MAX];
    const bool is_detached =
        nrrd && gi_nrrd_read_header(nrrd, &(gi_scanner){.source = &reader->source}) == GPUIMG_OK &&
        nrrd->lines[GI_NRRD_DATA_FILE] && find_data(nrrd, reader->path, found) == GPUIMG_OK;
    free(nrrd);
    return is_detached ? strdup(found) : NULL;
}
