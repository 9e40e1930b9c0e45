/* MRC2014 and CCP4 maps: a header of 1024 bytes, an extended header, and the samples. */
#include "base/image.h"
#include "base/size.h"
#include "base/vector.h"
#include "io/volume/binary.h"
#include "io/volume/write.h"

#include <math.h>
#include <string.h>

#define FIELD(offset, kind) ((gi_field){offset, kind, 32})

/* Sizes and starts are listed for columns, rows and sections, and the rest for x, y and z. */
#define SIZES FIELD(0, GI_SIGNED)
#define MODE FIELD(12, GI_SIGNED)
#define STARTS FIELD(16, GI_SIGNED)
#define INTERVALS FIELD(28, GI_SIGNED)
#define CELL_LENGTHS FIELD(40, GI_FLOAT)
#define CELL_ANGLES FIELD(52, GI_FLOAT)
#define AXIS_ORDER FIELD(64, GI_SIGNED)
#define STATISTICS FIELD(76, GI_FLOAT) /* the minimum, the maximum and the mean */
#define SPACE_GROUP FIELD(88, GI_SIGNED)
#define EXTENDED_SIZE FIELD(92, GI_SIGNED)
#define SKEW_FLAG FIELD(96, GI_SIGNED)
#define VERSION FIELD(108, GI_SIGNED)
#define IMOD_STAMP FIELD(152, GI_SIGNED) /* followed by IMOD's flags */
#define ORIGIN FIELD(196, GI_FLOAT)
#define DEVIATION FIELD(216, GI_FLOAT)

enum {
    HEADER_SIZE = 1024,
    MAP_OFFSET = 208,
    MACHINE_OFFSET = 212,
    BIG_ENDIAN_MACHINE = 0x11,
    LITTLE_ENDIAN_MACHINE = 0x44,
    MRC2014 = 20140,
    IMOD = 1146047817,
    IMOD_SIGNED_BYTES = 1,
    FIRST_STACK_GROUP = 401, /* 400 more than a space group marks a stack of volumes */
    LAST_STACK_GROUP = 630,
};

static const struct mode {
    int number;
    gi_encoding encoding;
    unsigned parts; /* 2 for complex values, and 3 for RGB */
} modes[] = {
    {0, {GI_SIGNED, 8}, 1},  {1, {GI_SIGNED, 16}, 1},   {2, {GI_FLOAT, 32}, 1},
    {3, {GI_SIGNED, 16}, 2}, {4, {GI_FLOAT, 32}, 2},    {6, {GI_UNSIGNED, 16}, 1},
    {12, {GI_FLOAT, 16}, 1}, {16, {GI_UNSIGNED, 8}, 3}, {101, {GI_UNSIGNED, 4}, 1},
};

/* Returns whether the header lists 1, 2 and 3 in some order. */
static bool find_axis_order(const gi_header *header, unsigned order[3])
{
    unsigned seen = 0;
    for (size_t i = 0; i < 3; i++) {
        const double axis = gi_field_get(header, AXIS_ORDER, i);
        if (axis < 1 || axis > 3)
            return false;
        order[i] = (unsigned)axis - 1;
        seen |= 1U << order[i];
    }
    return seen == 7;
}

/* The order of the axes tells the byte order better than the machine stamp, which may be absent. */
static bool find_byte_order(gi_header *header)
{
    for (int is_big = 0; is_big < 2; is_big++) {
        header->is_big_endian = is_big;
        if (find_axis_order(header, (unsigned[3]){0}))
            return true;
    }
    header->is_big_endian = header->bytes[MACHINE_OFFSET] == BIG_ENDIAN_MACHINE;
    return false;
}

bool gi_is_mrc(gi_source *source)
{
    gi_header header = {0};
    const uint8_t *bytes = gi_source_peek(source, MACHINE_OFFSET);
    if (!bytes)
        return false;
    memcpy(header.bytes, bytes, MACHINE_OFFSET);
    /* A text may have that word too, but it has no zero bytes, as the mode has. */
    const bool is_marked = memcmp(bytes + MAP_OFFSET, "MAP", 3) == 0 && bytes[MODE.offset + 1] == 0;
    return find_byte_order(&header) || is_marked;
}

/* MRC2014 makes bytes signed. Older files have unsigned ones, and IMOD says which its own are. */
static bool has_unsigned_bytes(const gi_header *header)
{
    if (gi_field_get(header, IMOD_STAMP, 0) == IMOD)
        return !((int)gi_field_get(header, IMOD_STAMP, 1) & IMOD_SIGNED_BYTES);
    return gi_field_get(header, STATISTICS, 0) >= 0 && gi_field_get(header, STATISTICS, 1) > 127;
}

static gpuimg_status read_lattice(const gi_header *header, gi_lattice *lattice,
                                  gi_encoding *encoding, gpuimg_error *error)
{
    const double number = gi_field_get(header, MODE, 0);
    const struct mode *mode = modes;
    while (mode->number != number)
        if (++mode == modes + GI_COUNT(modes))
            return GI_BAD_FILE(error, "MRC's mode %.0f is not supported; save the map in mode 2",
                               number);
    *encoding = mode->encoding;
    encoding->big_endian = header->is_big_endian;
    if (number == 0 && has_unsigned_bytes(header))
        encoding->kind = GI_UNSIGNED;

    *lattice = (gi_lattice){.order = {GI_SET, GI_X, GI_Y, GI_Z}, .is_complex = mode->parts == 2};
    lattice->size[GI_SET] = mode->parts;
    /* Some programs leave the order blank. */
    bool is_blank = true;
    for (size_t i = 0; i < 3; i++)
        is_blank &= gi_field_get(header, AXIS_ORDER, i) == 0;
    if (!is_blank && !find_axis_order(header, lattice->order + 1))
        return GI_BAD_FILE(error, "the MRC header is damaged: its axes are not 1, 2 and 3");
    for (size_t i = 0; i < 3; i++)
        lattice->size[lattice->order[i + 1]] = (size_t)fmax(gi_field_get(header, SIZES, i), 0);
    return GPUIMG_OK;
}

/* Takes the number of volumes in a stack out of the lattice's sections. */
static size_t count_frames(const gi_header *header, gi_lattice *lattice)
{
    const double group = gi_field_get(header, SPACE_GROUP, 0);
    const size_t depth = (size_t)fmax(gi_field_get(header, INTERVALS, 2), 0);
    size_t *sections = &lattice->size[lattice->order[3]];
    if (group < FIRST_STACK_GROUP || group > LAST_STACK_GROUP || depth == 0 || *sections < depth ||
        *sections % depth != 0)
        return 1;
    const size_t frames = *sections / depth;
    *sections = depth;
    return frames;
}

/* The directions of the cell's edges: a lies along x, and b in the plane of x and y. */
static void find_directions(const gi_header *header, double directions[3][3])
{
    double cosines[3];
    for (size_t i = 0; i < 3; i++) {
        const double angle = gi_field_get(header, CELL_ANGLES, i);
        cosines[i] = angle == 0 || angle == 90 ? 0 : cos(angle * M_PI / 180);
    }
    const double sine = sqrt(1 - cosines[2] * cosines[2]);
    const double y = (cosines[0] - cosines[1] * cosines[2]) / sine;
    const double z = sqrt(fmax(1 - cosines[1] * cosines[1] - y * y, 0));
    const double found[3][3] = {{1, 0, 0}, {cosines[2], sine, 0}, {cosines[1], y, z}};
    memcpy(directions, found, sizeof found);
}

/* The origin field places a map from microscopy, and the start indices a crystal's. */
static void place(const gi_header *header, const gi_lattice *lattice, gpuimg_volume *volume)
{
    double steps[3];
    bool has_origin = false;
    for (size_t i = 0; i < 3; i++) {
        const double intervals = gi_field_get(header, INTERVALS, i);
        steps[i] = gi_field_get(header, CELL_LENGTHS, i) /
                   (intervals > 0 ? intervals : (double)lattice->size[i]);
        volume->origin[i] = gi_field_get(header, ORIGIN, i);
        has_origin |= volume->origin[i] != 0;
    }
    volume->unit = steps[0] > 0 ? GI_ANGSTROM : 0;
    volume->is_placed = steps[0] > 0 || has_origin;
    find_directions(header, volume->axes);
    for (size_t i = 0; i < 3; i++) {
        const unsigned axis = lattice->order[i + 1];
        const double step = !(steps[0] > 0) ? 1 : steps[axis] > 0 ? steps[axis] : steps[0];
        const double start = has_origin ? 0 : gi_field_get(header, STARTS, i);
        for (size_t k = 0; k < 3; k++) {
            volume->axes[axis][k] *= step;
            volume->origin[k] += start * volume->axes[axis][k];
        }
    }
}

gpuimg_status gi_mrc_read(gpuimg_reader *reader, gpuimg_host_volume *volume, gpuimg_error *error)
{
    gi_header header;
    if (!gi_source_read(&reader->source, header.bytes, HEADER_SIZE))
        return GI_TRUNCATED(error, "header");
    find_byte_order(&header);
    gi_lattice lattice;
    gi_encoding encoding;
    GI_TRY(read_lattice(&header, &lattice, &encoding, error));
    const size_t frames = count_frames(&header, &lattice);
    place(&header, &lattice, &volume->volume);

    const double extended_size = gi_field_get(&header, EXTENDED_SIZE, 0);
    if (extended_size < 0 || !gi_source_skip(&reader->source, (uint64_t)extended_size))
        return GI_TRUNCATED(error, "extended header");
    GI_TRY(gi_read_frame(reader, &lattice, frames, encoding, volume, error));
    if (gi_field_get(&header, SKEW_FLAG, 0) == 1)
        gi_warn(&reader->params.warnings, "the map has CCP4's skew transformation, which was not "
                                          "applied; check where it lies beside a model");
    return GPUIMG_OK;
}

/* A maximum below the minimum, a lower mean still and a negative deviation mean "not known". */
static void set_statistics(gi_header *header, const gpuimg_image *samples)
{
    const gpuimg_layout *layout = &samples->layout;
    const bool is_real = layout->type != GPUIMG_C64;
    const double first = is_real ? gi_sample(samples, 0, 0, 0) : NAN;
    double low = first;
    double high = first;
    double sum = 0; /* both sums are of differences from the first sample */
    double squares = 0;
    for (size_t y = 0; is_real && y < layout->height; y++) {
        for (size_t x = 0; x < layout->width; x++) {
            const double value = gi_sample(samples, x, y, 0);
            low = value < low ? value : low;
            high = value > high ? value : high;
            sum += value - first;
            squares += (value - first) * (value - first);
        }
    }
    const double count = (double)layout->width * (double)layout->height;
    const double shift = sum / count;
    const bool is_known = isfinite(first + shift);
    gi_field_set(header, STATISTICS, 0, is_known ? low : 0);
    gi_field_set(header, STATISTICS, 1, is_known ? high : -1);
    gi_field_set(header, STATISTICS, 2, is_known ? first + shift : -2);
    gi_field_set(header, DEVIATION, 0,
                 is_known ? sqrt(fmax(squares / count - shift * shift, 0)) : -1);
}

gpuimg_status gi_mrc_write(gpuimg_writer *writer, const gpuimg_host_volume *volume,
                           gpuimg_error *error)
{
    const gpuimg_type type = volume->samples.layout.type;
    const gpuimg_volume scaled = gi_volume_in_unit(&volume->volume, GI_ANGSTROM);
    gi_lattice lattice = {.order = {GI_SET, GI_X, GI_Y, GI_Z}};
    gi_header header = {0};
    for (size_t i = 0; i < 3; i++) {
        const double size = (double)(lattice.size[i] = gi_volume_size(volume, i));
        const double cosine = gi_dot(gi_unit(gi_vector_of(scaled.axes[(i + 1) % 3])),
                                     gi_unit(gi_vector_of(scaled.axes[(i + 2) % 3])));
        gi_field_set(&header, SIZES, i, size);
        gi_field_set(&header, INTERVALS, i, size);
        gi_field_set(&header, CELL_LENGTHS, i, size * gi_length(gi_vector_of(scaled.axes[i])));
        gi_field_set(&header, CELL_ANGLES, i, acos(cosine) * 180 / M_PI);
        gi_field_set(&header, AXIS_ORDER, i, (double)i + 1);
        gi_field_set(&header, ORIGIN, i, scaled.origin[i]);
    }
    gi_field_set(&header, MODE, 0, type == GPUIMG_U16 ? 6 : type == GPUIMG_C64 ? 4 : 2);
    gi_field_set(&header, SPACE_GROUP, 0, 1);
    gi_field_set(&header, VERSION, 0, MRC2014);
    memcpy(header.bytes + MAP_OFFSET, (uint8_t[]){'M', 'A', 'P', ' '}, 4);
    memset(header.bytes + MACHINE_OFFSET, LITTLE_ENDIAN_MACHINE, 2);
    set_statistics(&header, &volume->samples);

    gpuimg_volume stored = {0};
    place(&header, &lattice, &stored);
    gi_warn_of_lost_axes(writer, &scaled, &stored);
    return gi_write_frames(writer, &header, HEADER_SIZE, &volume->samples, 1, error);
}
