#include "render/colour_names.h"

#include "base/size.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* As CSS defines them. */
static const struct {
    const char *name;
    uint32_t colour;
} names[] = {
    {"white", 0xffffff},   {"black", 0x000000}, {"grey", 0x808080},   {"gray", 0x808080},
    {"silver", 0xc0c0c0},  {"red", 0xff0000},   {"green", 0x008000},  {"blue", 0x0000ff},
    {"yellow", 0xffff00},  {"cyan", 0x00ffff},  {"orange", 0xffa500}, {"purple", 0x800080},
    {"magenta", 0xff00ff}, {"teal", 0x008080},  {"navy", 0x000080},   {"gold", 0xffd700},
    {"pink", 0xffc0cb},    {"brown", 0xa52a2a}, {"ivory", 0xfffff0},  {"lime", 0x00ff00},
};

const char *gi_read_colour(const char *text, uint32_t *colour)
{
    const size_t length = strcspn(text, ",");
    for (size_t i = 0; i < GI_COUNT(names); i++) {
        if (strlen(names[i].name) == length && strncasecmp(names[i].name, text, length) == 0) {
            *colour = names[i].colour;
            return text + length;
        }
    }
    const char *digits = text + (*text == '#');
    const size_t count = strspn(digits, "0123456789abcdefABCDEF");
    if (digits + count != text + length || (count != 3 && count != 6))
        return NULL;
    const uint32_t bits = (uint32_t)strtoul(digits, NULL, 16);
    *colour = count == 6 ? bits : 0x11 * ((bits & 0xf00) << 8 | (bits & 0xf0) << 4 | (bits & 0xf));
    return text + length;
}

double gi_srgb_to_linear(uint32_t byte)
{
    const double shade = (byte & 255) / 255.0;
    return shade <= 0.04045 ? shade / 12.92 : pow((shade + 0.055) / 1.055, 2.4);
}
