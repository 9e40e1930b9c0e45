/* Which of a NRRD file's axes are those of space. */
#include "io/volume/nrrd/axes.h"

#include "io/bytes.h"

#include <math.h>

#define LARGEST_SIZE 1e15

static gpuimg_status read_space_dimension(const gi_nrrd *nrrd, gi_nrrd_axes *axes)
{
    const bool has_time = gi_nrrd_is_one_of(
        nrrd->values[GI_NRRD_SPACE],
        "|rast|last|lpst|right-anterior-superior-time|left-anterior-superior-time|"
        "left-posterior-superior-time|scanner-xyz-time|3d-right-handed-time|3d-left-handed-time|");
    double dimension = has_time ? 4 : 3;
    GI_TRY(gi_nrrd_numbers(nrrd, GI_NRRD_SPACE_DIMENSION, 1, &dimension));
    if (dimension != 3 && dimension != 4)
        return gi_nrrd_refuse(nrrd, GI_NRRD_SPACE_DIMENSION, "3 for a volume, or 4 with time");
    axes->space_dimension = (size_t)dimension;
    return GPUIMG_OK;
}

static gpuimg_status read_lists(const gi_nrrd *nrrd, gi_nrrd_axes *axes)
{
    double dimension = 0;
    GI_TRY(gi_nrrd_numbers(nrrd, GI_NRRD_DIMENSION, 1, &dimension));
    if (!(dimension >= 3 && dimension <= GI_NRRD_MAX_AXES) || dimension != floor(dimension))
        return gi_nrrd_refuse(nrrd, GI_NRRD_DIMENSION,
                              "3 for a volume, or up to 16 with data sets");
    const size_t count = axes->count = (size_t)dimension;
    GI_TRY(gi_nrrd_numbers(nrrd, GI_NRRD_SIZES, count, axes->sizes));
    for (size_t i = 0; i < count; i++) {
        const double size = axes->sizes[i];
        if (size < 1 || size > LARGEST_SIZE || size != floor(size))
            return gi_nrrd_refuse(nrrd, GI_NRRD_SIZES, "a positive whole number for each axis");
        axes->spacings[i] = axes->mins[i] = axes->maxs[i] = NAN;
    }
    GI_TRY(gi_nrrd_numbers(nrrd, GI_NRRD_SPACINGS, count, axes->spacings));
    GI_TRY(gi_nrrd_numbers(nrrd, GI_NRRD_AXIS_MINS, count, axes->mins));
    GI_TRY(gi_nrrd_numbers(nrrd, GI_NRRD_AXIS_MAXS, count, axes->maxs));
    GI_TRY(gi_nrrd_split(nrrd, GI_NRRD_KINDS, count, axes->kinds));
    GI_TRY(gi_nrrd_split(nrrd, GI_NRRD_CENTERS, count, axes->centers));
    GI_TRY(gi_nrrd_split(nrrd, GI_NRRD_UNITS, count, axes->units));
    GI_TRY(read_space_dimension(nrrd, axes));
    return gi_nrrd_vectors(nrrd, GI_NRRD_SPACE_DIRECTIONS, count, axes->space_dimension,
                           axes->directions);
}

/* Whether the header gives directions, and none in space to this axis. */
static bool lacks_direction(const gi_nrrd *nrrd, const gi_nrrd_axes *axes, size_t i)
{
    const double *step = axes->directions[i];
    const bool is_time = step[0] == 0 && step[1] == 0 && step[2] == 0 && step[3] != 0;
    return nrrd->lines[GI_NRRD_SPACE_DIRECTIONS] && (isnan(step[0]) || is_time);
}

static bool is_of_space(const char *kind)
{
    return gi_nrrd_is_one_of(kind, "|domain|space|");
}

/* Whether an axis runs through the parts of one value: a colour, a vector, a matrix. */
static bool holds_components(const gi_nrrd_axes *axes, size_t i)
{
    const char *kind = axes->kinds[i];
    const bool lists_slices = gi_nrrd_is_one_of(kind, "|list|") && i + 1 == axes->count;
    return !is_of_space(kind) && !lists_slices && !gi_nrrd_is_one_of(kind, "||???|none|time|");
}

/* How strongly the header says that an axis is not one of space. Each sign outweighs the later. */
static int evidence_against(const gi_nrrd *nrrd, const gi_nrrd_axes *axes, size_t i)
{
    const char *kind = axes->kinds[i];
    const bool has_extent = !isnan(axes->spacings[i]) || !isnan(axes->maxs[i] - axes->mins[i]);
    return 32 * lacks_direction(nrrd, axes, i) + 16 * holds_components(axes, i) +
           8 * gi_nrrd_is_one_of(kind, "|time|list|") + 4 * !is_of_space(kind) + 2 * !has_extent +
           (axes->sizes[i] == 1);
}

/* The axes of space are the three with the least against them, or else the first. */
static bool is_spatial(const gi_nrrd *nrrd, const gi_nrrd_axes *axes, size_t i)
{
    size_t better = 0;
    for (size_t j = 0; j < axes->count; j++)
        better += evidence_against(nrrd, axes, j) < evidence_against(nrrd, axes, i) + (j < i);
    return better < 3;
}

static gpuimg_status check_spatial(const gi_nrrd *nrrd, const gi_nrrd_axes *axes, size_t i)
{
    if (lacks_direction(nrrd, axes, i))
        return gi_nrrd_refuse(nrrd, GI_NRRD_SPACE_DIRECTIONS,
                              "a direction in space for three axes, or the file is no volume");
    if (holds_components(axes, i))
        return gi_nrrd_refuse(nrrd, GI_NRRD_KINDS,
                              "space or domain for three axes, or the file is no volume");
    return GPUIMG_OK;
}

gpuimg_status gi_nrrd_read_axes(const gi_nrrd *nrrd, gi_nrrd_axes *axes, gi_lattice *lattice)
{
    *axes = (gi_nrrd_axes){0};
    GI_TRY(read_lists(nrrd, axes));

    /* The other axes count the data sets together, which come after so many axes of space. */
    double sets = 1;
    size_t before_sets = 3;
    size_t found = 0;
    for (size_t i = 0; i < axes->count; i++) {
        if (is_spatial(nrrd, axes, i)) {
            GI_TRY(check_spatial(nrrd, axes, i));
            lattice->size[found] = (size_t)axes->sizes[i];
            axes->spatial[found++] = i;
            continue;
        }
        lattice->is_complex |= gi_is_spelling_of(axes->kinds[i], "complex");
        if (axes->sizes[i] == 1)
            continue;
        if (sets > 1 && before_sets != found)
            return gi_nrrd_refuse(nrrd, GI_NRRD_SIZES,
                                  "such that the axes of data sets lie side by side; reorder or "
                                  "slice them with unu");
        before_sets = found;
        sets = fmin(sets * axes->sizes[i], LARGEST_SIZE);
    }
    if (lattice->is_complex && sets != 2)
        return gi_nrrd_refuse(nrrd, GI_NRRD_SIZES, "2 for the complex axis, with no data sets");
    lattice->size[GI_SET] = (size_t)sets;
    for (unsigned i = 0; i < GI_AXES; i++)
        lattice->order[i] = i == before_sets ? GI_SET : i - (i > before_sets);
    return GPUIMG_OK;
}
