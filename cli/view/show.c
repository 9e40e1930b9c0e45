#include "view/show.h"

#include "util/console.h"
#include "util/quote.h"
#include "view/graphics.h"
#include "view/terminal.h"

#include <math.h>
#include <stdlib.h>

enum {
    FREE_ROWS = 3,    /* for the caption and the prompt */
    SMALL_SIDE = 256, /* a picture that is smaller is enlarged, by a whole factor */
};

static void write_caption(const gpuimg_content *content, struct contrast contrast,
                          const char *title)
{
    struct builder builder;
    FILE *line = builder_begin(&builder);
    if (title) {
        print_plain(line, title);
        fputs("  ", line);
    }
    if (content->depth > 1)
        fprintf(line, "slice %zu of %zu  ", content->depth / 2, content->depth);
    if (!contrast.is_labels &&
        (contrast.black != 0 || contrast.white != gpuimg_full_scale(&content->image.layout)))
        fprintf(line, "black %.6g, white %.6g", contrast.black, contrast.white);
    char *text = builder_end(&builder);
    terminal_write(text);
    terminal_write(*text ? "\n" : "");
    free(text);
}

void show_result(const gpuimg_content *content, const struct segment *maker, const char *title)
{
    const struct contrast contrast = contrast_for(content, maker);
    struct picture picture = picture_of(content, content->depth / 2, contrast);
    const struct area window = graphics_area(FREE_ROWS);
    struct viewport viewport =
        viewport_fitting(picture.width, picture.height, window.width, window.height);
    const double side = (double)max_size(picture.width, picture.height);
    if (viewport.scale > 1)
        viewport.scale = fmin(floor(viewport.scale), ceil(SMALL_SIDE / side));

    const struct area area = area_holding(window, viewport.scale * (double)picture.width,
                                          viewport.scale * (double)picture.height);
    char *text = graphics_encode(&picture, viewport, area, false);
    console_hold();
    write_caption(content, contrast, title);
    terminal_write(text);
    terminal_write("\n");
    free(text);
    picture_free(&picture);
}
