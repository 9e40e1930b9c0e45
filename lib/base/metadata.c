#include "base/metadata.h"

#include "base/image.h"
#include "base/size.h"
#include "base/status.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    ICC_HEADER_SIZE = 128,
    ICC_COLOUR_SPACE_OFFSET = 16,
};

gi_shared *gi_shared_retain(gi_shared *shared)
{
    if (shared)
        atomic_fetch_add(&shared->references, 1);
    return shared;
}

void gi_shared_release(gi_shared *shared)
{
    if (shared && atomic_fetch_sub(&shared->references, 1) == 1)
        shared->destroy(shared);
}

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

static void drop_colour_space(gpuimg_metadata *metadata)
{
    free(metadata->profile);
    metadata->profile = NULL;
    metadata->profile_size = 0;
    metadata->gamma = 0;
    memset(metadata->white, 0, sizeof metadata->white);
    memset(metadata->primaries, 0, sizeof metadata->primaries);
    metadata->is_srgb = metadata->has_code_points = false;
    metadata->has_mastering_display = metadata->has_light_levels = false;
}

void gpuimg_metadata_update(gpuimg_metadata *metadata, gpuimg_effect effect)
{
    if (metadata && effect > metadata->effect)
        metadata->effect = effect;
    if (metadata && effect == GPUIMG_EFFECT_MEASURES)
        drop_colour_space(metadata);
}

gpuimg_effect gi_effect_on(const gpuimg_image *image)
{
    const gpuimg_metadata *metadata = gi_metadata_of(image);
    const bool is_rescaled = metadata->layout.type && gpuimg_full_scale(&metadata->layout) !=
                                                          gpuimg_full_scale(&image->layout);
    return is_rescaled && metadata->effect < GPUIMG_EFFECT_REPLACES ? GPUIMG_EFFECT_REPLACES
                                                                    : metadata->effect;
}

bool gpuimg_image_holds_integers(const gpuimg_image *image)
{
    return gi_is_float(image->layout.type) && gi_metadata_of(image)->integers.bits > 0 &&
           gi_effect_on(image) < GPUIMG_EFFECT_REPLACES;
}

bool gpuimg_image_has_data_band(const gpuimg_image *image)
{
    const gi_bands bands = gi_metadata_of(image)->bands;
    return gi_has_alpha(&image->layout) && bands.count > 0 && bands.alpha != bands.count - 1;
}

bool gpuimg_image_is_multiband(const gpuimg_image *image)
{
    const gi_bands bands = gi_metadata_of(image)->bands;
    return image->layout.channels >= 3 && bands.count == image->layout.channels && !bands.is_rgb;
}

gpuimg_coordinate gpuimg_metadata_coordinate(const gpuimg_metadata *metadata, gpuimg_axis axis)
{
    if (!metadata || (size_t)axis >= GI_COUNT(metadata->place) || !metadata->place[axis].length)
        return (gpuimg_coordinate){0, 1};
    return metadata->place[axis];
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
    gi_shared_retain(copy->tiff_tags);
    gi_shared_retain(copy->stack);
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
    gi_shared_release(metadata->tiff_tags);
    gi_shared_release(metadata->stack);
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

double gi_unit_metres(gi_resolution_unit unit)
{
    static const double metres[] = {
        [GI_UNIT_INCH] = 0.0254,
        [GI_UNIT_CENTIMETRE] = 0.01,
        [GI_UNIT_METRE] = 1,
    };
    return metres[unit];
}

/* What turns the numbers of a resolution into those for `unit`. */
static double resolution_factor(gi_resolution resolution, gi_resolution_unit unit)
{
    if (resolution.unit != GI_UNIT_NONE)
        return gi_unit_metres(unit) / gi_unit_metres(resolution.unit);
    /* A bare ratio may be scaled at will, and fractions would not survive rounding. */
    const bool whole = resolution.x == floor(resolution.x) && resolution.y == floor(resolution.y);
    return whole ? 1 : 10000 / fmax(resolution.x, resolution.y);
}

bool gi_resolution_round(gi_resolution resolution, gi_resolution_unit unit, uint32_t maximum,
                         uint32_t xy[2])
{
    const double factor = resolution_factor(resolution, unit);
    const double x = round(resolution.x * factor);
    const double y = round(resolution.y * factor);
    if (!(x >= 1 && x <= maximum && y >= 1 && y <= maximum))
        return false;
    xy[0] = (uint32_t)x;
    xy[1] = (uint32_t)y;
    return true;
}
