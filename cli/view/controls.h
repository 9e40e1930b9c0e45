/* The options that the viewer changes. They come from the descriptors, and live in the request. */
#ifndef CLI_VIEW_CONTROLS_H
#define CLI_VIEW_CONTROLS_H

#include "args/request.h"

#include <gpuimg/pipeline.h>

/* An option, or one value of an option that repeats. Its texts are owned, and NULL if it is unset.
 */
struct control {
    struct segment *segment;
    const gpuimg_option *option;
    struct strings *values; /* the segment's, for that option */
    size_t index;           /* among them */
    bool is_listed;         /* the keys adjust it; only gestures change the others */

    char *text;
    char *initial;
    char *tried;    /* in the run in hand */
    char *accepted; /* in the last run that succeeded */
    double figure;  /* what that run reported under the option's name, or NaN */
};

struct controls {
    struct control *items;
    size_t count;
    struct control *chosen; /* NULL if none is listed */
};

struct controls controls_of(struct request *request);

/* NULL if the segment, which may be NULL, has no such option. */
struct control *controls_find(const struct controls *controls, const struct segment *segment,
                              const char *name);

/* Chooses the next listed control, or with a direction of -1 the previous. */
void controls_choose(struct controls *controls, int direction);

/* A run begins with the first, and ends with one of the others unless it is cancelled. */
void controls_try(struct controls *controls);
void controls_accept(struct controls *controls, const struct request *request,
                     const gpuimg_pipeline *pipeline);
void controls_revert(struct controls *controls);

/* Copies `text`, which is NULL for the default. `control` may be NULL. */
void control_set(struct control *control, const char *text);

/* Sets a value as typed. That of a parameter needs no name, and nothing stands for the default. */
void control_type(struct control *control, const char *value);

/* Moves a number by so many steps, a choice to the next or previous, or a flag to its opposite. */
void control_step(struct control *control, int steps);

/* Its name and value, for the status line. The caller frees the result. */
char *control_label(const struct control *control);

#endif
