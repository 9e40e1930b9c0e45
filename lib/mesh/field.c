#include "mesh/field.h"

#include "base/image.h"
#include "base/size.h"

#include <string.h>

/* Floats count points exactly up to here. */
static const size_t longest_side = 1 << 24;

gpuimg_status gi_grid_check(const gpuimg_layout *layout, size_t slices, const char *role,
                            gpuimg_error *error)
{
    if (layout->channels != 1 || slices == 0 || layout->height % slices != 0)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "%s must be whole slices of one channel", role);
    const size_t height = layout->height / slices;
    if (gi_min(layout->width, gi_min(height, slices)) < 2 ||
        gi_max(layout->width, gi_max(height, slices)) > longest_side)
        return GI_FAIL(error, GPUIMG_ERROR_INPUT,
                       "%s has %zux%zux%zu points; each side needs from 2 to %zu", role,
                       layout->width, height, slices, longest_side);
    if (layout->height > UINT32_MAX / gi_divide_up(layout->width, 32))
        return GI_FAIL(error, GPUIMG_ERROR_INPUT, "%s has too many points; cut it into parts",
                       role);
    return GPUIMG_OK;
}

gi_field gi_field_of_slices(const gpuimg_array *samples, size_t slices)
{
    const gpuimg_layout *layout = gpuimg_array_layout(samples);
    const bool is_complex = layout->type == GPUIMG_C64;
    return (gi_field){
        .samples = samples,
        .form = is_complex ? GI_INTERLEAVED : GI_REAL,
        .grid.size = {(int32_t)layout->width, (int32_t)(layout->height / slices), (int32_t)slices},
        .grid.stride = (int64_t)gi_layout_pitch(layout) * (is_complex ? 2 : 1),
    };
}

gpuimg_status gi_field_of(const gpuimg_volume *volume, const char *role, gi_field *field,
                          gpuimg_error *error)
{
    GI_TRY(gi_grid_check(gpuimg_array_layout(volume->samples), volume->slices, role, error));
    *field = gi_field_of_slices(volume->samples, volume->slices);
    field->lattice.origin = gi_vector_of(volume->origin);
    for (int i = 0; i < 3; i++)
        field->lattice.axes[i] = gi_vector_of(volume->axes[i]);
    if (!isnormal(gi_lattice_volume(&field->lattice)) || !isfinite(gi_field_extent(field)))
        return GI_FAIL(error, GPUIMG_ERROR_INPUT, "the axes of %s span no space", role);
    return GPUIMG_OK;
}

gpuimg_status gi_field_upload(gi_work *work, const gpuimg_image *samples, gpuimg_volume volume,
                              const char *role, gi_field *field)
{
    const gpuimg_type type = samples->layout.type;
    if (type == GPUIMG_F32 || type == GPUIMG_C64) {
        GI_TRY(gi_upload(work, samples, &volume.samples));
    } else {
        gpuimg_image floats;
        GI_TRY(gpuimg_image_convert(samples,
                                    GPUIMG_CONVERT_PARAMS(.type = GPUIMG_F32, .keep_values = true),
                                    &floats, work->error));
        const gpuimg_status status =
            gi_array_from(work, &floats.layout, floats.data, &volume.samples);
        gpuimg_image_free(&floats);
        GI_TRY(status);
    }
    return gi_field_of(&volume, role, field, work->error);
}

gpuimg_status gi_field_like(gi_work *work, const gi_field *model, const size_t size[3],
                            const char *role, gi_field *field)
{
    const gpuimg_layout layout = {size[0], size[1] * size[2], 1,
                                  model->form == GI_REAL ? GPUIMG_F32 : GPUIMG_C64};
    gpuimg_array *samples = NULL;
    GI_TRY(gi_grid_check(&layout, size[2], role, work->error));
    GI_TRY(gi_array(work, &layout, &samples));
    *field = gi_field_of_slices(samples, size[2]);
    field->lattice = model->lattice;
    return GPUIMG_OK;
}

gpuimg_status gi_field_check_lengths(const gi_field *field, gpuimg_error *error)
{
    const double extent = gi_field_extent(field);
    if (extent > 1e-25 && extent < 1e25)
        return GPUIMG_OK;
    return GI_FAIL(
        error, GPUIMG_ERROR_INPUT,
        "its coordinates reach %g, which floats cannot work with; give `spacing` or other units",
        extent);
}

void gi_field_join(gi_field *field, gi_field_form form, const gi_field *second)
{
    field->form = form;
    field->second = second->samples;
    field->grid.second_stride = second->grid.stride;
}

bool gi_same_grid(const gi_field *a, const gi_field *b)
{
    return memcmp(a->grid.size, b->grid.size, sizeof a->grid.size) == 0;
}

size_t gi_field_pieces(const gi_field *field, size_t points)
{
    const size_t rows = gpuimg_array_layout(field->samples)->height;
    return rows * gi_divide_up((size_t)field->grid.size[0], points);
}

gpuimg_status gi_field_program_with(gi_work *work, const gi_field *field, const gi_source *source,
                                    const char *macros, gi_program **program)
{
    const gpuimg_type type = gpuimg_array_layout(field->samples)->type;
    return gi_program_get(work, source, program, "#define SAMPLE %s\n#define FORM %d%s",
                          gi_kernel_type(type == GPUIMG_C64 ? GPUIMG_F32 : type), field->form,
                          macros);
}

double gi_lattice_volume(const gi_lattice *lattice)
{
    return gi_dot(lattice->axes[0], gi_cross(lattice->axes[1], lattice->axes[2]));
}

void gi_lattice_scale(gi_lattice *lattice, double factor)
{
    lattice->origin = gi_scaled(lattice->origin, factor);
    for (int i = 0; i < 3; i++)
        lattice->axes[i] = gi_scaled(lattice->axes[i], factor);
}

void gi_lattice_duals(const gi_lattice *lattice, gi_vector duals[3])
{
    for (int i = 0; i < 3; i++)
        duals[i] = gi_scaled(gi_cross(lattice->axes[(i + 1) % 3], lattice->axes[(i + 2) % 3]),
                             1 / gi_lattice_volume(lattice));
}

double gi_field_extent(const gi_field *field)
{
    const int32_t *size = field->grid.size;
    double extent = 0;
    for (int k = 0; k < 8; k++) {
        const gi_vector index = {k & 1 ? size[0] - 1 : 0, k & 2 ? size[1] - 1 : 0,
                                 k & 4 ? size[2] - 1 : 0};
        const gi_vector p =
            gi_moved(field->lattice.origin, 1, gi_combined(field->lattice.axes, index));
        const double largest = fmax(fabs(p.x), fmax(fabs(p.y), fabs(p.z)));
        extent = isnan(p.x + p.y + p.z) ? INFINITY : fmax(extent, largest);
    }
    return extent;
}
