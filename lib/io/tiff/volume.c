/* Writes a volume as an ImageJ stack, with its voxel size and origin. Later ones are time points.
 */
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
static gpuimg_status add_origin(const gpuimg_writer *writer, const gpuimg_volume *volume,
                                gi_series *series, gpuimg_error *error)
{
    static const char *const origins[] = {"xorigin", "yorigin", "zorigin"};
    gpuimg_volume stored = {0};
    for (size_t i = 0; i < 3; i++) {
        const double step = stored.axes[i][i] = gi_length(gi_vector_of(volume->axes[i]));
        if (volume->origin[i] != 0)
            GI_TRY(add_number(series, origins[i], -volume->origin[i] / step, error));
    }
    gi_warn_of_lost_axes(writer, volume, &stored);
    return GPUIMG_OK;
}

static gpuimg_status begin_stack(gpuimg_writer *writer, const gpuimg_volume *volume,
                                 gpuimg_error *error)
{
    gi_stack *stack = gi_stack_create(GI_DIALECT_IMAGEJ);
    writer->times.stack = stack ? &stack->shared : NULL;
    gi_series *series = stack ? gi_stack_add_series(stack) : NULL;
    if (!series)
        return GI_NO_MEMORY(error);
    *series = (gi_series){
        .axes = {{'T', 0}, {'Z', volume->slices}}, .rank = 2, .interval = writer->times.interval};
    if (writer->times.is_open)
        GI_TRY(add_text(series, "hyperstack", "true", error));
    if (series->interval > 0)
        GI_TRY(add_number(series, "finterval", series->interval, error));
    return add_origin(writer, volume, series, error);
}

/* The stack may grow, since the file is described only when it is finished. */
gpuimg_status gi_tiff_write_volume(gpuimg_writer *writer, const gpuimg_host_volume *volume,
                                   gpuimg_error *error)
{
    if (!writer->times.stack)
        GI_TRY(begin_stack(writer, &volume->volume, error));
    gi_stack *stack = (gi_stack *)writer->times.stack;
    stack->series->axes[0].length++;

    gpuimg_metadata metadata = {.layout = volume->samples.layout, .stack = &stack->shared};
    const size_t height = metadata.layout.height /= volume->volume.slices;
    if (gi_volume_has_placement(&volume->volume))
        metadata.pixel_size = gi_pixel_size_of(&volume->volume);
    for (size_t z = 0; z < volume->volume.slices; z++) {
        metadata.page = stack->page_count;
        GI_TRY(gi_stack_add_page(
            stack, (gi_stack_page){(uint32_t)metadata.layout.width, (uint32_t)height, 1}, error));
        stack->pages[metadata.page].series = 0;
        stack->pages[metadata.page].plane = metadata.page;
        const gpuimg_image slice = {metadata.layout, gi_row(&volume->samples, z * height),
                                    volume->samples.stride, &metadata};
        GI_TRY(gi_tiff_write(writer, &slice, error));
    }
    return GPUIMG_OK;
}
