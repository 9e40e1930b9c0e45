/* The viewer's state, which its loop, its gestures and its screen share. */
#ifndef CLI_VIEW_STATE_H
#define CLI_VIEW_STATE_H

#include "view/frame.h"
#include "view/graphics.h"

enum {
    STATUS_ROWS = 2,
};

/* A place in the picture's area of the screen, or a distance there, in pixels. */
struct point {
    double x, y;
};

struct viewer {
    struct request *request;
    struct controls controls;
    struct segment *scene; /* the command that draws a surface or the plane, or NULL */
    struct source source;

    /* What the user has asked for. */
    struct source_place place;
    size_t slice; /* of a volume, or the frame of a sweep */
    struct pose pose;
    struct viewport viewport; /* its scale is 0 while the whole picture is fitted */
    struct point pointer;
    bool has_pointer;
    bool shows_before, shows_help;
    char *typed; /* a value for the chosen control, while it is being typed; otherwise NULL */
    bool is_ending, writes;

    /* What is on the screen. */
    struct area area;
    struct view_frame frame;
    struct picture picture; /* of the frame or of the input; it has no pixels once it is outdated */
    bool is_draft;
    char *message;

    /* What is left to do. */
    bool needs_input, needs_run, needs_picture, needs_clearing, needs_status;
};

/* The data that the picture is of. */
static inline const gpuimg_content *viewer_content(const struct viewer *viewer)
{
    return gpuimg_data_content(viewer->shows_before ? viewer->source.host : viewer->frame.result);
}

static inline size_t viewer_slice(const struct viewer *viewer)
{
    return min_size(viewer->slice, viewer_content(viewer)->depth - 1);
}

static inline struct viewport viewer_viewport(const struct viewer *viewer)
{
    const gpuimg_layout *layout = &viewer_content(viewer)->image.layout;
    return viewer->viewport.scale > 0 ? viewer->viewport
                                      : viewport_fitting(layout->width, layout->height,
                                                         viewer->area.width, viewer->area.height);
}

/* The point of the picture, in its own pixels, that lies at a point of the screen. */
static inline struct point viewer_picture_point(const struct viewer *viewer, struct point point)
{
    const struct viewport viewport = viewer_viewport(viewer);
    return (struct point){viewport.x + (point.x - (double)viewer->area.width / 2) / viewport.scale,
                          viewport.y +
                              (point.y - (double)viewer->area.height / 2) / viewport.scale};
}

#endif
