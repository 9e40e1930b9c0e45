#include "io/volume/calibration.h"

#include "base/number.h"
#include "base/size.h"
#include "io/bytes.h"
#include "io/description.h"

#include <stdio.h>
#include <string.h>

#define MICROMETRE 1e-6
#define MOST_PAGES 1e9

double gi_metres_in(const char *name, size_t length)
{
    /* Micro and ångström each have two code points, a Latin-1 byte, and ImageJ's and XML's escapes.
     */
    static const struct {
        double metres;
        const char *names;
    } units[] = {
        {1e3, " km "},
        {1, " m meter meters metre metres "},
        {0.0254, " in inch inches "},
        {1e-2, " cm centimeter centimeters centimetre centimetres "},
        {1e-3, " mm millimeter millimeters millimetre millimetres "},
        {1e-6, " um micron microns micrometer micrometers micrometre micrometres "
               "\xc2\xb5m \xce\xbcm \xb5m \\u00B5m &#181;m &#xB5;m "},
        {1e-9, " nm nanometer nanometers nanometre nanometres "},
        {1e-10, " A angstrom angstroms Angstrom \xc3\x85 \xe2\x84\xab \xc5 \\u00C5 &#197; "},
        {1e-12, " pm "},
    };
    char word[32];
    snprintf(word, sizeof word, " %.*s ", (int)gi_min(length, sizeof word), name);
    for (size_t i = 0; i < GI_COUNT(units); i++)
        if (strstr(units[i].names, word))
            return units[i].metres;
    return 0;
}

static double number_of(const char *description, const char *key, double otherwise)
{
    size_t length = 0;
    const char *value = gi_description_value(description, key, &length);
    double number = 0;
    return value && gi_parse_number(value, &number) && number > 0 ? number : otherwise;
}

static double unit_of(const char *description, const char *key, double otherwise)
{
    size_t length = 0;
    const char *value = gi_description_value(description, key, &length);
    return value ? gi_metres_in(value, length) : otherwise;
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

void gi_calibrate(const gpuimg_metadata *metadata, gpuimg_volume *volume)
{
    const char *text = metadata->description;
    const gi_resolution resolution = metadata->resolution;
    const bool is_resolved = resolution.x > 0 && resolution.y > 0;
    double steps[3] = {is_resolved ? 1 / resolution.x : 0, is_resolved ? 1 / resolution.y : 0};
    double units[3] = {gi_unit_metres(resolution.unit)};

    if (gi_is_imagej_description(text)) {
        /* ImageJ leaves out whatever is 1. */
        const double spacing = number_of(text, "spacing", 0);
        if (!is_resolved && spacing > 0)
            steps[0] = 1;
        steps[2] = spacing > 0 ? spacing : 1;
        units[0] = unit_of(text, "unit", units[0]);
        units[1] = unit_of(text, "yunit", 0);
        units[2] = unit_of(text, "zunit", 0);
    } else if (number_of(text, "PhysicalSizeX", 0) > 0) {
        static const char *const keys[3][2] = {{"PhysicalSizeX", "PhysicalSizeXUnit"},
                                               {"PhysicalSizeY", "PhysicalSizeYUnit"},
                                               {"PhysicalSizeZ", "PhysicalSizeZUnit"}};
        for (size_t i = 0; i < 3; i++) {
            steps[i] = number_of(text, keys[i][0], 0);
            units[i] = unit_of(text, keys[i][1], MICROMETRE);
        }
    }
    set_steps(steps, units, volume);
}

gi_paging gi_paging_of(const gpuimg_metadata *metadata)
{
    const char *text = metadata->description;
    const bool is_imagej = gi_is_imagej_description(text);
    const double channels = number_of(text, is_imagej ? "channels" : "SizeC", 1);
    const double depth = number_of(text, is_imagej ? "slices" : "SizeZ", 1);
    const double times = number_of(text, is_imagej ? "frames" : "SizeT", 1);
    const gi_paging plain = {1, SIZE_MAX, 1};
    if (channels < 1 || depth < 1 || times < 1 || channels * depth * times > MOST_PAGES ||
        (size_t)channels * (size_t)depth * (size_t)times != metadata->described_pages)
        return plain;

    /* Slices are often saved as a series in time. */
    const int axis = depth >= 2 ? 'Z' : 'T';
    gi_paging paging = {1, (size_t)(axis == 'Z' ? depth : times), 1};
    paging.sets = metadata->described_pages / paging.slices;
    size_t length = 0;
    const char *order = gi_description_value(text, "DimensionOrder", &length);
    if (length != strlen("XYCZT"))
        order = "XYCZT";
    for (size_t i = 2; i < 4 && order[i] != axis; i++)
        paging.inner *= (size_t)(order[i] == 'C' ? channels : order[i] == 'T' ? times : 1);
    return paging.slices > 1 && paging.sets > 1 ? paging : plain;
}
