/*
 * Samples pass through a tile that stays in the first-level cache, so that both the matrix and the
 * image are walked along their lines. Crossing either directly would miss the cache on every sample
 * when a side is a power of two.
 */
#include "transpose.h"

enum {
    TILE = 64,
};

/* One side of a transposition. The steps are in bytes. */
struct lines {
    char *data;
    gpuimg_type type;
    size_t line_step, sample_step, channel_step;
};

/* Turns `count` lines of `length` samples into `length` lines of `count`. */
typedef void tile_mover(struct lines from, struct lines to, size_t count, size_t length);

#define TILE_MOVER(name, from_type, to_type)                                                \
    static void name(struct lines from, struct lines to, size_t count, size_t length)       \
    {                                                                                       \
        to_type tile[TILE][TILE + 1];                                                       \
        for (size_t i = 0; i < count; i++, from.data += from.line_step)                     \
            for (size_t j = 0; j < length; j++)                                             \
                tile[j][i] = (to_type)((from_type *)(from.data + j * from.sample_step))[0]; \
        for (size_t j = 0; j < length; j++, to.data += to.line_step)                        \
            for (size_t i = 0; i < count; i++)                                              \
                *(to_type *)(to.data + i * to.sample_step) = tile[j][i];                    \
    }

TILE_MOVER(move_8, uint8_t, uint8_t)
TILE_MOVER(move_16, uint16_t, uint16_t)
TILE_MOVER(move_32, uint32_t, uint32_t)
TILE_MOVER(move_64, uint64_t, uint64_t)
TILE_MOVER(narrow, double, float)
TILE_MOVER(widen, float, double)

static tile_mover *mover_for(gpuimg_type from, gpuimg_type to)
{
    static tile_mover *const by_size[] = {
        [1] = move_8, [2] = move_16, [4] = move_32, [8] = move_64};
    if (from != to)
        return from == GPUIMG_F64 ? narrow : widen;
    return by_size[gpuimg_type_size(from)];
}

static struct lines starting_at(struct lines lines, size_t line, size_t sample, size_t channel)
{
    lines.data +=
        line * lines.line_step + sample * lines.sample_step + channel * lines.channel_step;
    return lines;
}

static size_t tile_side(size_t left)
{
    return left < TILE ? left : TILE;
}

static void transpose(struct lines from, struct lines to, size_t count, size_t length,
                      unsigned channels)
{
    tile_mover *move = mover_for(from.type, to.type);
    for (size_t i = 0; i < count; i += TILE)
        for (size_t j = 0; j < length; j += TILE)
            for (unsigned c = 0; c < channels; c++)
                move(starting_at(from, i, j, c), starting_at(to, j, i, c), tile_side(count - i),
                     tile_side(length - j));
}

static struct lines rows_of(const gpuimg_image *image)
{
    const gpuimg_layout *layout = &image->layout;
    const size_t size = gpuimg_type_size(layout->type);
    return (struct lines){image->data, layout->type, image->stride, size * layout->channels, size};
}

static struct lines columns_of(const void *planes, gpuimg_type type, const gpuimg_layout *layout)
{
    const size_t size = gpuimg_type_size(type);
    const size_t column = size * layout->height;
    return (struct lines){(char *)planes, type, column, size, column * layout->width};
}

void transpose_to_image(const void *planes, gpuimg_type type, const gpuimg_image *image)
{
    const gpuimg_layout *layout = &image->layout;
    transpose(columns_of(planes, type, layout), rows_of(image), layout->width, layout->height,
              layout->channels);
}

void transpose_to_planes(const gpuimg_image *image, void *planes, gpuimg_type type)
{
    const gpuimg_layout *layout = &image->layout;
    transpose(rows_of(image), columns_of(planes, type, layout), layout->height, layout->width,
              layout->channels);
}
