#include "io/volume/write.h"

#include "base/convert.h"
#include "base/image.h"
#include "base/size.h"
#include "base/vector.h"
#include "io/samples.h"
#include "io/stack/stack.h"

/* Of a step's length; float32 in a header leaves far less. */
#define AXIS_TOLERANCE 1e-4

gpuimg_status gi_volume_check(const gi_codec *codec, const gpuimg_host_volume *volume,
                              gpuimg_error *error)
{
    const gpuimg_layout *layout = &volume->samples.layout;
    const gpuimg_volume *place = &volume->volume;
    if (!codec->write_volume)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "%s cannot hold a volume; write tiff, nrrd, npy, mrc, nifti or cube",
                       codec->format.name);
    GI_TRY(gi_image_check(&volume->samples, error));
    if (layout->channels != 1 || place->slices == 0 || layout->height % place->slices != 0)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "a volume needs one channel, and whole slices; write one in colour as tiff");
    if (!(place->unit >= 0 && isfinite(place->unit)) || (place->atom_count && !place->atoms))
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "the volume's unit or its atoms are invalid");
    if (layout->type == GPUIMG_C64 && !codec->format.holds_complex)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "%s cannot hold complex values; write nrrd or npy", codec->format.name);
    for (size_t axis = 0; axis < 3; axis++)
        if (codec->longest_side && gi_volume_size(volume, axis) > codec->longest_side)
            return GI_FAIL(error, GPUIMG_ERROR_INPUT,
                           "%s cannot hold %zu points along an axis; write nrrd or npy",
                           codec->format.name, gi_volume_size(volume, axis));
    return gi_volume_check_placement(place, error);
}

gpuimg_status gi_volume_add_time(gpuimg_writer *writer, const gpuimg_host_volume *volume,
                                 gpuimg_error *error)
{
    const gpuimg_metadata *metadata = gi_metadata_of(&volume->samples);
    const gpuimg_coordinate time = gpuimg_metadata_coordinate(metadata, GPUIMG_AXIS_TIME);
    gi_time_series *times = &writer->times;
    if (writer->images == 0) {
        const gi_series *series = gi_stack_series_of(gi_stack_of(metadata), metadata->page);
        times->is_open = time.length > 1 && writer->codec->format.holds_many;
        times->interval = !times->is_open ? 0 : series ? series->interval : metadata->interval;
        times->layout = volume->samples.layout;
        times->slices = volume->volume.slices;
    } else if (!times->is_open || time.index <= times->last ||
               volume->volume.slices != times->slices ||
               !gi_same_storage(&volume->samples.layout, &times->layout)) {
        return GI_FAIL(
            error, GPUIMG_ERROR_USAGE, "%s holds one volume%s; put {frame} in the file's name",
            writer->codec->format.name,
            writer->codec->format.holds_many ? ", or the time points of one channel" : "");
    }
    times->last = time.index;
    return GPUIMG_OK;
}

/* A volume's samples have no white, so they keep their values in any type. */
gpuimg_status gi_volume_write(gpuimg_writer *writer, const gpuimg_host_volume *volume,
                              gpuimg_error *error)
{
    const gi_codec *codec = writer->codec;
    const gpuimg_image *samples = &volume->samples;
    gpuimg_host_volume stored = {{samples->layout, samples->data, samples->stride}, volume->volume};
    gpuimg_layout *layout = &stored.samples.layout;
    layout->maxval = 0;
    if (!codec->holds_any_type && layout->type != GPUIMG_C64)
        layout->type = gpuimg_type_size(layout->type) <= 2 ? GPUIMG_U16 : GPUIMG_F32;
    *layout = gi_layout_normal(layout);

    gpuimg_image converted = {0};
    if (layout->type != samples->layout.type) {
        GI_TRY(gi_image_fit(samples, layout, true, &writer->params.warnings, &converted, error));
        stored.samples = converted;
    }
    const gpuimg_status status = codec->write_volume(writer, &stored, error);
    gpuimg_image_free(&converted);
    return status;
}

size_t gi_volume_size(const gpuimg_host_volume *volume, size_t axis)
{
    const gpuimg_layout *layout = &volume->samples.layout;
    const size_t slices = volume->volume.slices;
    return axis == 0 ? layout->width : axis == 1 ? layout->height / slices : slices;
}

bool gi_volume_has_placement(const gpuimg_volume *volume)
{
    bool has_any = volume->is_placed || volume->unit > 0;
    for (size_t i = 0; i < 3; i++)
        for (size_t k = 0; k < 3; k++)
            has_any |= volume->origin[i] != 0 || volume->axes[i][k] != (i == k);
    return has_any;
}

gpuimg_volume gi_volume_in_unit(const gpuimg_volume *volume, double unit)
{
    gpuimg_volume scaled = *volume;
    if (volume->unit == 0)
        return scaled;
    for (size_t i = 0; i < 3; i++) {
        scaled.origin[i] *= volume->unit / unit;
        for (size_t k = 0; k < 3; k++)
            scaled.axes[i][k] *= volume->unit / unit;
    }
    scaled.unit = unit;
    return scaled;
}

void gi_warn_of_lost_axes(const gpuimg_writer *writer, const gpuimg_volume *volume,
                          const gpuimg_volume *stored)
{
    bool is_lost = false;
    for (size_t i = 0; i < 3; i++) {
        const gi_vector axis = gi_vector_of(volume->axes[i]);
        is_lost |= gi_length(gi_minus(axis, gi_vector_of(stored->axes[i]))) >
                   AXIS_TOLERANCE * gi_length(axis);
    }
    if (is_lost)
        gi_warn(&writer->params.warnings,
                "%s cannot hold the directions of the axes, so the volume is turned, mirrored or "
                "sheared; write nrrd, nifti or cube to keep them",
                writer->codec->format.name);
}

gpuimg_status gi_volume_open_sink(const gpuimg_writer *writer, gi_sink *sink, gpuimg_error *error)
{
    GI_TRY(gi_sink_open(sink, writer->output.fd, error));
    if (writer->is_gzip)
        gi_sink_start_gzip(sink, writer->params.compression);
    return GPUIMG_OK;
}

/* The bytes whose order depends on the host. */
static size_t word_size(gpuimg_type type)
{
    return gpuimg_type_size(type == GPUIMG_C64 ? GPUIMG_F32 : type);
}

void gi_sink_samples(gi_sink *sink, const gpuimg_image *samples)
{
    const size_t word = GI_HOST_IS_BIG_ENDIAN ? word_size(samples->layout.type) : 1;
    const size_t row_size = gi_row_bytes(&samples->layout);
    for (size_t y = 0; y < samples->layout.height; y++) {
        for (size_t at = 0; at < row_size; at += GI_LONGEST_RECORD) {
            const size_t size = gi_min(row_size - at, GI_LONGEST_RECORD);
            char *record = gi_sink_reserve(sink);
            sink->next = mempcpy(record, (const char *)gi_row(samples, y) + at, size);
            gi_swap_bytes((uint8_t *)record, size, word);
        }
    }
}
