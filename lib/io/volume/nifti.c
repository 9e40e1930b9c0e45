/* NIfTI-1 and NIfTI-2 in one file: a header, any extensions, and the samples with x fastest. */
#include "base/image.h"
#include "base/size.h"
#include "base/vector.h"
#include "io/volume/binary.h"
#include "io/volume/write.h"

#include <math.h>
#include <string.h>

#define LARGEST_COUNT 1e15

/* Both versions have the same fields, in other places and types. */
static const struct version {
    size_t size;
    size_t magic_offset;
    char magic[9];
    gi_field dims, type, bits, spacings, data_offset;
    gi_field scaling; /* the slope and the intercept */
    gi_field units;
    gi_field codes;      /* of the qform and the sform; 0 if it is absent */
    gi_field quaternion; /* b, c and d, and then the qform's origin */
    gi_field rows;       /* of the sform, with four numbers each */
} versions[] = {
    {
        .size = 348,
        .magic_offset = 344,
        .magic = "n+1",
        .dims = {40, GI_SIGNED, 16},
        .type = {70, GI_SIGNED, 16},
        .bits = {72, GI_SIGNED, 16},
        .spacings = {76, GI_FLOAT, 32},
        .data_offset = {108, GI_FLOAT, 32},
        .scaling = {112, GI_FLOAT, 32},
        .units = {123, GI_UNSIGNED, 8},
        .codes = {252, GI_SIGNED, 16},
        .quaternion = {256, GI_FLOAT, 32},
        .rows = {280, GI_FLOAT, 32},
    },
    {
        .size = 540,
        .magic_offset = 4,
        .magic = "n+2\0\r\n\x1a\n",
        .dims = {16, GI_SIGNED, 64},
        .type = {12, GI_SIGNED, 16},
        .bits = {14, GI_SIGNED, 16},
        .spacings = {104, GI_FLOAT, 64},
        .data_offset = {168, GI_SIGNED, 64},
        .scaling = {176, GI_FLOAT, 64},
        .units = {500, GI_SIGNED, 32},
        .codes = {344, GI_SIGNED, 32},
        .quaternion = {352, GI_FLOAT, 64},
        .rows = {400, GI_FLOAT, 64},
    },
};

static const gi_field header_size = {0, GI_SIGNED, 32};

enum {
    MAGIC_SIZE = 4,
    EXTENSION_FLAG_SIZE = 4, /* between the header and the earliest samples */
    MAX_RANK = 7,
    SPACE_UNIT_MASK = 7,
    LAST_SPACE_UNIT = 3,
    ALIGNED = 2, /* the code of coordinates that are those of another file */
};

static const struct type {
    int code;
    gi_encoding encoding;
    unsigned parts; /* 2 for complex values, and 3 or 4 for colours */
} types[] = {
    {2, {GI_UNSIGNED, 8}, 1},    {4, {GI_SIGNED, 16}, 1},     {8, {GI_SIGNED, 32}, 1},
    {16, {GI_FLOAT, 32}, 1},     {32, {GI_FLOAT, 32}, 2},     {64, {GI_FLOAT, 64}, 1},
    {128, {GI_UNSIGNED, 8}, 3},  {256, {GI_SIGNED, 8}, 1},    {512, {GI_UNSIGNED, 16}, 1},
    {768, {GI_UNSIGNED, 32}, 1}, {1024, {GI_SIGNED, 64}, 1},  {1280, {GI_UNSIGNED, 64}, 1},
    {1792, {GI_FLOAT, 64}, 2},   {2304, {GI_UNSIGNED, 8}, 4},
};

/* In metres, by their codes. */
static const double units[SPACE_UNIT_MASK + 1] = {0, 1, 1e-3, 1e-6};

struct nifti {
    gi_header header;
    const struct version *version;
};

#define GET(nifti, field, index) gi_field_get(&(nifti)->header, (nifti)->version->field, index)
#define SET(nifti, field, index, value) \
    gi_field_set(&(nifti)->header, (nifti)->version->field, index, value)

static const struct version *find_version(gi_source *source)
{
    for (const struct version *v = versions; v < versions + GI_COUNT(versions); v++)
        if (gi_source_holds(source, v->magic_offset, v->magic, MAGIC_SIZE))
            return v;
    return NULL;
}

bool gi_is_nifti(gi_source *source)
{
    return find_version(source) != NULL;
}

static gpuimg_status read_header(gi_source *source, struct nifti *nifti, gpuimg_error *error)
{
    const struct version *version = nifti->version = find_version(source);
    gi_header *header = &nifti->header;
    if (!version || !gi_source_read(source, header->bytes, version->size))
        return GI_TRUNCATED(error, "header");
    header->is_big_endian = header->bytes[0] == 0;
    const double offset = GET(nifti, data_offset, 0);
    if (gi_field_get(header, header_size, 0) != (double)version->size || !(offset < LARGEST_COUNT))
        return GI_BAD_FILE(error, "the NIfTI header is damaged: its size or offset is invalid");
    const double skipped = fmax(offset - (double)version->size, EXTENSION_FLAG_SIZE);
    return gi_source_skip(source, (uint64_t)skipped) ? GPUIMG_OK : GI_TRUNCATED(error, "header");
}

/* Time and all later dimensions count frames together. */
static gpuimg_status read_lattice(const struct nifti *nifti, gi_lattice *lattice, size_t *frames,
                                  gi_encoding *encoding, gpuimg_error *error)
{
    const struct type *type = types;
    while (type->code != GET(nifti, type, 0))
        if (++type == types + GI_COUNT(types))
            return GI_BAD_FILE(error, "NIfTI's data type %.0f is not supported; save it as float32",
                               GET(nifti, type, 0));
    *encoding = type->encoding;
    encoding->big_endian = nifti->header.is_big_endian;
    *lattice = (gi_lattice){.size = {1, 1, 1, type->parts},
                            .order = {GI_SET, GI_X, GI_Y, GI_Z},
                            .is_complex = type->parts == 2};

    const double rank = GET(nifti, dims, 0);
    if (rank < 1 || rank > MAX_RANK)
        return GI_BAD_FILE(error, "the NIfTI header is damaged: it has %.0f dimensions", rank);
    double later = 1;
    for (size_t i = 0; i < (size_t)rank; i++) {
        const double length = fmin(GET(nifti, dims, i + 1), LARGEST_COUNT);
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

static void place_by_quaternion(const struct nifti *nifti, gpuimg_volume *volume)
{
    double q[3];
    for (size_t i = 0; i < 3; i++) {
        q[i] = GET(nifti, quaternion, i);
        volume->origin[i] = GET(nifti, quaternion, 3 + i);
    }
    /* The first part is implied. In a half turn it is 0, and rounding must not make it more. */
    const double sum = q[0] * q[0] + q[1] * q[1] + q[2] * q[2];
    const double a = sum > 1 - 1e-7 ? 0 : sqrt(1 - sum);
    const double twice = 2 / (a * a + sum);
    for (size_t axis = 0; axis < 3; axis++) {
        const bool is_mirrored = axis == GI_Z && GET(nifti, spacings, 0) < 0;
        const double step = volume->axes[axis][axis] * (is_mirrored ? -1 : 1);
        const size_t next = (axis + 1) % 3;
        const size_t last = (axis + 2) % 3;
        volume->axes[axis][axis] = step * (1 - twice * (q[next] * q[next] + q[last] * q[last]));
        volume->axes[axis][next] = step * twice * (q[axis] * q[next] + a * q[last]);
        volume->axes[axis][last] = step * twice * (q[axis] * q[last] - a * q[next]);
    }
}

static void place(const struct nifti *nifti, gpuimg_volume *volume)
{
    volume->unit = units[(int)GET(nifti, units, 0) & SPACE_UNIT_MASK];
    volume->is_placed = true;
    for (size_t i = 0; i < 3; i++) {
        const double spacing = fabs(GET(nifti, spacings, i + 1));
        volume->axes[i][i] = spacing > 0 ? spacing : 1;
    }
    if (GET(nifti, codes, 1) > 0) {
        for (size_t i = 0; i < 3; i++) {
            for (size_t axis = 0; axis < 3; axis++)
                volume->axes[axis][i] = GET(nifti, rows, 4 * i + axis);
            volume->origin[i] = GET(nifti, rows, 4 * i + 3);
        }
    } else if (GET(nifti, codes, 0) > 0) {
        place_by_quaternion(nifti, volume);
    }
}

/* Replaces the samples by floats, unless there is no scaling. It applies to both complex parts. */
static gpuimg_status scale(const struct nifti *nifti, gpuimg_image *samples, gpuimg_error *error)
{
    const double slope = GET(nifti, scaling, 0);
    const double intercept = isfinite(GET(nifti, scaling, 1)) ? GET(nifti, scaling, 1) : 0;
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

gpuimg_status gi_nifti_read(gpuimg_reader *reader, gpuimg_host_volume *volume, gpuimg_error *error)
{
    struct nifti nifti;
    GI_TRY(read_header(&reader->source, &nifti, error));
    gi_lattice lattice;
    gi_encoding encoding;
    size_t frames = 0;
    GI_TRY(read_lattice(&nifti, &lattice, &frames, &encoding, error));
    place(&nifti, &volume->volume);
    GI_TRY(gi_read_frame(reader, &lattice, frames, encoding, volume, error));
    const bool is_colour = lattice.size[GI_SET] > 2;
    return is_colour ? GPUIMG_OK : scale(&nifti, &volume->samples, error);
}

static int code_of(gpuimg_type type)
{
    const unsigned parts = type == GPUIMG_C64 ? 2 : 1;
    const gi_encoding encoding = gi_encoding_of(parts == 2 ? GPUIMG_F32 : type);
    for (const struct type *t = types; t < types + GI_COUNT(types); t++)
        if (t->parts == parts && t->encoding.kind == encoding.kind &&
            t->encoding.bits == encoding.bits)
            return t->code;
    return 0;
}

/* Only the sform is written, since the qform cannot hold skewed axes. */
static void set_placement(struct nifti *nifti, const gpuimg_volume *volume)
{
    size_t unit = volume->unit > 0;
    while (unit > 0 && unit < LAST_SPACE_UNIT && units[unit] > 1.001 * volume->unit)
        unit++;
    const gpuimg_volume scaled = gi_volume_in_unit(volume, units[unit]);
    SET(nifti, units, 0, (double)unit);
    SET(nifti, codes, 1, ALIGNED);
    for (size_t i = 0; i < 3; i++) {
        SET(nifti, spacings, i + 1, gi_length(gi_vector_of(scaled.axes[i])));
        for (size_t axis = 0; axis < 3; axis++)
            SET(nifti, rows, 4 * i + axis, scaled.axes[axis][i]);
        SET(nifti, rows, 4 * i + 3, scaled.origin[i]);
    }
}

gpuimg_status gi_nifti_write(gpuimg_writer *writer, const gpuimg_host_volume *volume,
                             gpuimg_error *error)
{
    bool is_large = false;
    for (size_t i = 0; i < 3; i++)
        is_large |= gi_volume_size(volume, i) > INT16_MAX;
    const struct version *version = &versions[is_large];
    struct nifti nifti = {.version = version};
    const size_t size = version->size + EXTENSION_FLAG_SIZE;
    const gpuimg_type type = volume->samples.layout.type;
    gi_field_set(&nifti.header, header_size, 0, (double)version->size);
    memcpy(nifti.header.bytes + version->magic_offset, version->magic, sizeof version->magic - 1);
    for (size_t i = 0; i <= MAX_RANK; i++) {
        SET(&nifti, dims, i, i == 0 ? 3 : i <= 3 ? (double)gi_volume_size(volume, i - 1) : 1);
        SET(&nifti, spacings, i, 1);
    }
    SET(&nifti, type, 0, code_of(type));
    SET(&nifti, bits, 0, 8.0 * (double)gpuimg_type_size(type));
    SET(&nifti, data_offset, 0, (double)size);
    SET(&nifti, scaling, 0, 1);
    set_placement(&nifti, &volume->volume);
    return gi_write_frame(writer, &nifti.header, size, &volume->samples, error);
}
