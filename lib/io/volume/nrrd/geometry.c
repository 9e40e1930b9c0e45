/* Where a NRRD file's samples lie in space. */
#include "io/bytes.h"
#include "io/volume/calibration.h"
#include "io/volume/nrrd/axes.h"

#include <math.h>
#include <string.h>

/* Whether `steps` of a spacing make up an extent, allowing for the digits that a header drops. */
static bool spans(double extent, double spacing, double steps)
{
    return fabs(fabs(extent) - steps * fabs(spacing)) <= fabs(spacing) / 4;
}

/* Cells fill the axis from its min to its max, while the first and last nodes lie on those. */
static bool has_cells(const gi_nrrd_axes *axes, size_t i)
{
    if (gi_nrrd_is_one_of(axes->centers[i], "|cell|node|"))
        return gi_is_spelling_of(axes->centers[i], "cell");
    return spans(axes->maxs[i] - axes->mins[i], axes->spacings[i], axes->sizes[i]);
}

/* Places an axis that has no direction, and so runs along a coordinate. */
static void place_by_extent(const gi_nrrd *nrrd, const gi_nrrd_axes *axes, size_t axis,
                            gpuimg_volume *volume)
{
    const size_t i = axes->spatial[axis];
    const bool is_celled = has_cells(axes, i);
    const double steps = axes->sizes[i] - !is_celled;
    const double extent = axes->maxs[i] - axes->mins[i];
    double step = isnan(axes->spacings[i]) ? 1 : axes->spacings[i];
    if (!isnan(extent) && steps > 0) {
        if (isnan(axes->spacings[i]))
            step = extent / steps;
        else if (spans(extent, step, steps))
            step = copysign(step, extent);
        else
            gi_warn(nrrd->warnings, "\"spacings\" contradicts \"axis mins\" and \"axis maxs\", and "
                                    "is followed; remove it if it is wrong");
    }
    const double min = isnan(axes->mins[i]) ? axes->maxs[i] - steps * step : axes->mins[i];
    volume->axes[axis][axis] = step;
    volume->origin[axis] = isnan(min) ? 0 : min + (is_celled ? step / 2 : 0);
    volume->is_placed |= !isnan(min) || !isnan(axes->spacings[i]);
}

/* Each coordinate may have its own unit; the volume takes the first one's. */
static gpuimg_status apply_units(const gi_nrrd *nrrd, const gi_nrrd_axes *axes,
                                 gpuimg_volume *volume)
{
    gi_nrrd_word names[4];
    GI_TRY(gi_nrrd_split(nrrd, GI_NRRD_SPACE_UNITS, axes->space_dimension, names));
    for (size_t i = 0; i < 3; i++) {
        const char *name = *names[i] ? names[i] : axes->units[axes->spatial[i]];
        const double metres = gi_metres_in(name, strlen(name));
        volume->unit = i == 0 ? metres : volume->unit;
        const double scale = metres > 0 && volume->unit > 0 ? metres / volume->unit : 1;
        volume->origin[i] *= scale;
        for (size_t axis = 0; axis < 3; axis++)
            volume->axes[axis][i] *= scale;
    }
    return GPUIMG_OK;
}

gpuimg_status gi_nrrd_place(const gi_nrrd *nrrd, const gi_nrrd_axes *axes, gpuimg_volume *volume)
{
    volume->is_placed = nrrd->lines[GI_NRRD_SPACE_DIRECTIONS] != 0;
    for (size_t axis = 0; axis < 3; axis++) {
        if (nrrd->lines[GI_NRRD_SPACE_DIRECTIONS])
            memcpy(volume->axes[axis], axes->directions[axes->spatial[axis]], sizeof *volume->axes);
        else
            place_by_extent(nrrd, axes, axis, volume);
    }
    double origin[4];
    GI_TRY(gi_nrrd_vectors(nrrd, GI_NRRD_SPACE_ORIGIN, 1, axes->space_dimension, &origin));
    if (!isnan(origin[0]) || !isnan(origin[1]) || !isnan(origin[2])) {
        memcpy(volume->origin, origin, sizeof volume->origin);
        volume->is_placed = true;
    }
    return apply_units(nrrd, axes, volume);
}
