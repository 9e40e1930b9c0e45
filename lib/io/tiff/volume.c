/* Writes a volume as an ImageJ stack, with its voxel size and origin. */
#include "base/decimal.h"
#include "base/image.h"
#include "base/vector.h"
#include "io/formats.h"
#include "io/volume/calibration.h"
#include "io/volume/write.h"

static gpuimg_status add_text(gi_series *series, const char *key, const char *value,
                              gpuimg_error *error)
{
    return gi_series_add_property(series, key, strlen(key), value, strlen(value), error);
}

static gpuimg_status add_number(gi_series *series, const char *key, double number,
                                gpuimg_error *error)
{
    char text[GI_FLOAT_TEXT_SIZE];
    gi_print_float(text, (float)number);
    return add_text(series, key, text, error);
}

/* ImageJ's origin is the index of the voxel at which the coordinates are 0. */
static gpuimg_status calibrate(const gpuimg_writer *writer, const gpuimg_volume *volume,
                               gi_series *series, gi_resolution *resolution, gpuimg_error *error)
{
    static const char *const origins[] = {"xorigin", "yorigin", "zorigin"};
    const gi_named_unit unit = gi_common_unit(volume->unit);
    const gpuimg_volume place = gi_volume_in_unit(volume, unit.metres);
    gpuimg_volume stored = {0};
    for (size_t i = 0; i < 3; i++) {
        const double step = stored.axes[i][i] = gi_length(gi_vector_of(place.axes[i]));
        if (place.origin[i] != 0)
            GI_TRY(add_number(series, origins[i], -place.origin[i] / step, error));
    }
    gi_warn_of_lost_axes(writer, &place, &stored);
    *resolution = (gi_resolution){1 / stored.axes[0][0], 1 / stored.axes[1][1], GI_UNIT_NONE};
    series->units[0] = place.unit;
    series->spacing[2] = stored.axes[2][2];
    GI_TRY(add_text(series, "unit", place.unit > 0 ? unit.name : "pixel", error));
    return add_number(series, "spacing", stored.axes[2][2], error);
}

static gpuimg_status write_slices(gpuimg_writer *writer, const gpuimg_host_volume *volume,
                                  gi_stack *stack, gpuimg_error *error)
{
    const size_t slices = volume->volume.slices;
    gpuimg_metadata metadata = {.layout = volume->samples.layout, .stack = &stack->shared};
    const size_t height = metadata.layout.height /= slices;
    gi_series *series = gi_stack_add_series(stack);
    if (!series)
        return GI_NO_MEMORY(error);
    *series = (gi_series){.axes = {{'Z', slices}}, .rank = 1};
    if (gi_volume_has_placement(&volume->volume))
        GI_TRY(calibrate(writer, &volume->volume, series, &metadata.resolution, error));
    const gi_stack_page page = {(uint32_t)metadata.layout.width, (uint32_t)height, 1};
    for (size_t z = 0; z < slices; z++)
        GI_TRY(gi_stack_add_page(stack, page, error));
    gi_stack_assign(stack, &(size_t){0}, slices);

    for (; metadata.page < slices; metadata.page++) {
        const gpuimg_image slice = {metadata.layout,
                                    gi_row(&volume->samples, metadata.page * height),
                                    volume->samples.stride, &metadata};
        GI_TRY(gi_tiff_write(writer, &slice, error));
    }
    return GPUIMG_OK;
}

gpuimg_status gi_tiff_write_volume(gpuimg_writer *writer, const gpuimg_host_volume *volume,
                                   gpuimg_error *error)
{
    gi_stack *stack = gi_stack_create(GI_DIALECT_IMAGEJ);
    if (!stack)
        return GI_NO_MEMORY(error);
    const gpuimg_status status = write_slices(writer, volume, stack, error);
    gi_shared_release(&stack->shared);
    return status;
}
