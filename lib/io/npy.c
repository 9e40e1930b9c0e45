/* NumPy's array files: a Python dictionary as text, then the samples. */
#include "base/image.h"
#include "base/size.h"
#include "io/bytes.h"
#include "io/formats.h"
#include "io/numbers.h"
#include "io/orient.h"
#include "io/raster.h"
#include "io/volume/lattice.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "\x93NUMPY"

enum {
    VERSION_OFFSET = sizeof MAGIC - 1,
    LENGTH_OFFSET = VERSION_OFFSET + 2,
    LONGEST_HEADER = 1 << 16,
    WRITTEN_HEADER = 128, /* NumPy aligns the samples to 64 bytes */
    MAX_AXES = 3,
};

struct array {
    gi_encoding encoding;
    bool is_bool;
    bool is_complex; /* the encoding is that of each part */
    bool is_fortran;
    size_t axes;
    size_t shape[MAX_AXES];
};

static const char *skip_space(const char *text)
{
    while (gi_is_space(*text))
        text++;
    return text;
}

/* The text of the dictionary from a key's value on; empty if the key is missing. */
static const char *value_of(const char *dictionary, const char *key)
{
    const char *found = strstr(dictionary, key);
    const char *colon = found ? strchr(found, ':') : NULL;
    return colon ? skip_space(colon + 1) : "";
}

static gpuimg_status parse_type(const char *value, struct array *array, gpuimg_error *error)
{
    char order = 0;
    char kind = 0;
    char size[3] = {0};
    if (sscanf(value, "%*['\"]%c%c%2[0-9]", &order, &kind, size) == 3 && strchr("<>|=", order)) {
        array->is_bool = kind == 'b';
        array->is_complex = kind == 'c';
        array->encoding = (gi_encoding){
            .kind = kind == 'f' || kind == 'c' ? GI_FLOAT
                    : kind == 'i'              ? GI_SIGNED
                                               : GI_UNSIGNED,
            .bits = (array->is_complex ? 4 : 8) * (unsigned)strtoul(size, NULL, 10),
            .big_endian = order == '>' || (order == '=' && GI_HOST_IS_BIG_ENDIAN),
        };
        if (array->is_bool ? array->encoding.bits == 8
                           : strchr("uifc", kind) && gi_encoding_is_supported(array->encoding))
            return GPUIMG_OK;
    }
    return GI_BAD_FILE(error, "the array's type is not supported; save it as integers or floats "
                              "of up to 64 bits");
}

static bool parse_shape(const char *value, struct array *array)
{
    if (*value != '(')
        return false;
    for (value = skip_space(value + 1); gi_is_digit(*value); array->axes++) {
        char *end = NULL;
        const unsigned long long length = strtoull(value, &end, 10);
        if (array->axes < MAX_AXES)
            array->shape[array->axes] = length < SIZE_MAX ? (size_t)length : SIZE_MAX;
        /* Python 2 wrote an L after long integers. */
        value = end + strspn(end, "L, ");
    }
    return *value == ')';
}

static gpuimg_status parse_dictionary(const char *text, struct array *array, gpuimg_error *error)
{
    const char *type = value_of(text, "descr");
    const char *order = value_of(text, "fortran_order");
    array->is_fortran = *order == 'T';
    if (!*type || (*order != 'T' && *order != 'F') || !parse_shape(value_of(text, "shape"), array))
        return GI_BAD_FILE(error, "the NPY header is damaged");
    return parse_type(type, array, error);
}

static gpuimg_status check_image(struct array *array, gpuimg_error *error)
{
    if (array->axes < 2 || array->axes > MAX_AXES)
        return GI_BAD_FILE(error, "the array is %zu-dimensional; reshape it to (H, W) or (H, W, C)",
                           array->axes);
    if (array->axes == 2)
        array->shape[2] = 1;
    if (array->shape[2] > 4)
        return GI_BAD_FILE(error,
                           "an array of shape (%zu, %zu, %zu) is no image; give a volume to "
                           "gpuimg isosurface, or save one slice, or put 1 to 4 channels last",
                           array->shape[0], array->shape[1], array->shape[2]);
    if (array->is_complex)
        return GI_BAD_FILE(error, "the array is complex; save its real part or its magnitude");
    return GPUIMG_OK;
}

static gpuimg_status read_header(gi_source *source, struct array *array, gpuimg_error *error)
{
    const int version = gi_source_at(source, VERSION_OFFSET);
    const size_t length_size = version == 1 ? 2 : 4;
    uint8_t prefix[LENGTH_OFFSET + 4];
    if (!gi_source_read(source, prefix, LENGTH_OFFSET + length_size))
        return GI_TRUNCATED(error, "header");
    if (version < 1 || version > 3)
        return GI_BAD_FILE(error, "NPY version %d is not supported; 1 to 3 are", version);
    const size_t length = gi_load_little(prefix + LENGTH_OFFSET, length_size);
    if (length > LONGEST_HEADER)
        return GI_BAD_FILE(error, "the NPY header is damaged");

    char *text = calloc(length + 1, 1);
    if (!text)
        return GI_NO_MEMORY(error);
    const gpuimg_status status = gi_source_read(source, text, length)
                                     ? parse_dictionary(text, array, error)
                                     : GI_TRUNCATED(error, "header");
    free(text);
    return status;
}

/* In Fortran's order the file holds each channel in turn, column by column. */
static gpuimg_status read_columns(gi_source *source, gi_raster raster, const gpuimg_layout *layout,
                                  gpuimg_image *image, gpuimg_error *error)
{
    gpuimg_layout transposed = *layout;
    transposed.width = layout->height;
    transposed.height = layout->width * layout->channels;
    transposed.channels = 1;
    gpuimg_image columns = {0};
    gpuimg_status status = gi_raster_read(source, raster, &transposed, &columns, error);
    if (status == GPUIMG_OK)
        status = gpuimg_image_alloc(layout, image, error);
    if (status == GPUIMG_OK) {
        const gi_walk walk = {
            .origin = columns.data,
            .x_step = (ptrdiff_t)columns.stride,
            .y_step = (ptrdiff_t)gpuimg_type_size(layout->type),
            .channel_step = (ptrdiff_t)(columns.stride * layout->width),
        };
        gi_gather(walk, image);
    }
    gpuimg_image_free(&columns);
    return status;
}

/* To NumPy any nonzero byte is true. */
static void make_boolean(gpuimg_image *image)
{
    image->layout.maxval = 1;
    const size_t count = gi_row_bytes(&image->layout);
    for (size_t y = 0; y < image->layout.height; y++) {
        uint8_t *row = gi_row(image, y);
        for (size_t i = 0; i < count; i++)
            row[i] = row[i] != 0;
    }
}

gpuimg_status gi_npy_read(gpuimg_reader *reader, gpuimg_image *image, gpuimg_error *error)
{
    struct array array = {0};
    GI_TRY(read_header(&reader->source, &array, error));
    GI_TRY(check_image(&array, error));
    gpuimg_layout layout = {
        .height = array.shape[0],
        .width = array.shape[1],
        .channels = (unsigned)array.shape[2],
    };
    gi_encoding_choose_type(array.encoding, reader->params.keep_f64, &layout);
    GI_TRY(gi_reader_check_limits(reader, &layout, error));

    const gi_raster raster = {.encoding = array.encoding};
    GI_TRY(array.is_fortran ? read_columns(&reader->source, raster, &layout, image, error)
                            : gi_raster_read(&reader->source, raster, &layout, image, error));
    if (array.is_bool)
        make_boolean(image);
    return gi_numbers_load(image, array.encoding, NULL, &reader->params, error);
}

gpuimg_status gi_npy_read_volume(gpuimg_reader *reader, gpuimg_host_volume *volume,
                                 gpuimg_error *error)
{
    struct array array = {0};
    GI_TRY(read_header(&reader->source, &array, error));
    if (array.axes != 3)
        return GI_BAD_FILE(
            error, "the array is %zu-dimensional, not a volume; save one of shape (Z, Y, X)",
            array.axes);
    gi_lattice lattice = {
        .size = {array.shape[2], array.shape[1], array.shape[0], 1 + array.is_complex},
        .order = {GI_SET, array.is_fortran ? GI_Z : GI_X, GI_Y, array.is_fortran ? GI_X : GI_Z},
        .is_complex = array.is_complex,
    };
    GI_TRY(gi_lattice_check_limits(reader, &lattice, error));
    GI_TRY(gi_lattice_read(&lattice, &reader->source, array.encoding, volume, error));
    if (array.is_bool)
        make_boolean(&volume->samples);
    return gi_lattice_check_end(&lattice, &reader->source, error);
}

/* `slices` is 0 for an image. */
static gpuimg_status write_array(const gpuimg_writer *writer, const gi_stored *stored,
                                 size_t slices, gpuimg_error *error)
{
    static const char kinds[] = {[GI_UNSIGNED] = 'u', [GI_SIGNED] = 'i', [GI_FLOAT] = 'f'};
    const gpuimg_image *image = &stored->image;
    const gpuimg_layout *layout = &image->layout;
    const bool is_complex = layout->type == GPUIMG_C64;
    const unsigned size = (unsigned)gpuimg_type_size(layout->type);
    char last[32] = "";
    if (slices || layout->channels > 1)
        snprintf(last, sizeof last, ", %zu", slices ? layout->width : layout->channels);

    char header[WRITTEN_HEADER] = MAGIC "\1";
    gi_store_little((uint8_t *)header + LENGTH_OFFSET, 2, WRITTEN_HEADER - LENGTH_OFFSET - 2);
    char *text = header + LENGTH_OFFSET + 2;
    const size_t capacity = (size_t)(header + sizeof header - text);
    const size_t length = (size_t)snprintf(
        text, capacity, "{'descr': '%c%c%u', 'fortran_order': False, 'shape': (%zu, %zu%s), }",
        size == 1 ? '|' : '<', is_complex ? 'c' : kinds[stored->encoding.kind], size,
        slices ? slices : layout->height, slices ? layout->height / slices : layout->width, last);
    memset(text + length, ' ', capacity - length);
    text[capacity - 1] = '\n';

    gpuimg_image parts = *image;
    if (is_complex)
        parts.layout =
            (gpuimg_layout){2 * layout->width, layout->height, layout->channels, GPUIMG_F32};
    gi_raster raster = {.encoding = gi_encoding_of(parts.layout.type)};
    raster.encoding.big_endian = false;
    GI_TRY(gi_write_all(writer->output.fd, header, sizeof header, error));
    return gi_raster_write(writer->output.fd, raster, &parts, error);
}

gpuimg_status gi_npy_write(gpuimg_writer *writer, const gpuimg_image *image, gpuimg_error *error)
{
    gi_stored stored;
    gpuimg_status status = gi_numbers_store(image, false, &stored, error);
    if (status == GPUIMG_OK)
        status = write_array(writer, &stored, 0, error);
    gpuimg_image_free(&stored.image);
    return status;
}

gpuimg_status gi_npy_write_volume(gpuimg_writer *writer, const gpuimg_host_volume *volume,
                                  gpuimg_error *error)
{
    const gi_stored stored = {volume->samples, gi_encoding_of(volume->samples.layout.type)};
    return write_array(writer, &stored, volume->volume.slices, error);
}
