/* Reads NIfTI from one file, or from a pair of .hdr and .img. */
#include "base/image.h"
#include "base/size.h"
#include "io/bytes.h"
#include "io/volume/nifti/header.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define LARGEST_COUNT 1e15

enum {
    MAGIC_SIZE = 4,
    UNIT_BITS = 3,
    UNIT_MASK = (1 << UNIT_BITS) - 1,
};

/* A file whose header has been read. */
typedef struct nifti_file {
    gi_shared shared;
    gi_nifti nifti;
    gpuimg_reader *pair; /* the .img file, if there is one */
} nifti_file;

static const gi_nifti_version *find_version(gi_source *source, bool *is_pair)
{
    for (size_t i = 0; i < GI_COUNT(gi_nifti_versions); i++) {
        const gi_nifti_version *version = &gi_nifti_versions[i];
        *is_pair = gi_source_holds(source, version->magic_offset, version->pair_magic, MAGIC_SIZE);
        if (*is_pair || gi_source_holds(source, version->magic_offset, version->magic, MAGIC_SIZE))
            return version;
    }
    return NULL;
}

bool gi_is_nifti(gi_source *source)
{
    return find_version(source, &(bool){false}) != NULL;
}

/* Either file of a pair may be gzipped. */
static bool find_pair(const char *header, char found[PATH_MAX])
{
    static const char *const endings[] = {".img", ".img.gz", ".IMG", ".IMG.GZ"};
    const char *dot = header ? strrchr(header, '.') : NULL;
    if (dot && gi_is_spelling_of(dot, ".gz"))
        dot = memrchr(header, '.', (size_t)(dot - header));
    for (size_t i = 0; dot && i < GI_COUNT(endings); i++) {
        struct stat file;
        if (snprintf(found, PATH_MAX, "%.*s%s", (int)(dot - header), header, endings[i]) <
                PATH_MAX &&
            stat(found, &file) == 0 && S_ISREG(file.st_mode))
            return true;
    }
    return false;
}

char *gi_nifti_data_file(gpuimg_reader *reader)
{
    char found[PATH_MAX];
    bool is_pair = false;
    return find_version(&reader->source, &is_pair) && is_pair && find_pair(reader->path, found)
               ? strdup(found)
               : NULL;
}

/* Raw samples may begin like a gzip stream, so the name decides. */
static gpuimg_status open_pair(const gpuimg_reader *reader, gpuimg_reader **pair,
                               gpuimg_error *error)
{
    char found[PATH_MAX];
    if (!find_pair(reader->path, found))
        return GI_BAD_FILE(error, "the NIfTI header's samples are in another file, which was not "
                                  "found; give the path of a .hdr file with its .img beside it");
    GI_TRY(gi_name_file(found, gi_reader_open_any(found, &reader->params, pair, error), error));
    return gi_is_spelling_of(strrchr(found, '.'), ".gz") ? gi_reader_unzip(*pair, error)
                                                         : GPUIMG_OK;
}

/* Leaves the source of the samples at the first of them. */
static gpuimg_status read_header(gpuimg_reader *reader, nifti_file *file, gpuimg_error *error)
{
    gi_nifti *nifti = &file->nifti;
    gi_header *header = &nifti->header;
    bool is_pair = false;
    nifti->version = find_version(&reader->source, &is_pair);
    if (!nifti->version || !gi_source_read(&reader->source, header->bytes, nifti->version->size))
        return GI_TRUNCATED(error, "header");
    header->is_big_endian = header->bytes[0] == 0;
    const double size = (double)nifti->version->size;
    const double offset = GI_NIFTI_GET(nifti, data_offset, 0);
    if (gi_field_get(header, GI_NIFTI_SIZE_FIELD, 0) != size || !(offset < LARGEST_COUNT))
        return GI_BAD_FILE(error, "the NIfTI header is damaged: its size or offset is invalid");
    if (is_pair)
        GI_TRY(open_pair(reader, &file->pair, error));
    const double skipped =
        is_pair ? fmax(offset, 0) : fmax(offset - size, GI_NIFTI_EXTENSION_FLAG_SIZE);
    return gi_source_skip(&(is_pair ? file->pair : reader)->source, (uint64_t)skipped)
               ? GPUIMG_OK
               : GI_TRUNCATED(error, "header");
}

/* Time and all later dimensions count frames together. */
static gpuimg_status read_lattice(const gi_nifti *nifti, gi_lattice *lattice, size_t *frames,
                                  gi_encoding *encoding, gpuimg_error *error)
{
    const gi_nifti_type *type = gi_nifti_types;
    while (type->code != GI_NIFTI_GET(nifti, type, 0))
        if (++type == gi_nifti_types + GI_COUNT(gi_nifti_types))
            return GI_BAD_FILE(error, "NIfTI's data type %.0f is not supported; save it as float32",
                               GI_NIFTI_GET(nifti, type, 0));
    *encoding = type->encoding;
    encoding->big_endian = nifti->header.is_big_endian;
    *lattice = (gi_lattice){.size = {1, 1, 1, type->parts},
                            .order = {GI_SET, GI_X, GI_Y, GI_Z},
                            .is_complex = type->parts == 2};

    const double rank = GI_NIFTI_GET(nifti, dims, 0);
    if (rank < 1 || rank > GI_NIFTI_MAX_RANK)
        return GI_BAD_FILE(error, "the NIfTI header is damaged: it has %.0f dimensions", rank);
    double later = 1;
    for (size_t i = 0; i < (size_t)rank; i++) {
        const double length = fmin(GI_NIFTI_GET(nifti, dims, i + 1), LARGEST_COUNT);
        if (length < 1)
            return GI_BAD_FILE(error, "the NIfTI header is damaged: dimension %zu has %.0f points",
                               i + 1, length);
        if (i < 3)
            lattice->size[i] = (size_t)length;
        else
            later = fmin(later * length, LARGEST_COUNT);
    }
    *frames = (size_t)later;
    return GPUIMG_OK;
}

static void place_by_quaternion(const gi_nifti *nifti, gpuimg_volume *volume)
{
    double q[3];
    for (size_t i = 0; i < 3; i++) {
        q[i] = GI_NIFTI_GET(nifti, quaternion, i);
        volume->origin[i] = GI_NIFTI_GET(nifti, quaternion, 3 + i);
    }
    /* The first part is implied. In a half turn it is 0, and rounding must not make it more. */
    const double sum = q[0] * q[0] + q[1] * q[1] + q[2] * q[2];
    const double a = sum > 1 - 1e-7 ? 0 : sqrt(1 - sum);
    const double twice = 2 / (a * a + sum);
    for (size_t axis = 0; axis < 3; axis++) {
        const bool is_mirrored = axis == GI_Z && GI_NIFTI_GET(nifti, spacings, 0) < 0;
        const double step = volume->axes[axis][axis] * (is_mirrored ? -1 : 1);
        const size_t next = (axis + 1) % 3;
        const size_t last = (axis + 2) % 3;
        volume->axes[axis][axis] = step * (1 - twice * (q[next] * q[next] + q[last] * q[last]));
        volume->axes[axis][next] = step * twice * (q[axis] * q[next] + a * q[last]);
        volume->axes[axis][last] = step * twice * (q[axis] * q[last] - a * q[next]);
    }
}

static void place(const gi_nifti *nifti, gpuimg_volume *volume)
{
    volume->unit = gi_nifti_units[(int)GI_NIFTI_GET(nifti, units, 0) & UNIT_MASK];
    volume->is_placed = true;
    for (size_t i = 0; i < 3; i++) {
        const double spacing = fabs(GI_NIFTI_GET(nifti, spacings, i + 1));
        volume->axes[i][i] = spacing > 0 ? spacing : 1;
    }
    if (GI_NIFTI_GET(nifti, codes, 1) > 0) {
        for (size_t i = 0; i < 3; i++) {
            for (size_t axis = 0; axis < 3; axis++)
                volume->axes[axis][i] = GI_NIFTI_GET(nifti, rows, 4 * i + axis);
            volume->origin[i] = GI_NIFTI_GET(nifti, rows, 4 * i + 3);
        }
    } else if (GI_NIFTI_GET(nifti, codes, 0) > 0) {
        place_by_quaternion(nifti, volume);
    }
}

/* Replaces the samples by floats, unless there is no scaling. It applies to both complex parts. */
static gpuimg_status scale(const gi_nifti *nifti, gpuimg_image *samples, gpuimg_error *error)
{
    const double slope = GI_NIFTI_GET(nifti, scaling, 0);
    const double intercept =
        isfinite(GI_NIFTI_GET(nifti, scaling, 1)) ? GI_NIFTI_GET(nifti, scaling, 1) : 0;
    if (slope == 0 || !isfinite(slope) || (slope == 1 && intercept == 0))
        return GPUIMG_OK;
    const bool is_complex = samples->layout.type == GPUIMG_C64;
    const gpuimg_layout layout = {samples->layout.width, samples->layout.height, 1,
                                  is_complex ? GPUIMG_C64 : GPUIMG_F32};
    gpuimg_image scaled;
    GI_TRY(gpuimg_image_alloc(&layout, &scaled, error));
    for (size_t y = 0; y < layout.height; y++) {
        float *row = gi_row(&scaled, y);
        for (size_t i = 0; i < layout.width * (1 + is_complex); i++) {
            const double value =
                is_complex ? ((const float *)gi_row(samples, y))[i] : gi_sample(samples, i, y, 0);
            row[i] = (float)(value * slope + intercept);
        }
    }
    gpuimg_image_free(samples);
    *samples = scaled;
    return GPUIMG_OK;
}

/* A spacing with no unit is taken for seconds. Frequencies are no times. */
static double interval_of(const gi_nifti *nifti)
{
    static const double seconds[UNIT_MASK + 1] = {1, 1, 1e-3, 1e-6};
    const unsigned code = (unsigned)(int)GI_NIFTI_GET(nifti, units, 0) >> UNIT_BITS & UNIT_MASK;
    const double interval = GI_NIFTI_GET(nifti, spacings, GI_NIFTI_TIME_AXIS) * seconds[code];
    return interval > 0 && isfinite(interval) ? interval : 0;
}

/* Only a reader of several volumes takes time points in turn. To others they are data sets. */
static bool takes_each_time(const gpuimg_reader *reader, const gi_nifti *nifti, size_t frames)
{
    return reader->read_volume && !reader->params.dataset && !reader->params.orbital &&
           frames > 1 && (double)frames == GI_NIFTI_GET(nifti, dims, GI_NIFTI_TIME_AXIS);
}

static gpuimg_status read_samples(gpuimg_reader *reader, const nifti_file *file,
                                  gpuimg_host_volume *volume, bool *has_more, gpuimg_error *error)
{
    const gi_nifti *nifti = &file->nifti;
    gpuimg_reader *data = file->pair ? file->pair : reader;
    gi_lattice lattice;
    gi_encoding encoding;
    size_t frames = 0;
    GI_TRY(read_lattice(nifti, &lattice, &frames, &encoding, error));
    place(nifti, &volume->volume);
    const bool is_colour = lattice.size[GI_SET] > 2;
    if (is_colour || !takes_each_time(reader, nifti, frames)) {
        GI_TRY(gi_read_frame(data, &lattice, frames, encoding, volume, error));
        return is_colour ? GPUIMG_OK : scale(nifti, &volume->samples, error);
    }

    const size_t time = reader->volumes;
    GI_TRY(gi_read_next_frame(data, &lattice, frames - time, encoding, volume, error));
    GI_TRY(scale(nifti, &volume->samples, error));
    GI_TRY(gi_metadata_attach(&volume->samples, error));
    volume->samples.metadata->place[GPUIMG_AXIS_TIME] = (gpuimg_coordinate){time, frames};
    volume->samples.metadata->interval = interval_of(nifti);
    *has_more = time + 1 < frames;
    return GPUIMG_OK;
}

static void destroy(gi_shared *shared)
{
    nifti_file *file = (nifti_file *)shared;
    gpuimg_reader_close(file->pair);
    free(file);
}

gpuimg_status gi_nifti_read(gpuimg_reader *reader, gpuimg_host_volume *volume, gpuimg_error *error)
{
    nifti_file *file = (nifti_file *)reader->times;
    if (!file) {
        file = malloc(sizeof *file);
        if (!file)
            return GI_NO_MEMORY(error);
        *file = (nifti_file){.shared = {1, destroy}};
        reader->times = &file->shared;
        GI_TRY(read_header(reader, file, error));
    }
    bool has_more = false;
    gpuimg_status status = read_samples(reader, file, volume, &has_more, error);
    if (file->pair)
        status = gi_name_file(file->pair->path, gi_reader_status(file->pair, status, error), error);
    if (!has_more) {
        gi_shared_release(reader->times);
        reader->times = NULL;
    }
    return status;
}
