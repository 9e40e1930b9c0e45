/* Which of a NRRD file's axes are those of space, and where they lie. */
#include "base/decimal.h"
#include "io/bytes.h"
#include "io/volume/calibration.h"
#include "io/volume/nrrd/header.h"

#include <math.h>
#include <string.h>

#define LARGEST_SIZE 1e15

/* Each list has an item for each axis of the file. */
struct axes {
    size_t count;
    double sizes[GI_AXES], spacings[GI_AXES], mins[GI_AXES];
    gi_nrrd_word kinds[GI_AXES], directions[GI_AXES], centers[GI_AXES], units[GI_AXES];
};

static gpuimg_status read_lists(const gi_nrrd *nrrd, struct axes *axes)
{
    double dimension = 0;
    GI_TRY(gi_nrrd_numbers(nrrd, GI_NRRD_DIMENSION, 1, &dimension));
    if (dimension != 3 && dimension != 4)
        return gi_nrrd_refuse(nrrd, GI_NRRD_DIMENSION, "3 for a volume, or 4 with data sets");
    const size_t count = axes->count = (size_t)dimension;
    GI_TRY(gi_nrrd_numbers(nrrd, GI_NRRD_SIZES, count, axes->sizes));
    for (size_t i = 0; i < count; i++) {
        const double size = axes->sizes[i];
        if (size < 1 || size > LARGEST_SIZE || size != floor(size))
            return gi_nrrd_refuse(nrrd, GI_NRRD_SIZES, "a positive whole number for each axis");
        axes->spacings[i] = axes->mins[i] = NAN;
    }
    GI_TRY(gi_nrrd_numbers(nrrd, GI_NRRD_SPACINGS, count, axes->spacings));
    GI_TRY(gi_nrrd_numbers(nrrd, GI_NRRD_AXIS_MINS, count, axes->mins));
    GI_TRY(gi_nrrd_split(nrrd, GI_NRRD_KINDS, count, axes->kinds));
    GI_TRY(gi_nrrd_split(nrrd, GI_NRRD_SPACE_DIRECTIONS, count, axes->directions));
    GI_TRY(gi_nrrd_split(nrrd, GI_NRRD_CENTERS, count, axes->centers));
    return gi_nrrd_split(nrrd, GI_NRRD_UNITS, count, axes->units);
}

/* How strongly the header says that an axis is not one of space. */
static int strangeness(const struct axes *axes, size_t i)
{
    const char *kind = axes->kinds[i];
    const bool is_spatial = gi_is_spelling_of(kind, "domain") || gi_is_spelling_of(kind, "space");
    return 4 * gi_is_spelling_of(axes->directions[i], "none") + 2 * !is_spatial +
           (isnan(axes->spacings[i]) != 0);
}

/* Of four axes the strangest counts the data sets, or else the last. */
static size_t find_set_axis(const struct axes *axes)
{
    size_t found = GI_AXES - 1;
    for (size_t i = found; axes->count == GI_AXES && i-- > 0;)
        if (strangeness(axes, i) > strangeness(axes, found))
            found = i;
    return found;
}

static gpuimg_status parse_vector(const gi_nrrd *nrrd, gi_nrrd_field field, const char *text,
                                  double vector[3])
{
    for (size_t i = 0; i < 3; i++) {
        bool is_whole = false;
        text = gi_scan_double(text + strspn(text, " \t"), &vector[i], &is_whole);
        text = text ? text + strspn(text, " \t") : NULL;
        if (!text || *text++ != (i < 2 ? ',' : '\0'))
            return gi_nrrd_refuse(nrrd, field, "in three dimensions, such as (0.5,0,0)");
    }
    return GPUIMG_OK;
}

static gpuimg_status place_axis(const gi_nrrd *nrrd, const struct axes *axes, size_t i, size_t axis,
                                gpuimg_volume *volume)
{
    volume->is_placed |= *axes->directions[i] || !isnan(axes->spacings[i]) || !isnan(axes->mins[i]);
    if (*axes->directions[i])
        return parse_vector(nrrd, GI_NRRD_SPACE_DIRECTIONS, axes->directions[i],
                            volume->axes[axis]);
    const double step = isnan(axes->spacings[i]) ? 1 : axes->spacings[i];
    volume->axes[axis][axis] = step;
    if (!isnan(axes->mins[i]))
        volume->origin[axis] =
            axes->mins[i] + (gi_is_spelling_of(axes->centers[i], "cell") ? step / 2 : 0);
    return GPUIMG_OK;
}

/* Each coordinate may have its own unit; the volume takes the first one's. */
static void apply_units(gi_nrrd_word names[3], gpuimg_volume *volume)
{
    volume->unit = gi_metres_in(names[0], strlen(names[0]));
    for (size_t i = 1; i < 3 && volume->unit > 0; i++) {
        const double metres = gi_metres_in(names[i], strlen(names[i]));
        const double scale = metres > 0 ? metres / volume->unit : 1;
        volume->origin[i] *= scale;
        for (size_t axis = 0; axis < 3; axis++)
            volume->axes[axis][i] *= scale;
    }
}

gpuimg_status gi_nrrd_read_axes(const gi_nrrd *nrrd, gi_lattice *lattice, gpuimg_volume *volume)
{
    struct axes axes = {.sizes[GI_AXES - 1] = 1};
    GI_TRY(read_lists(nrrd, &axes));
    gi_nrrd_word units[3];
    GI_TRY(gi_nrrd_split(nrrd, GI_NRRD_SPACE_UNITS, 3, units));

    const size_t set_axis = find_set_axis(&axes);
    for (size_t i = 0; i < GI_AXES; i++) {
        const size_t axis = i == set_axis ? GI_SET : i - (i > set_axis);
        lattice->order[i] = (unsigned)axis;
        lattice->size[axis] = (size_t)axes.sizes[i];
        if (axis == GI_SET)
            continue;
        GI_TRY(place_axis(nrrd, &axes, i, axis, volume));
        if (!*units[axis])
            memcpy(units[axis], axes.units[i], sizeof *units);
    }
    lattice->is_complex = gi_is_spelling_of(axes.kinds[set_axis], "complex");
    if (lattice->is_complex && lattice->size[GI_SET] != 2)
        return gi_nrrd_refuse(nrrd, GI_NRRD_SIZES, "2 for the complex axis");

    gi_nrrd_word origin;
    GI_TRY(gi_nrrd_split(nrrd, GI_NRRD_SPACE_ORIGIN, 1, &origin));
    if (*origin)
        GI_TRY(parse_vector(nrrd, GI_NRRD_SPACE_ORIGIN, origin, volume->origin));
    volume->is_placed |= *origin != '\0';
    apply_units(units, volume);
    return GPUIMG_OK;
}
