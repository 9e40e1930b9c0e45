#include "base/metadata.h"

#include "base/image.h"
#include "base/status.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    ICC_HEADER_SIZE = 128,
    ICC_COLOUR_SPACE_OFFSET = 16,
};

gpuimg_status gi_metadata_attach(gpuimg_image *image, gpuimg_error *error)
{
    if (!image->metadata)
        image->metadata = calloc(1, sizeof *image->metadata);
    return image->metadata ? GPUIMG_OK : GI_NO_MEMORY(error);
}

const gpuimg_metadata *gi_metadata_of(const gpuimg_image *image)
{
    static const gpuimg_metadata nothing;
    return image->metadata ? image->metadata : &nothing;
}

gpuimg_status gi_metadata_inherit(gpuimg_image *image, const gpuimg_metadata *source,
                                  gpuimg_error *error)
{
    if (!source)
        return GPUIMG_OK;
    gpuimg_metadata *copy = malloc(sizeof *copy);
    if (!copy)
        return GI_NO_MEMORY(error);
    gi_metadata_destroy(image->metadata);
    image->metadata = copy;

    *copy = *source;
    copy->profile = NULL;
    copy->profile_size = 0;
    copy->description = source->description ? strdup(source->description) : NULL;
    if (source->description && !copy->description)
        return GI_NO_MEMORY(error);
    if (!gi_profile_fits(source, gi_colours(&image->layout)))
        return GPUIMG_OK;
    return gi_metadata_append_profile(copy, source->profile, source->profile_size, error);
}

void gi_metadata_destroy(gpuimg_metadata *metadata)
{
    if (!metadata)
        return;
    free(metadata->profile);
    free(metadata->description);
    free(metadata);
}

gpuimg_status gi_metadata_append_profile(gpuimg_metadata *metadata, const void *bytes, size_t size,
                                         gpuimg_error *error)
{
    if (size == 0)
        return GPUIMG_OK;
    uint8_t *longer = realloc(metadata->profile, metadata->profile_size + size);
    if (!longer)
        return GI_NO_MEMORY(error);
    memcpy(longer + metadata->profile_size, bytes, size);
    metadata->profile = longer;
    metadata->profile_size += size;
    return GPUIMG_OK;
}

bool gi_profile_fits(const gpuimg_metadata *metadata, unsigned colours)
{
    const char *space = colours == 1 ? "GRAY" : "RGB ";
    return metadata->profile_size >= ICC_HEADER_SIZE &&
           memcmp(metadata->profile + ICC_COLOUR_SPACE_OFFSET, space, 4) == 0;
}

double gi_unit_metres(gi_unit unit)
{
    static const double metres[] = {
        [GI_UNIT_INCH] = 0.0254,
        [GI_UNIT_CENTIMETRE] = 0.01,
        [GI_UNIT_METRE] = 1,
    };
    return metres[unit];
}

/* What turns the numbers of a resolution into those for `unit`. */
static double resolution_factor(gi_resolution resolution, gi_unit unit)
{
    if (resolution.unit != GI_UNIT_NONE)
        return gi_unit_metres(unit) / gi_unit_metres(resolution.unit);
    /* A bare ratio may be scaled at will, and fractions would not survive rounding. */
    const bool whole = resolution.x == floor(resolution.x) && resolution.y == floor(resolution.y);
    return whole ? 1 : 10000 / fmax(resolution.x, resolution.y);
}

bool gi_resolution_round(gi_resolution resolution, gi_unit unit, uint32_t most, uint32_t xy[2])
{
    const double factor = resolution_factor(resolution, unit);
    const double x = round(resolution.x * factor);
    const double y = round(resolution.y * factor);
    if (!(x >= 1 && x <= most && y >= 1 && y <= most))
        return false;
    xy[0] = (uint32_t)x;
    xy[1] = (uint32_t)y;
    return true;
}
