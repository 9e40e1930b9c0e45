#include "view/navigation.h"

#include <math.h>
#include <stdlib.h>

static const double largest_scale = 256;

static struct control *scene_control(const struct viewer *viewer, const char *name)
{
    return controls_find(&viewer->controls, viewer->scene, name);
}

/* Takes over the text. */
static void set_scene_option(struct viewer *viewer, const char *name, char *text)
{
    control_set(scene_control(viewer, name), text);
    free(text);
    viewer->needs_run = true;
}

/* A number with few digits, within a part of `step` of the given one. */
static double rounded(double number, double step)
{
    const double unit = pow(10, floor(log10(step)));
    return round(number / unit) * unit + 0.0;
}

/* The width and the centre are fixed too, or the scene would be framed anew as it turns. */
static void set_camera(struct viewer *viewer)
{
    const struct pose *pose = &viewer->pose;
    set_scene_option(viewer, "view",
                     new_text("%g,%g", rounded(pose->view[0], 0.1), rounded(pose->view[1], 0.1)));
    const double roll = rounded(pose->roll, 0.1);
    set_scene_option(viewer, "roll", roll != 0 ? new_text("%g", roll) : NULL);
    if (!(pose->width > 0))
        return;
    const double step = pose->width / 1000;
    set_scene_option(viewer, "zoom", NULL);
    set_scene_option(viewer, "width", new_text("%.4g", pose->width));
    set_scene_option(viewer, "center",
                     new_text("%.12g,%.12g,%.12g", rounded(pose->centre[0], step),
                              rounded(pose->centre[1], step), rounded(pose->centre[2], step)));
}

static void set_domain(struct viewer *viewer)
{
    const double *ends = viewer->pose.domain;
    const double step = (ends[1] - ends[0]) / (double)viewer->area.width / 10;
    set_scene_option(viewer, "domain",
                     new_text("%.15g:%.15g,%.15g:%.15g", rounded(ends[0], step),
                              rounded(ends[1], step), rounded(ends[2], step),
                              rounded(ends[3], step)));
}

/* The point of the plane that lies at a point of the screen. */
static struct point plane_point(const struct viewer *viewer, struct point point)
{
    const gpuimg_layout *layout = &viewer_content(viewer)->image.layout;
    const double *ends = viewer->pose.domain;
    const struct point pixel = viewer_picture_point(viewer, point);
    return (struct point){ends[0] + (ends[1] - ends[0]) * pixel.x / (double)layout->width,
                          ends[3] - (ends[3] - ends[2]) * pixel.y / (double)layout->height};
}

/* Keeps the middle of the screen on the picture. */
static void set_viewport(struct viewer *viewer, struct viewport viewport)
{
    const gpuimg_layout *layout = &viewer_content(viewer)->image.layout;
    viewport.x = fmin(fmax(viewport.x, 0), (double)layout->width);
    viewport.y = fmin(fmax(viewport.y, 0), (double)layout->height);
    viewer->viewport = viewport;
    viewer->needs_picture = true;
}

static void turn(struct viewer *viewer, struct point distance)
{
    struct pose *pose = &viewer->pose;
    const double degrees = 180 / (double)viewer->area.height;
    const double roll = pose->roll * M_PI / 180;
    const double across = distance.x * cos(roll) - distance.y * sin(roll);
    const double down = distance.x * sin(roll) + distance.y * cos(roll);
    pose->view[0] = remainder(pose->view[0] - degrees * across, 360);
    pose->view[1] = fmin(fmax(pose->view[1] + degrees * down, -90), 90);
    set_camera(viewer);
}

void navigation_drag(struct viewer *viewer, struct point distance)
{
    if (viewer->pose.has_camera && !viewer->shows_before) {
        turn(viewer, distance);
    } else if (viewer->pose.has_domain) {
        const struct point from = plane_point(viewer, (struct point){0});
        const struct point to = plane_point(viewer, distance);
        for (int i = 0; i < 4; i++)
            viewer->pose.domain[i] += i < 2 ? from.x - to.x : from.y - to.y;
        set_domain(viewer);
    } else {
        const struct viewport old = viewer_viewport(viewer);
        set_viewport(viewer, (struct viewport){old.x - distance.x / old.scale,
                                               old.y - distance.y / old.scale, old.scale});
    }
}

static void zoom_viewport(struct viewer *viewer, double factor, struct point about)
{
    const struct viewport old = viewer_viewport(viewer);
    const struct point fixed = viewer_picture_point(viewer, about);
    const double scale = fmin(old.scale * factor, largest_scale);
    viewer->viewport.scale = 0;
    viewer->needs_picture = true;
    if (scale > viewer_viewport(viewer).scale || scale > 1 - 1e-9)
        set_viewport(viewer,
                     (struct viewport){fixed.x + (old.x - fixed.x) * old.scale / scale,
                                       fixed.y + (old.y - fixed.y) * old.scale / scale, scale});
}

void navigation_zoom(struct viewer *viewer, double factor, struct point about)
{
    struct pose *pose = &viewer->pose;
    if (pose->has_camera && !viewer->shows_before) {
        pose->width /= factor;
        set_camera(viewer);
    } else if (pose->has_domain) {
        const struct point fixed = plane_point(viewer, about);
        for (int i = 0; i < 4; i++) {
            const double centre = i < 2 ? fixed.x : fixed.y;
            pose->domain[i] = centre + (pose->domain[i] - centre) / factor;
        }
        set_domain(viewer);
    } else {
        zoom_viewport(viewer, factor, about);
    }
}

void navigation_reset(struct viewer *viewer)
{
    static const char *const names[] = {"view", "roll", "zoom", "width", "center", "domain"};
    for (size_t i = 0; i < COUNT(names); i++) {
        struct control *control = scene_control(viewer, names[i]);
        if (control)
            control_set(control, control->initial);
    }
    viewer->viewport.scale = 0;
    viewer->needs_picture = true;
    viewer->needs_run |= viewer->scene != NULL;
}

void navigation_resize(struct viewer *viewer)
{
    const struct area old = viewer->area;
    const struct area area = viewer->area = graphics_area(STATUS_ROWS);
    viewer->needs_clearing = viewer->needs_picture = true;
    const struct control *size = scene_control(viewer, "size");
    if (!size || size->initial)
        return;
    set_scene_option(viewer, "size", new_text("%zux%zu", area.width, area.height));

    /* Pixels keep their shape, and the domain its height. */
    const struct control *domain = scene_control(viewer, "domain");
    if (!viewer->pose.has_domain || !domain->text ||
        (area.width == old.width && area.height == old.height))
        return;
    double *ends = viewer->pose.domain;
    const double middle = (ends[0] + ends[1]) / 2;
    const double widening = (double)(area.width * old.height) / (double)(old.width * area.height);
    for (int i = 0; i < 2; i++)
        ends[i] = middle + (ends[i] - middle) * widening;
    set_domain(viewer);
}
