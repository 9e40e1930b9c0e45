#include "io/tiff/tags.h"

#include "base/image.h"
#include "base/size.h"
#include "base/status.h"

#include <math.h>
#include <stdlib.h>

static void read_resolution(TIFF *tiff, gpuimg_metadata *metadata)
{
    float x = 0;
    float y = 0;
    uint16_t unit = RESUNIT_INCH;
    TIFFGetField(tiff, TIFFTAG_XRESOLUTION, &x);
    TIFFGetField(tiff, TIFFTAG_YRESOLUTION, &y);
    TIFFGetField(tiff, TIFFTAG_RESOLUTIONUNIT, &unit);
    metadata->resolution = (gi_resolution){x, y, GI_UNIT_NONE};
    if (unit == RESUNIT_INCH)
        metadata->resolution.unit = GI_UNIT_INCH;
    else if (unit == RESUNIT_CENTIMETER)
        metadata->resolution.unit = GI_UNIT_CENTIMETRE;
}

static void write_resolution(TIFF *tiff, gi_resolution resolution)
{
    if (!(resolution.x > 0 && resolution.y > 0))
        return;
    static const uint16_t units[] = {
        [GI_UNIT_NONE] = RESUNIT_NONE,
        [GI_UNIT_INCH] = RESUNIT_INCH,
        [GI_UNIT_CENTIMETRE] = RESUNIT_CENTIMETER,
        [GI_UNIT_METRE] = RESUNIT_CENTIMETER,
    };
    const double divisor = resolution.unit == GI_UNIT_METRE ? 100 : 1;
    TIFFSetField(tiff, TIFFTAG_XRESOLUTION, resolution.x / divisor);
    TIFFSetField(tiff, TIFFTAG_YRESOLUTION, resolution.y / divisor);
    TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, units[resolution.unit]);
}

static void read_floats(TIFF *tiff, uint32_t tag, double *numbers, size_t count)
{
    const float *stored = NULL;
    if (TIFFGetField(tiff, tag, &stored) && stored)
        for (size_t i = 0; i < count; i++)
            numbers[i] = stored[i];
}

static void write_floats(TIFF *tiff, uint32_t tag, const double *numbers, size_t count)
{
    float stored[6] = {0};
    for (size_t i = 0; i < count; i++)
        stored[i] = (float)numbers[i];
    if (stored[1] > 0)
        TIFFSetField(tiff, tag, stored);
}

/* TIFF has a table of the light for each sample value where PNG has an exponent. */
static double light_of(size_t sample, size_t entries, double gamma)
{
    return UINT16_MAX * pow((double)sample / (double)(entries - 1), 1 / gamma);
}

/* Fits the exponent by least squares on logarithms. Returns 0 for a curve of another shape. */
static double gamma_of(const uint16_t *table, size_t entries)
{
    double numerator = 0;
    double denominator = 0;
    for (size_t i = 1; i < entries; i++) {
        const double light = fmax(table[i], 1) / UINT16_MAX;
        const double log_sample = log((double)i / (double)(entries - 1));
        const double weight = light * light * log_sample;
        numerator += weight * log_sample;
        denominator += weight * log(light);
    }
    const double gamma = numerator / denominator;
    if (!(gamma > 0.01 && gamma < 100))
        return 0;
    for (size_t i = 0; i < entries; i++)
        if (fabs(table[i] - light_of(i, entries, gamma)) > 2)
            return 0;
    return gamma;
}

static gpuimg_status write_gamma(TIFF *tiff, double gamma, size_t entries, gpuimg_error *error)
{
    uint16_t *table = malloc(entries * sizeof *table);
    if (!table)
        return GI_NO_MEMORY(error);
    for (size_t i = 0; i < entries; i++)
        table[i] = (uint16_t)lround(light_of(i, entries, gamma));
    TIFFSetField(tiff, TIFFTAG_TRANSFERFUNCTION, table, table, table);
    free(table);
    return GPUIMG_OK;
}

gpuimg_status gi_tiff_read_tags(TIFF *tiff, unsigned bits, gpuimg_metadata *metadata,
                                gpuimg_error *error)
{
    read_resolution(tiff, metadata);
    read_floats(tiff, TIFFTAG_WHITEPOINT, metadata->white, GI_COUNT(metadata->white));
    read_floats(tiff, TIFFTAG_PRIMARYCHROMATICITIES, metadata->primaries,
                GI_COUNT(metadata->primaries));

    const uint16_t *tables[3] = {NULL};
    if ((bits == 8 || bits == 16) &&
        TIFFGetField(tiff, TIFFTAG_TRANSFERFUNCTION, &tables[0], &tables[1], &tables[2]) &&
        tables[0])
        metadata->gamma = gamma_of(tables[0], (size_t)1 << bits);

    uint32_t size = 0;
    const void *profile = NULL;
    if (!TIFFGetField(tiff, TIFFTAG_ICCPROFILE, &size, &profile))
        return GPUIMG_OK;
    return gi_metadata_append_profile(metadata, profile, size, error);
}

gpuimg_status gi_tiff_write_tags(TIFF *tiff, unsigned bits, const gpuimg_image *image,
                                 gpuimg_error *error)
{
    const gpuimg_metadata *metadata = gi_metadata_of(image);
    write_resolution(tiff, metadata->resolution);
    write_floats(tiff, TIFFTAG_WHITEPOINT, metadata->white, GI_COUNT(metadata->white));
    write_floats(tiff, TIFFTAG_PRIMARYCHROMATICITIES, metadata->primaries,
                 GI_COUNT(metadata->primaries));
    if (gi_profile_fits(metadata, gi_colours(&image->layout)))
        TIFFSetField(tiff, TIFFTAG_ICCPROFILE, (uint32_t)metadata->profile_size, metadata->profile);

    /* The sRGB curve is no power law, and is what a TIFF without a table is taken to have. */
    if (metadata->gamma > 0 && !metadata->is_srgb && (bits == 8 || bits == 16))
        return write_gamma(tiff, metadata->gamma, (size_t)1 << bits, error);
    return GPUIMG_OK;
}
