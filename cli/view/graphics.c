#include "view/graphics.h"

#include "util/failure.h"
#include "view/terminal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_SIDE = 8192,
    SIXEL_HEIGHT = 6,
};

static const char *const protocol_names[] = {
    [PROTOCOL_BLOCKS] = "blocks",
    [PROTOCOL_SIXEL] = "sixel",
    [PROTOCOL_KITTY] = "kitty",
    [PROTOCOL_ITERM] = "iterm",
};

static enum protocol protocol;

/* A multiplexer inherits the variables of the terminal outside, but passes no pictures on to it. */
static bool is_in_multiplexer(void)
{
    const char *name = getenv("TERM");
    return getenv("TMUX") || (name && (strstr(name, "tmux") || strstr(name, "screen")));
}

gpuimg_status graphics_open(const char *option, gpuimg_error *error)
{
    const char *chosen = getenv("GPUIMG_GRAPHICS");
    size_t index = 0;
    while (chosen && index < COUNT(protocol_names) && !equal(chosen, protocol_names[index]))
        index++;
    if (index == COUNT(protocol_names) && *chosen)
        return MISUSE(error, "GPUIMG_GRAPHICS takes kitty, iterm, sixel or blocks, not '%s'",
                      chosen);
    TRY(libchafa_load(option, &protocol, error));
    TRY(terminal_open(option, error));
    if (chosen && *chosen)
        protocol = (enum protocol)index;
    else if (protocol == PROTOCOL_BLOCKS || is_in_multiplexer())
        protocol = terminal_info().has_sixel ? PROTOCOL_SIXEL : PROTOCOL_BLOCKS;
    return GPUIMG_OK;
}

static int cells_within(int cells, int side, int limit)
{
    const int pixels = protocol == PROTOCOL_SIXEL && limit > 0 ? limit : LONGEST_SIDE;
    return (int)fmax(fmin(cells, floor((double)pixels / side)), 1);
}

struct area graphics_area(int free_rows)
{
    const struct terminal_info info = terminal_info();
    const int columns = cells_within(info.columns, info.cell_width, info.sixel_width);
    const int rows = cells_within(info.rows - free_rows, info.cell_height, info.sixel_height);
    return (struct area){columns, rows, (size_t)columns * (size_t)info.cell_width,
                         (size_t)rows * (size_t)info.cell_height};
}

struct area area_holding(struct area area, double width, double height)
{
    const size_t cell_width = area.width / (size_t)area.columns;
    const size_t cell_height = area.height / (size_t)area.rows;
    const int columns = (int)fmax(fmin(ceil(width / (double)cell_width), area.columns), 1);
    const int rows = (int)fmax(fmin(ceil(height / (double)cell_height), area.rows), 1);
    return (struct area){columns, rows, (size_t)columns * cell_width, (size_t)rows * cell_height};
}

char *graphics_encode(const struct picture *picture, struct viewport viewport, struct area area,
                      bool is_draft)
{
    /* libchafa would squeeze a picture into whole sixels, which blurs single pixels. */
    const size_t height = protocol == PROTOCOL_SIXEL && area.height >= SIXEL_HEIGHT
                              ? area.height - area.height % SIXEL_HEIGHT
                              : area.height;
    struct picture seen = picture_through(picture, viewport, area.width, height);
    char *text = libchafa_encode(&seen, area, protocol, is_draft);
    picture_free(&seen);
    return text;
}

void graphics_erase(void)
{
    if (protocol == PROTOCOL_KITTY)
        terminal_write("\033_Ga=d,d=A,q=2\033\\");
}
