#include "render/colorbar.h"

#include "base/image.h"
#include "base/size.h"
#include "render/colormap.h"
#include "render/pen.h"

#include <math.h>
#include <string.h>

enum {
    MIN_HEIGHT = 64,
    MAX_INTERVALS = 8,
};

/* In heights of a digit. */
static const double margin = 1, bar_width = 1.5, max_length = 32;
static const double tick_length = 0.4, label_gap = 0.4, min_tick_gap = 1.8;

/* A tick within this fraction of a step of the bar's end counts as on it. */
static const double slack = 1e-4;

/* Where a bar lies in its margin, in pixels. The smallest value is at the bottom. */
typedef struct geometry {
    double digit;
    double left, right, top, bottom;
    double least, greatest, step;
    int ticks;
} geometry;

static bool is_multiple(double value, double step)
{
    return fabs(remainder(value, step)) < slack * step;
}

/* The smallest round step that leaves room for the labels, or a larger that labels both ends. */
static double choose_step(const geometry *g)
{
    const double span = g->greatest - g->least;
    const double intervals = fmin((g->bottom - g->top) / (min_tick_gap * g->digit), MAX_INTERVALS);
    const double decade = pow(10, floor(log10(span / intervals)));
    const double factors[] = {1, 2, 2.5, 5, 10, 20, 25, 50};
    double smallest = INFINITY;
    for (size_t i = 0; i < GI_COUNT(factors); i++) {
        const double step = factors[i] * decade;
        if (span / step > intervals + slack)
            continue;
        if (span / step > 1.5 && is_multiple(g->least, step) && is_multiple(g->greatest, step))
            return step;
        smallest = fmin(smallest, step);
    }
    return smallest;
}

static geometry geometry_of(const gi_colorbar *bar, size_t picture_height)
{
    const double height = (double)gi_max(picture_height, MIN_HEIGHT);
    geometry g = {
        .digit = fmin(fmax(8, 4 + height / 64), 256),
        .least = fmin(bar->low, bar->high),
        .greatest = fmax(bar->low, bar->high),
    };
    const double length = fmin(height - 2 * margin * g.digit, max_length * g.digit);
    g.left = rint(margin * g.digit);
    g.right = g.left + rint(bar_width * g.digit);
    g.top = rint((height - length) / 2);
    g.bottom = height - g.top;
    const double span = g.greatest - g.least;
    if (!isnormal(span) || span < 1e-13 * fabs(g.least)) {
        g.greatest = g.least;
        g.step = fmax(fabs(g.least), 1);
        g.ticks = isfinite(g.least) ? 1 : 0;
        return g;
    }
    g.step = choose_step(&g);
    g.ticks = (int)(floor(g.greatest / g.step + slack) - ceil(g.least / g.step - slack)) + 1;
    return g;
}

/* Where fewer than two round numbers fit, the ticks are the two ends. */
static int tick_count(const geometry *g)
{
    return g->ticks < 2 && g->least < g->greatest ? 2 : g->ticks;
}

static double tick_value(const geometry *g, int tick)
{
    if (g->ticks < 2)
        return tick ? g->greatest : g->least;
    return (ceil(g->least / g->step - slack) + tick) * g->step;
}

static double labels_left(const geometry *g)
{
    return g->right + (tick_length + label_gap) * g->digit;
}

size_t gi_colorbar_width(const gi_colorbar *bar, size_t height)
{
    const geometry g = geometry_of(bar, height);
    const gi_pen pen = {.size = g.digit};
    double widest = 0;
    for (int i = 0; i < tick_count(&g); i++)
        widest =
            fmax(widest, gi_pen_text_width(&pen, gi_label_tick(tick_value(&g, i), g.step).text));
    return 2 * (size_t)ceil((labels_left(&g) + widest + margin * g.digit) / 2);
}

static void draw_marks(const geometry *g, const gpuimg_image *canvas)
{
    const gi_pen pen = {canvas, g->digit, 1, 0};
    const gi_pen thin = {canvas, fmax(0.6 * g->digit, 7.35), 1, 0}; /* at least a pixel wide */
    const gi_point corners[] = {{g->left - 0.5, g->top - 0.5},
                                {g->right + 0.5, g->top - 0.5},
                                {g->right + 0.5, g->bottom + 0.5},
                                {g->left - 0.5, g->bottom + 0.5}};
    for (size_t i = 0; i < GI_COUNT(corners); i++)
        gi_pen_line(&thin, corners[i], corners[(i + 1) % GI_COUNT(corners)]);
    for (int i = 0; i < tick_count(g); i++) {
        const double value = tick_value(g, i);
        const double up =
            g->least < g->greatest ? (value - g->least) / (g->greatest - g->least) : 0.5;
        const double y = rint(g->bottom + 1 - up * (g->bottom - g->top + 1)) - 0.5;
        const gi_tick_label label = gi_label_tick(value, g->step);
        gi_pen_line(&thin, (gi_point){g->right + 0.5, y},
                    (gi_point){g->right + tick_length * g->digit, y});
        gi_pen_text(&pen, (gi_point){labels_left(g) + gi_pen_text_width(&pen, label.text) / 2, y},
                    label.text);
    }
}

static void compose(const gi_colorbar *bar, const gpuimg_image *picture, const gpuimg_image *marks,
                    const gpuimg_image *result)
{
    const geometry g = geometry_of(bar, picture->layout.height);
    memset(marks->data, 0, gi_layout_bytes(&marks->layout));
    draw_marks(&g, marks);

    double paper[4] = {[3] = gi_has_alpha(&result->layout) ? 0 : 1};
    for (int c = 0; c < 3; c++)
        paper[c] = (bar->background >> (16 - 8 * c) & 255) / 255.0;
    const double ink = gi_ink_for(bar->background);
    const size_t left = picture->layout.width;
    for (size_t y = 0; y < result->layout.height; y++) {
        if (y < picture->layout.height)
            memcpy(gi_row(result, y), gi_row(picture, y), gi_row_bytes(&picture->layout));
        else
            for (size_t x = 0; x < left; x++)
                gi_store_inked(result, x, y, paper, ink, 0);

        const double up = (g.bottom - (double)y - 0.5) / (g.bottom - g.top);
        double colour[4] = {[3] = 1};
        gi_colormap_at(bar->map,
                       bar->low < bar->high   ? up
                       : bar->low > bar->high ? 1 - up
                                              : 0,
                       colour);
        const uint8_t *coverage = gi_row(marks, y);
        for (size_t x = 0; x < marks->layout.width; x++) {
            const bool is_bar = up > 0 && up < 1 && (double)x >= g.left && (double)x < g.right;
            gi_store_inked(result, left + x, y, is_bar ? colour : paper, ink,
                           coverage[2 * x] / 255.0);
        }
    }
}

gpuimg_status gi_colorbar_append(gi_work *work, const gi_colorbar *bar, gpuimg_array **picture)
{
    gpuimg_array *plain = *picture;
    gpuimg_image view;
    GI_TRY(gpuimg_array_view(plain, &view, work->error));
    const gpuimg_layout strip = {gi_colorbar_width(bar, view.layout.height),
                                 gi_max(view.layout.height, MIN_HEIGHT), 2, GPUIMG_U8};
    gpuimg_layout whole = view.layout;
    whole.width += strip.width;
    whole.height = strip.height;

    gpuimg_image marks = {0};
    gpuimg_image result = {0};
    gpuimg_status status = gpuimg_image_alloc(&strip, &marks, work->error);
    if (status == GPUIMG_OK)
        status = gpuimg_image_alloc(&whole, &result, work->error);
    if (status == GPUIMG_OK) {
        compose(bar, &view, &marks, &result);
        gi_discard(work, plain);
        status = gi_array_from(work, &result.layout, result.data, picture);
    }
    gpuimg_image_free(&marks);
    gpuimg_image_free(&result);
    return status;
}

gpuimg_status gi_colorbar_check(bool has_bar, bool has_map, gpuimg_error *error)
{
    if (has_bar && !has_map)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "`colorbar` needs `colormap`, such as viridis");
    return GPUIMG_OK;
}
