#include "render/box_axes.h"

#include "base/image.h"
#include "base/size.h"
#include "render/pen.h"

#include <string.h>

/* Lengths here are in heights of a digit. */
static const double tick_length = 0.6, label_gap = 0.5, min_tick_gap = 3;

typedef struct axis {
    gi_span span;
    gi_point from, to; /* where its ends are in the picture */
    gi_point outwards; /* the unit direction of its ticks */
    bool is_imaginary;
} axis;

static double digit_height(size_t width, size_t height)
{
    return fmax(9, 5 + (double)gi_min(width, height) / 100);
}

static gi_point projected(const gi_camera *camera, gi_vector point)
{
    const gi_kernel_camera c = gi_camera_for_kernel(camera);
    const gi_vector p = gi_minus(point, (gi_vector){c.target.x, c.target.y, c.target.z});
    const gi_float4 *d = c.directions;
    return (gi_point){gi_dot(p, (gi_vector){d[0].x, d[0].y, d[0].z}) * c.scale.x + c.shift.x,
                      gi_dot(p, (gi_vector){d[1].x, d[1].y, d[1].z}) * c.scale.y + c.shift.y};
}

static gi_point moved(gi_point p, double factor, gi_point direction)
{
    return (gi_point){p.x + factor * direction.x, p.y + factor * direction.y};
}

static double widest_label(const gi_pen *pen, gi_span span, bool is_imaginary, double step)
{
    const double ticks[] = {ceil(span.low / step), ceil(span.low / step) + 1,
                            floor(span.high / step)};
    double widest = 0;
    for (size_t i = 0; i < GI_COUNT(ticks); i++)
        widest = fmax(
            widest,
            gi_pen_text_width(pen, gi_label_axis_tick(is_imaginary, ticks[i] * step, step).text));
    return widest;
}

/* The smallest of 1, 2 and 5 times a power of ten at which labels stand well apart. */
static double tick_step(const gi_pen *pen, const axis *a)
{
    const gi_point along = moved(a->to, -1, a->from);
    const double range = a->span.high - a->span.low;
    const double factors[] = {1, 2, 5};
    for (int power = (int)floor(log10(range / 12));; power++) {
        for (size_t i = 0; i < GI_COUNT(factors); i++) {
            const double step = factors[i] * pow(10, power);
            const gi_point gap = moved((gi_point){0}, step / range / pen->size, along);
            const double width = widest_label(pen, a->span, a->is_imaginary, step) / pen->size;
            if (step >= range / 12 && hypot(gap.x, gap.y) >= min_tick_gap &&
                (fabs(gap.x) >= width + 2 || fabs(gap.y) >= 2))
                return step;
        }
    }
}

/* Whether a rectangle lies within the canvas, and has no ink yet. */
static bool is_free(const gpuimg_image *canvas, gi_point centre, gi_point extent)
{
    const gi_point low = moved(centre, -1, extent);
    const gi_point high = moved(centre, 1, extent);
    if (!(low.x >= 0 && low.y >= 0 && high.x <= (double)canvas->layout.width &&
          high.y <= (double)canvas->layout.height))
        return false;
    for (size_t y = (size_t)low.y; y < (size_t)high.y; y++)
        for (size_t x = (size_t)low.x; x < (size_t)high.x; x++)
            if (((const uint8_t *)gi_row(canvas, y))[2 * x])
                return false;
    return true;
}

/* A label lies beyond its tick, with its nearest corner clear of the axis. */
static void draw_label(const gi_pen *pen, const axis *a, gi_point tip, const char *text)
{
    const gi_point extent = {gi_pen_text_width(pen, text) / 2 + 1, pen->size / 2 + 1};
    const gi_point side = {fmin(fmax(2 * a->outwards.x, -1), 1) * extent.x,
                           fmin(fmax(2 * a->outwards.y, -1), 1) * extent.y};
    const gi_point centre = moved(moved(tip, label_gap * pen->size, a->outwards), 1, side);
    if (is_free(pen->canvas, centre, (gi_point){extent.x + 0.3 * pen->size, extent.y}))
        gi_pen_text(pen, centre, text);
}

static void draw_axis(const gi_pen *pen, const axis *a)
{
    const gi_pen thin = {pen->canvas, fmax(0.6 * pen->size, 7.35), 1, 0};
    const gi_point along = moved(a->to, -1, a->from);
    const double range = a->span.high - a->span.low;
    const double step = tick_step(pen, a);
    gi_pen_line(&thin, a->from, a->to);
    const long last = lround(floor(a->span.high / step + 1e-6));
    for (long k = lround(ceil(a->span.low / step - 1e-6)); k <= last; k++) {
        const double value = (double)k * step;
        const gi_point foot = moved(a->from, (value - a->span.low) / range, along);
        const gi_point tip = moved(foot, tick_length * pen->size, a->outwards);
        gi_pen_line(&thin, foot, tip);
        draw_label(pen, a, tip, gi_label_axis_tick(a->is_imaginary, value, step).text);
    }
}

/* Ticks stand at right angles to the edge, on the side away from the box. */
static void draw_edge(const gi_pen *pen, const gi_box_axes *box, const gi_camera *camera, int index,
                      gi_vector from, gi_vector to)
{
    axis a = {box->spans[index], projected(camera, from), projected(camera, to),
              .is_imaginary = index == 1};
    const gi_point along = moved(a.to, -1, a.from);
    const double length = hypot(along.x, along.y);
    if (!(length >= min_tick_gap * pen->size))
        return;
    const gi_point middle = projected(camera, gi_scaled(gi_moved(box->low, 1, box->high), 0.5));
    const gi_point away = moved(a.from, -1, middle);
    const double sign = away.y * along.x - away.x * along.y < 0 ? -1 : 1;
    a.outwards = (gi_point){-sign * along.y / length, sign * along.x / length};
    draw_axis(pen, &a);
}

/* The vertical axis is the leftmost upright edge. */
gi_vector gi_box_axes_top(const gi_box_axes *box, double azimuth)
{
    const double a = azimuth * M_PI / 180;
    return (gi_vector){sin(a) > 0 ? box->high.x : box->low.x, cos(a) < 0 ? box->high.y : box->low.y,
                       box->high.z};
}

/* Of the edges of the box's underside, the near ones are on its outline from above, and the far
 * ones from below. */
static void draw_edges(const gi_pen *pen, const gi_box_axes *box, const gi_camera *camera)
{
    const double a = camera->azimuth * M_PI / 180;
    const double side = sin(camera->elevation * M_PI / 90) < -1e-9 ? -1 : 1;
    const gi_vector low = box->low;
    const gi_vector high = box->high;
    const double x = side * cos(a) > 1e-9 ? high.x : low.x;
    const double y = side * sin(a) > 1e-9 ? high.y : low.y;
    const gi_vector top = gi_box_axes_top(box, camera->azimuth);
    draw_edge(pen, box, camera, 2, (gi_vector){top.x, top.y, low.z}, top);
    draw_edge(pen, box, camera, 0, (gi_vector){low.x, y, low.z}, (gi_vector){high.x, y, low.z});
    draw_edge(pen, box, camera, 1, (gi_vector){x, low.y, low.z}, (gi_vector){x, high.y, low.z});
}

double gi_box_axes_zoom(const gi_box_axes *box, size_t width, size_t height)
{
    const gi_pen pen = {.size = digit_height(width, height)};
    double widest = 0;
    for (int i = 0; i < 3; i++) {
        const gi_span span = box->spans[i];
        const double step = pow(10, floor(log10((span.high - span.low) / 4)));
        widest = fmax(widest, widest_label(&pen, span, i == 1, step));
    }
    const double margin = (tick_length + label_gap) * pen.size;
    const double fraction =
        fmax((margin + widest) / (double)width, (margin + pen.size) / (double)height);
    return fmin(fmax(1.04 - 2.2 * fraction, 0.5), 1);
}

static void compose(const gpuimg_image *picture, const gpuimg_image *marks, double ink,
                    const gpuimg_image *result)
{
    const gpuimg_layout *layout = &picture->layout;
    for (size_t y = 0; y < layout->height; y++) {
        memcpy(gi_row(result, y), gi_row(picture, y), gi_row_bytes(layout));
        const uint8_t *coverage = gi_row(marks, y);
        for (size_t x = 0; x < layout->width; x++) {
            if (!coverage[2 * x])
                continue;
            double under[4] = {[3] = 1};
            for (unsigned c = 0; c < layout->channels; c++)
                under[c] = gi_sample(picture, x, y, c) / gpuimg_full_scale(layout);
            gi_store_inked(result, x, y, under, ink, coverage[2 * x] / 255.0);
        }
    }
}

gpuimg_status gi_box_axes_draw(gi_work *work, const gi_box_axes *box, const gi_camera *camera,
                               uint32_t background, gpuimg_array **picture)
{
    gpuimg_image view;
    GI_TRY(gpuimg_array_view(*picture, &view, work->error));
    const gpuimg_layout canvas = {view.layout.width, view.layout.height, 2, GPUIMG_U8};
    gpuimg_image marks = {0};
    gpuimg_image result = {0};
    gpuimg_status status = gpuimg_image_alloc(&canvas, &marks, work->error);
    if (status == GPUIMG_OK)
        status = gpuimg_image_alloc(&view.layout, &result, work->error);
    if (status == GPUIMG_OK) {
        memset(marks.data, 0, gi_layout_bytes(&canvas));
        draw_edges(&(gi_pen){&marks, digit_height(canvas.width, canvas.height), 1, 0}, box, camera);
        compose(&view, &marks, gi_ink_for(background), &result);
        gi_discard(work, *picture);
        status = gi_array_from(work, &result.layout, result.data, picture);
    }
    gpuimg_image_free(&marks);
    gpuimg_image_free(&result);
    return status;
}
