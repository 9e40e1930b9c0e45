#include "render/pen.h"

#include "base/image.h"
#include "base/size.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/*
 * A glyph is strokes apart by spaces. A stroke is points, each two digits: rightwards, and upwards
 * to 8. A point after ~ is not on the stroke, but the control point of a quadratic curve.
 */
static const struct glyph {
    char character;
    int width;
    const char *strokes;
} glyphs[] = {
    {'0', 6, "38~6864~6030~0004~0838"},
    {'1', 5, "163830"},
    {'2', 6, "06~0838~6866~65430060"},
    {'3', 6, "07~1838~6866~6434~6462~6030~1001"},
    {'4', 6, "50580262"},
    {'5', 6, "681804~1535~656362~6030~1001"},
    {'6', 6, "58~080402~0030~606263~6535~1503"},
    {'7', 6, "086820"},
    {'8', 6, "34~0406~0838~6866~6434~0402~0030~6062~6434"},
    {'9', 6, "10~606466~6838~080605~0333~5365"},
    {'-', 5, "0454"},
    {'.', 0, "0000"},
    {',', 0, "0000"}, /* the decimal point of some locales */
    {'/', 4, "0048"},
    {'e', 6, "0363~6636~0603~0030~5061"},
    {'i', 0, "0005 0808"},
    {'p', 7, "0676 26~2210 5652~5070"},
};

/* In heights of a digit. */
static const double grid_height = 1.0 / 8, grid_width = 0.09, letter_gap = 0.28;
static const double ink_radius = 0.068, halo_radius = 0.2;

static double distance_to(gi_point p, gi_point from, gi_point to)
{
    const gi_point along = {to.x - from.x, to.y - from.y};
    const double length = along.x * along.x + along.y * along.y;
    const double projection = (p.x - from.x) * along.x + (p.y - from.y) * along.y;
    const double fraction = length > 0 ? fmin(fmax(projection / length, 0), 1) : 0;
    return hypot(p.x - from.x - fraction * along.x, p.y - from.y - fraction * along.y);
}

/* `depth` is how far within its mark the pixel's centre lies. */
static void cover(uint8_t *sample, double depth, double strength)
{
    *sample = (uint8_t)fmax(*sample, rint(UINT8_MAX * strength * fmin(depth + 0.5, 1)));
}

static size_t pixel_within(double position, size_t count)
{
    return (size_t)fmin(fmax(position, 0), (double)count);
}

void gi_pen_line(const gi_pen *pen, gi_point from, gi_point to)
{
    const gpuimg_layout *layout = &pen->canvas->layout;
    const double margin = halo_radius * pen->size + 2;
    const size_t left = pixel_within(fmin(from.x, to.x) - margin, layout->width);
    const size_t right = pixel_within(fmax(from.x, to.x) + margin, layout->width);
    const size_t bottom = pixel_within(fmax(from.y, to.y) + margin, layout->height);
    for (size_t y = pixel_within(fmin(from.y, to.y) - margin, layout->height); y < bottom; y++) {
        uint8_t *row = gi_row(pen->canvas, y);
        for (size_t x = left; x < right; x++) {
            const double distance =
                distance_to((gi_point){(double)x + 0.5, (double)y + 0.5}, from, to);
            cover(&row[2 * x], ink_radius * pen->size - distance, pen->ink);
            cover(&row[2 * x + 1], halo_radius * pen->size - distance, pen->halo);
        }
    }
}

void gi_pen_circle(const gi_pen *pen, gi_point centre, double radius)
{
    const int sides = 120;
    gi_point from = {centre.x + radius, centre.y};
    for (int i = 1; i <= sides; i++) {
        const double angle = 2 * M_PI * i / sides;
        const gi_point to = {centre.x + radius * cos(angle), centre.y + radius * sin(angle)};
        gi_pen_line(pen, from, to);
        from = to;
    }
}

static gi_point between(gi_point a, gi_point b, double fraction)
{
    return (gi_point){a.x + (b.x - a.x) * fraction, a.y + (b.y - a.y) * fraction};
}

static void draw_curve(const gi_pen *pen, gi_point from, gi_point control, gi_point to)
{
    const int pieces = 8;
    gi_point last = from;
    for (int i = 1; i <= pieces; i++) {
        const double fraction = (double)i / pieces;
        const gi_point next =
            between(between(from, control, fraction), between(control, to, fraction), fraction);
        gi_pen_line(pen, last, next);
        last = next;
    }
}

static gi_point take_point(const gi_pen *pen, gi_point origin, const char **strokes)
{
    const char *digits = *strokes;
    *strokes += 2;
    return (gi_point){origin.x + (digits[0] - '0') * grid_width * pen->size,
                      origin.y - (digits[1] - '0') * grid_height * pen->size};
}

static void draw_glyph(const gi_pen *pen, gi_point origin, const char *strokes)
{
    while (*strokes) {
        gi_point from = take_point(pen, origin, &strokes);
        while (*strokes && *strokes != ' ') {
            const bool is_curved = *strokes == '~';
            strokes += is_curved;
            const gi_point control = is_curved ? take_point(pen, origin, &strokes) : from;
            const gi_point to = take_point(pen, origin, &strokes);
            draw_curve(pen, from, control, to);
            from = to;
        }
        strokes += strspn(strokes, " ");
    }
}

static const struct glyph *glyph_of(char character)
{
    for (size_t i = 0; i < GI_COUNT(glyphs); i++)
        if (glyphs[i].character == character)
            return &glyphs[i];
    return NULL;
}

static double advance_of(const gi_pen *pen, const struct glyph *glyph)
{
    return glyph ? (glyph->width * grid_width + letter_gap) * pen->size : 0;
}

double gi_pen_text_width(const gi_pen *pen, const char *text)
{
    double width = -letter_gap * pen->size;
    for (; *text; text++)
        width += advance_of(pen, glyph_of(*text));
    return width;
}

void gi_pen_text(const gi_pen *pen, gi_point centre, const char *text)
{
    gi_point origin = {centre.x - gi_pen_text_width(pen, text) / 2, centre.y + pen->size / 2};
    for (; *text; text++) {
        const struct glyph *glyph = glyph_of(*text);
        if (glyph)
            draw_glyph(pen, origin, glyph->strokes);
        origin.x += advance_of(pen, glyph);
    }
}

gi_tick_label gi_label_tick(double value, double step)
{
    gi_tick_label l;
    const double digits = floor(log10(fmax(fabs(value), step))) - floor(log10(step)) + 2;
    snprintf(l.text, sizeof l.text - 1, "%.*g", (int)fmin(fmax(digits, 5), DBL_DIG), value);
    char *exponent = strchr(l.text, 'e');
    if (exponent && exponent[2] == '0')
        memmove(exponent + 2, exponent + 3, strlen(exponent + 2));
    return l;
}

gi_tick_label gi_label_axis_tick(bool is_imaginary, double value, double step)
{
    gi_tick_label label = gi_label_tick(value, step);
    if (is_imaginary && value != 0)
        memcpy(label.text + strlen(label.text) - (fabs(value) == 1), "i", 2);
    return label;
}

double gi_ink_for(uint32_t background)
{
    const uint32_t lightness =
        3 * (background >> 16 & 255) + 6 * (background >> 8 & 255) + (background & 255);
    return lightness < 5 * 255 ? 1 : 0;
}

void gi_store_inked(const gpuimg_image *image, size_t x, size_t y, const double under[4],
                    double ink, double coverage)
{
    const gpuimg_layout *layout = &image->layout;
    const double alpha = coverage + (1 - coverage) * under[3];
    for (size_t c = 0; c < layout->channels; c++) {
        const double mixed = alpha > 0 ? under[c] + (ink - under[c]) * coverage / alpha : under[c];
        const double value = (c == 3 ? alpha : mixed) * gpuimg_full_scale(layout);
        const size_t i = x * layout->channels + c;
        if (layout->type == GPUIMG_U8)
            ((uint8_t *)gi_row(image, y))[i] = (uint8_t)rint(value);
        else if (layout->type == GPUIMG_U16)
            ((uint16_t *)gi_row(image, y))[i] = (uint16_t)rint(value);
        else
            ((float *)gi_row(image, y))[i] = (float)value;
    }
}
