/* Pictures for the screen: any result as opaque 8-bit colours, and a part of it at another scale.
 */
#ifndef CLI_VIEW_PICTURE_H
#define CLI_VIEW_PICTURE_H

#include "args/request.h"

#include <gpuimg/data.h>

struct picture {
    size_t width, height;
    uint8_t *pixels; /* red, green and blue; owned */
};

/* How samples become colours. */
struct contrast {
    double black, white;
    bool is_labels; /* each value but 0 has a colour of its own */
};

/* The part of a picture that the screen shows. */
struct viewport {
    double x, y;  /* the point of the picture in the screen's middle, in its pixels */
    double scale; /* the screen's pixels for one of those */
};

/* A sample of data on the host; of a complex one, the magnitude. Slices follow each other in y. */
double sample_at(const gpuimg_image *image, size_t x, size_t y, unsigned channel);

/* `maker` is the command whose main result this is, or NULL for any other data. */
struct contrast contrast_for(const gpuimg_content *content, const struct segment *maker);

struct picture picture_of(const gpuimg_content *content, size_t slice, struct contrast contrast);

/* The viewport that shows all of a picture, as large as so many pixels allow. */
struct viewport viewport_fitting(size_t picture_width, size_t picture_height, size_t width,
                                 size_t height);

/* Enlarged pixels are squares, and reduced ones are averaged. Around the picture is black. */
struct picture picture_through(const struct picture *picture, struct viewport viewport,
                               size_t width, size_t height);

void picture_free(struct picture *picture);

#endif
