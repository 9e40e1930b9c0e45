#include "io/volume/lattice.h"

#include "base/image.h"
#include "io/bytes.h"
#include "io/numbers.h"
#include "io/orient.h"
#include "io/raster.h"

#include <math.h>

#define LARGEST_COUNT 1e15

enum {
    LONGEST_TRAILER = 64, /* of white space, as an editor may leave */
};

gpuimg_status gi_lattice_check_limits(const gpuimg_reader *reader, gi_lattice *lattice,
                                      gpuimg_error *error)
{
    const size_t *size = lattice->size;
    lattice->warnings = reader->params.warnings;
    lattice->keep_u32 = reader->params.keep_u32;
    const size_t sets = lattice->is_complex ? 1 : size[GI_SET];
    GI_TRY(gi_volume_check_limits(reader, (size_t[]){size[GI_X], size[GI_Y], size[GI_Z], sets},
                                  error));
    return gi_volume_choose_set(&reader->params, sets, &lattice->set, error);
}

bool gi_is_count(double number)
{
    return number >= 0 && number < LARGEST_COUNT && number == floor(number);
}

bool gi_lattice_set_size(gi_lattice *lattice, const double counts[3])
{
    for (size_t i = 0; i < 3; i++) {
        if (!gi_is_count(counts[i]))
            return false;
        lattice->size[i] = (size_t)counts[i];
    }
    return true;
}

size_t gi_lattice_count(const gi_lattice *lattice)
{
    const size_t *size = lattice->size;
    return size[GI_X] * size[GI_Y] * size[GI_Z] * size[GI_SET];
}

size_t gi_lattice_bytes(const gi_lattice *lattice, gi_encoding encoding)
{
    const size_t row = lattice->size[lattice->order[0]] * lattice->size[lattice->order[1]];
    return gi_encoded_size(encoding, row) * (gi_lattice_count(lattice) / row);
}

/* Until `complete` has run, complex samples are two channels of floats. */
static gpuimg_layout slices_layout(const gi_lattice *lattice, gpuimg_type type)
{
    const size_t *size = lattice->size;
    return (gpuimg_layout){size[GI_X], size[GI_Y] * size[GI_Z], 1 + lattice->is_complex, type, 0};
}

static void complete(const gi_lattice *lattice, gpuimg_host_volume *volume)
{
    volume->volume.slices = lattice->size[GI_Z];
    if (lattice->is_complex) {
        volume->samples.layout.channels = 1;
        volume->samples.layout.type = GPUIMG_C64;
    }
}

/* A row of `stored` spans the file's two fastest axes. */
static gpuimg_status gather(const gi_lattice *lattice, const gpuimg_image *stored,
                            gpuimg_host_volume *volume, gpuimg_error *error)
{
    size_t steps[GI_AXES] = {0};
    size_t step = gpuimg_type_size(stored->layout.type);
    for (size_t i = 0; i < GI_AXES; i++) {
        steps[lattice->order[i]] = step;
        step = i == 1 ? stored->stride : step * lattice->size[lattice->order[i]];
    }
    gpuimg_image *samples = &volume->samples;
    const gpuimg_layout layout = slices_layout(lattice, stored->layout.type);
    GI_TRY(gpuimg_image_alloc(&layout, samples, error));

    /* Plane by plane, where a plane has x and the faster of the others, which suits the cache. */
    const size_t rows[] = {[GI_Y] = 1, [GI_Z] = lattice->size[GI_Y]};
    const unsigned down = steps[GI_Y] < steps[GI_Z] ? GI_Y : GI_Z;
    const unsigned across = down == GI_Y ? GI_Z : GI_Y;
    gpuimg_image plane = {.layout = layout, .stride = rows[down] * samples->stride};
    plane.layout.height = lattice->size[down];
    for (size_t i = 0; i < lattice->size[across]; i++) {
        const gi_walk walk = {
            .origin = (uint8_t *)stored->data + lattice->set * steps[GI_SET] + i * steps[across],
            .x_step = (ptrdiff_t)steps[GI_X],
            .y_step = (ptrdiff_t)steps[down],
            .channel_step = (ptrdiff_t)steps[GI_SET],
        };
        plane.data = gi_row(samples, i * rows[across]);
        gi_gather(walk, &plane);
    }
    complete(lattice, volume);
    return GPUIMG_OK;
}

static gpuimg_layout stored_layout(const gi_lattice *lattice, gpuimg_type type)
{
    const size_t width = lattice->size[lattice->order[0]] * lattice->size[lattice->order[1]];
    return (gpuimg_layout){width, gi_lattice_count(lattice) / width, 1, type, 0};
}

/* Whether the file's order is the volume's own. */
static bool is_in_order(const gi_lattice *lattice)
{
    const unsigned *space = lattice->order + (lattice->order[0] == GI_SET);
    return space[0] == GI_X && space[1] == GI_Y && space[2] == GI_Z &&
           (lattice->is_complex ? lattice->order[0] == GI_SET : lattice->size[GI_SET] == 1);
}

static gpuimg_status read_halves(const gi_lattice *lattice, gi_source *source, gpuimg_image *stored,
                                 gpuimg_error *error)
{
    gpuimg_layout layout = stored_layout(lattice, GPUIMG_U8);
    GI_TRY(gpuimg_image_alloc(&layout, stored, error));
    for (size_t y = 0; y < layout.height; y++) {
        const uint8_t *bytes = gi_source_peek(source, (layout.width + 1) / 2);
        if (!bytes)
            return GI_TRUNCATED(error, "samples");
        for (size_t x = 0; x < layout.width; x++)
            ((uint8_t *)gi_row(stored, y))[x] = bytes[x / 2] >> 4 * (x % 2) & 15;
        gi_source_consume(source, (layout.width + 1) / 2);
    }
    return GPUIMG_OK;
}

static gpuimg_status read_samples(const gi_lattice *lattice, gi_source *source,
                                  gi_encoding encoding, gpuimg_host_volume *volume,
                                  gpuimg_error *error)
{
    gpuimg_layout layout = {.type = GPUIMG_F32};
    if (!lattice->is_complex)
        gi_encoding_choose_type(encoding, false, &layout);
    const gi_raster raster = {.encoding = encoding};
    if (is_in_order(lattice) && encoding.bits != 4) {
        layout = slices_layout(lattice, layout.type);
        GI_TRY(gi_raster_read(source, raster, &layout, &volume->samples, error));
        complete(lattice, volume);
        return GPUIMG_OK;
    }
    layout = stored_layout(lattice, layout.type);
    gpuimg_image stored = {0};
    gpuimg_status status = encoding.bits == 4
                               ? read_halves(lattice, source, &stored, error)
                               : gi_raster_read(source, raster, &layout, &stored, error);
    if (status == GPUIMG_OK)
        status = gather(lattice, &stored, volume, error);
    gpuimg_image_free(&stored);
    return status;
}

gpuimg_status gi_lattice_read(const gi_lattice *lattice, gi_source *source, gi_encoding encoding,
                              gpuimg_host_volume *volume, gpuimg_error *error)
{
    GI_TRY(read_samples(lattice, source, encoding, volume, error));
    if (lattice->is_complex)
        return GPUIMG_OK;
    return gi_numbers_load(
        &volume->samples, encoding, NULL,
        GPUIMG_READ_PARAMS(.warnings = lattice->warnings, .keep_u32 = lattice->keep_u32), error);
}

gpuimg_status gi_lattice_check_end(const gi_lattice *lattice, gi_source *source,
                                   gpuimg_error *error)
{
    /* Reading to the end also makes a gzip stream show its checksum. */
    for (size_t i = 0; i < LONGEST_TRAILER && gi_is_space(gi_source_at(source, 0)); i++)
        gi_source_consume(source, 1);
    if (gi_source_at(source, 0) != GI_END)
        return GI_BAD_FILE(
            error,
            "more data follow the %zu samples that the header declares; check its sizes and type",
            gi_lattice_count(lattice));
    return GPUIMG_OK;
}

gpuimg_status gi_lattice_arrange(const gi_lattice *lattice, const float *values,
                                 gpuimg_host_volume *volume, gpuimg_error *error)
{
    gpuimg_image stored = {.layout = stored_layout(lattice, GPUIMG_F32), .data = (void *)values};
    stored.stride = gi_row_bytes(&stored.layout);
    return gather(lattice, &stored, volume, error);
}
