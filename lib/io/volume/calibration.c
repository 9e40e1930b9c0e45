#include "io/volume/calibration.h"

#include "base/number.h"
#include "base/size.h"
#include "base/vector.h"

#include <stdio.h>
#include <string.h>

double gi_metres_in(const char *name, size_t length)
{
    /* Micro and ångström each have two code points, a Latin-1 byte, and escapes. */
    static const struct {
        double metres;
        const char *names;
    } units[] = {
        {1e3, " km "},
        {1, " m meter meters metre metres "},
        {0.3048, " ft "},
        {0.1, " dm "},
        {0.0254, " in inch inches "},
        {1e-2, " cm centimeter centimeters centimetre centimetres "},
        {1e-3, " mm millimeter millimeters millimetre millimetres "},
        {1e-6, " um micron microns micrometer micrometers micrometre micrometres "
               "\xc2\xb5m \xce\xbcm \xb5m \\u00B5m &#181;m &#xB5;m "},
        {1e-9, " nm nanometer nanometers nanometre nanometres "},
        {1e-10, " A angstrom angstroms Angstrom \xc3\x85 \xe2\x84\xab \xc5 \\u00C5 &#197; "},
        {1e-12, " pm "},
        {1e-15, " fm "},
    };
    char word[32];
    snprintf(word, sizeof word, " %.*s ", (int)gi_min(length, sizeof word), name);
    for (size_t i = 0; i < GI_COUNT(units); i++)
        if (strstr(units[i].names, word))
            return units[i].metres;
    return 0;
}

gi_named_unit gi_common_unit(double metres)
{
    static const gi_named_unit units[] = {
        {"m", 1}, {"mm", 1e-3}, {"um", 1e-6}, {"nm", 1e-9}, {"angstrom", 1e-10}};
    size_t i = 0;
    while (i + 1 < GI_COUNT(units) && units[i].metres > 1.001 * metres)
        i++;
    return units[i];
}

gi_pixel_size gi_pixel_size_of(const gpuimg_volume *geometry)
{
    gi_pixel_size size = {.unit = geometry->unit > 0 ? gi_common_unit(geometry->unit).metres : 0};
    const double scale = size.unit > 0 ? geometry->unit / size.unit : 1;
    for (size_t i = 0; i < 3; i++)
        size.steps[i] = gi_length(gi_vector_of(geometry->axes[i])) * scale;
    return size;
}

/* ImageJ's origin is the index of the voxel at which the coordinates are 0. */
static void set_imagej_origin(const gi_series *series, gpuimg_volume *volume)
{
    static const char *const keys[] = {"xorigin", "yorigin", "zorigin"};
    for (size_t i = 0; i < GI_COUNT(keys); i++) {
        const char *text = gi_series_property(series, keys[i]);
        double index = 0;
        if (text && gi_parse_number(text, &index) && index != 0) {
            volume->origin[i] = -index * volume->axes[i][i];
            volume->is_placed = true;
        }
    }
}

/* A step of 0 is not stated, and takes that of x. */
static void set_steps(const double steps[3], const double units[3], gpuimg_volume *volume)
{
    if (!(steps[0] > 0))
        return;
    for (size_t i = 0; i < 3; i++) {
        const double scale = units[0] > 0 && units[i] > 0 ? units[i] / units[0] : 1;
        volume->axes[i][i] = steps[i] > 0 ? steps[i] * scale : steps[0];
    }
    volume->unit = units[0];
    volume->is_placed = true;
}

void gi_calibrate(const gi_stack *stack, const gi_series *series, gi_resolution resolution,
                  gpuimg_volume *volume)
{
    if (series && series->spacing[0] > 0) {
        set_steps(series->spacing, series->units, volume);
        return;
    }
    const bool is_resolved = resolution.x > 0 && resolution.y > 0;
    double steps[3] = {is_resolved ? 1 / resolution.x : 0, is_resolved ? 1 / resolution.y : 0};
    double units[3] = {gi_unit_metres(resolution.unit)};
    if (series && stack->dialect == GI_DIALECT_IMAGEJ) {
        /* ImageJ leaves out whatever is 1. */
        if (!is_resolved && series->spacing[2] > 0)
            steps[0] = 1;
        steps[2] = series->spacing[2] > 0 ? series->spacing[2] : 1;
        for (size_t i = gi_series_property(series, "unit") ? 0 : 1; i < 3; i++)
            units[i] = series->units[i];
    }
    set_steps(steps, units, volume);
    if (series && stack->dialect == GI_DIALECT_IMAGEJ)
        set_imagej_origin(series, volume);
}
