#include "render/legend.h"

#include "base/image.h"
#include "base/size.h"
#include "render/pen.h"

#include <math.h>
#include <string.h>

/* Lengths here are in heights of a digit. */
static const double tick_length = 0.7, label_gap = 0.5, min_tick_gap = 4, key_radius = 4.5;

typedef struct axis {
    gi_span span;
    double pixels;
    bool is_upright; /* the imaginary one, which is labelled along the left edge */
    double breadth;  /* the pixels of the other */
} axis;

static double per_pixel(const axis *a)
{
    return (a->span.high - a->span.low) / a->pixels;
}

/* The point at a value of the axis, so many pixels in from the edge that it is labelled on. */
static gi_point point_on(const axis *a, double value, double inset)
{
    const double along = (value - a->span.low) / per_pixel(a);
    return a->is_upright ? (gi_point){inset, a->pixels - along}
                         : (gi_point){along, a->breadth - inset};
}

/* The smallest of 1, 2 and 5 times a power of ten at which labels stand well apart. */
static double tick_step(const gi_pen *pen, const axis *a)
{
    const double far = -a->span.low > a->span.high ? a->span.low : a->span.high;
    const double factors[] = {1, 2, 5};
    for (int power = (int)floor(log10(per_pixel(a) * pen->size));; power++) {
        for (size_t i = 0; i < GI_COUNT(factors); i++) {
            const double step = factors[i] * pow(10, power);
            const double outermost = trunc(far / step) * step;
            const double longest = fmax(
                gi_pen_text_width(pen, gi_label_axis_tick(a->is_upright, outermost, step).text),
                gi_pen_text_width(
                    pen,
                    gi_label_axis_tick(a->is_upright, outermost - copysign(step, far), step).text));
            if (step / per_pixel(a) >= min_tick_gap * pen->size + (a->is_upright ? 0 : longest))
                return step;
        }
    }
}

/*
 * A label stands above its tick, which beside it would read as a minus. It is left out where it
 * would be cut off, or meet those of the other axis in the corner.
 */
static void draw_label(const gi_pen *pen, const axis *a, double value, double step)
{
    const gi_tick_label l = gi_label_axis_tick(a->is_upright, value, step);
    const double gap = label_gap * pen->size;
    const gi_point extent = {gi_pen_text_width(pen, l.text) / 2 + gap, pen->size / 2 + gap};
    gi_point centre = point_on(a, value, a->is_upright ? extent.x : tick_length * pen->size);
    centre.y -= extent.y;
    const double corner = (tick_length + label_gap + 1) * pen->size;
    if (a->is_upright ? centre.y >= extent.y && centre.y + extent.y + corner <= a->pixels
                      : centre.x >= extent.x && centre.x + extent.x <= a->pixels)
        gi_pen_text(pen, centre, l.text);
}

/* The line through 0 is faint, since zeros, poles and cuts so often lie on it. */
static void draw_axis(const gi_pen *pen, const axis *a, double step)
{
    const gi_pen faint = {pen->canvas, 0.55 * pen->size, 0.45, 0};
    gi_pen_line(&faint, point_on(a, 0, 0), point_on(a, 0, a->breadth));
    for (long k = lround(ceil(a->span.low / step)); (double)k * step < a->span.high; k++) {
        const double value = (double)k * step;
        if (value > a->span.low)
            gi_pen_line(pen, point_on(a, value, 0), point_on(a, value, tick_length * pen->size));
        draw_label(pen, a, value, step);
    }
}

/* Where pixels are square, both axes take the same steps. */
static void draw_axes(const gi_pen *pen, const gi_view *view)
{
    const axis across = {view->across, (double)view->width, false, (double)view->height};
    const axis up = {view->up, (double)view->height, true, (double)view->width};
    const double steps[] = {tick_step(pen, &across), tick_step(pen, &up)};
    const bool is_square = fabs(per_pixel(&across) / per_pixel(&up) - 1) < 0.01;
    draw_axis(pen, &across, is_square ? fmax(steps[0], steps[1]) : steps[0]);
    draw_axis(pen, &up, is_square ? fmax(steps[0], steps[1]) : steps[1]);
}

static gi_disc draw_key(const gi_pen *pen, const gi_view *view)
{
    static const struct {
        gi_point direction;
        const char *text;
    } phases[] = {{{1, 0}, "0"}, {{0, -1}, "p/2"}, {{-1, 0}, "p"}, {{0, 1}, "-p/2"}};

    const double radius =
        fmin(key_radius * pen->size, (double)gi_min(view->width, view->height) / 10);
    const double margin = radius + 2.6 * pen->size;
    const gi_point centre = {(double)view->width - margin, margin};
    const double extent = radius + (0.6 + label_gap) * pen->size;
    gi_pen_circle(pen, centre, radius);
    for (size_t i = 0; i < GI_COUNT(phases); i++) {
        const gi_point d = phases[i].direction;
        gi_pen_text(pen, (gi_point){centre.x + d.x * extent, centre.y + d.y * extent},
                    phases[i].text);
    }
    return (gi_disc){(float)(centre.x - (double)view->width / 2),
                     (float)(centre.y - (double)view->height / 2), (float)radius};
}

gpuimg_status gi_legend_draw(gi_work *work, const gi_view *view, bool has_axes, gi_disc *key,
                             gpuimg_array **legend)
{
    gpuimg_image canvas;
    GI_TRY(gpuimg_image_alloc(&(gpuimg_layout){view->width, view->height, 2, GPUIMG_U8}, &canvas,
                              work->error));
    memset(canvas.data, 0, gi_layout_bytes(&canvas.layout));

    const gi_pen pen = {&canvas, fmax(9, 5 + (double)gi_min(view->width, view->height) / 100), 1,
                        0.6};
    if (has_axes)
        draw_axes(&pen, view);
    if (key)
        *key = draw_key(&pen, view);

    const gpuimg_status status = gi_array_from(work, &canvas.layout, canvas.data, legend);
    gpuimg_image_free(&canvas);
    return status;
}
