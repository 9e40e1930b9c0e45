/* One run of the viewer's command line, and what it leaves on the host. */
#ifndef CLI_VIEW_FRAME_H
#define CLI_VIEW_FRAME_H

#include "view/controls.h"
#include "view/source.h"

/* What a picture of a surface or of the plane reports of its view. */
struct pose {
    bool has_camera, has_domain;
    double view[2], roll, width, centre[3]; /* as the options of those names take them */
    double domain[4];
};

struct view_frame {
    gpuimg_data *result;
    gpuimg_data *values; /* of a complex function at each pixel, or NULL */
    size_t number;       /* among the results of the run */
    bool shows_input;
    struct pose pose;
    char *warnings; /* see util/warnings.h */
};

struct frame_params {
    const struct source *source;
    struct controls *controls;
    const struct segment *scene; /* the command that draws at a size of its own, or NULL */
    size_t divisor;              /* of that size; above 1 for a draft */
    size_t number;               /* of the wanted result, where a run gives several */
    bool (*is_cancelled)(void *user);
    void *user;
};

/* The controls are accepted if it gives a result, even an empty one. Free the frame in any case. */
gpuimg_status frame_compute(const struct frame_params *params, struct view_frame *frame,
                            gpuimg_error *error);

/* Whether the request's options, as they stand, pass all checks that need no run. */
bool frame_is_possible(const struct source *source);

void frame_free(struct view_frame *frame);

#endif
