/* Images as the slices of a volume. */
#include "base/image.h"
#include "base/memory.h"
#include "base/size.h"
#include "io/channel.h"
#include "io/volume/calibration.h"
#include "io/volume/slices.h"
#include "io/volume/volume.h"

#include <stdlib.h>
#include <string.h>

enum {
    RELEASE_SIZE = 32 << 20,
};

struct stack {
    gpuimg_volume *volume;
    gpuimg_layout layout; /* of a slice */
    char *rows;           /* of all slices so far, without gaps: their number is not known ahead */
    size_t capacity;

    size_t *order; /* for each slice so far, its place in the volume */
    size_t order_capacity;

    bool is_one_file;
    gi_slices choice;   /* among the pages of the current file */
    size_t first_slice; /* of that file */
    gpuimg_error *error;
};

static bool is_format(const gpuimg_reader *reader, const char *name)
{
    return &reader->codec->format == gpuimg_format_find(name);
}

static gpuimg_status append(struct stack *stack, const gpuimg_reader *reader,
                            const gpuimg_image *slice, size_t place)
{
    gpuimg_layout *layout = &stack->layout;
    const gpuimg_layout *own = &slice->layout;
    const size_t slices = stack->volume->slices + 1;
    if (slices == 1)
        *layout = *own;
    if (!gi_same_storage(layout, own))
        return GI_BAD_FILE(stack->error,
                           "slice %zu is %zux%zu and %s, but the first is %zux%zu and %s; give "
                           "slices of one size and depth",
                           slices, own->width, own->height, gi_type_name(own->type), layout->width,
                           layout->height, gi_type_name(layout->type));
    layout->maxval = (unsigned)gi_max(layout->maxval, own->maxval);
    GI_TRY(gi_volume_check_limits(reader, (size_t[]){own->width, own->height, slices, 1},
                                  stack->error));

    const size_t row_size = gi_row_bytes(layout);
    char *rows = gi_grow(stack->rows, &stack->capacity, slices * own->height, row_size);
    if (!rows)
        return GI_NO_MEMORY(stack->error);
    stack->rows = rows;
    size_t *order = gi_grow(stack->order, &stack->order_capacity, slices, sizeof *order);
    if (!order)
        return GI_NO_MEMORY(stack->error);
    stack->order = order;
    order[slices - 1] = place;
    for (size_t y = 0; y < own->height; y++)
        memcpy(rows + ((slices - 1) * own->height + y) * row_size, gi_row(slice, y), row_size);
    stack->volume->slices = slices;
    return GPUIMG_OK;
}

static gpuimg_status add_page(struct stack *stack, const gpuimg_reader *reader,
                              const gpuimg_image *page, bool is_first)
{
    const gpuimg_metadata *metadata = gi_metadata_of(page);
    if (is_first) {
        stack->first_slice = stack->volume->slices;
        GI_TRY(gi_slices_choose(metadata, &reader->params, stack->is_one_file, &stack->choice,
                                stack->error));
    }
    size_t place = stack->volume->slices - stack->first_slice;
    if (!gi_slices_find(&stack->choice, metadata, &place))
        return GPUIMG_OK;
    place += stack->first_slice;
    if (stack->volume->slices == 0 && is_format(reader, "tiff")) {
        const gi_stack *model = gi_stack_of(metadata);
        gi_calibrate(model, gi_stack_series_of(model, metadata->page), metadata->resolution,
                     stack->volume);
    }

    gpuimg_layout grey = page->layout;
    grey.channels = 1;
    /* Programs save a slice with few levels in fewer bits than its neighbours. */
    if (is_format(reader, "png") && grey.type == GPUIMG_U8)
        grey.maxval = UINT8_MAX;
    if (page->layout.channels == 1 && page->layout.maxval == grey.maxval)
        return append(stack, reader, page, place);
    gpuimg_image slice = {0};
    if (stack->choice.band < page->layout.channels && metadata->bands.count > 0)
        GI_TRY(gi_extract_channel(page, stack->choice.band, &slice, stack->error));
    else
        GI_TRY(gi_slice_of(reader, page, &grey, &slice, stack->error));
    const gpuimg_status status = append(stack, reader, &slice, place);
    gpuimg_image_free(&slice);
    return status;
}

static gpuimg_status add_pages(struct stack *stack, gpuimg_reader *reader)
{
    reader->params.keep_f64 = reader->params.keep_wide = false;
    reader->params.keep_u32 &= reader->params.mode == GPUIMG_READ_VOLUMES;
    if (!reader->codec)
        GI_TRY(gi_reader_recognise(reader, stack->error));
    for (bool is_first = true;; is_first = false) {
        gpuimg_image page;
        GI_TRY(gpuimg_reader_next(reader, &page, stack->error));
        if (!page.data)
            return stack->choice.pages &&
                           stack->volume->slices - stack->first_slice != stack->choice.count
                       ? GI_BAD_FILE(stack->error, "the description takes thumbnails for slices")
                       : GPUIMG_OK;
        const gpuimg_status status = add_page(stack, reader, &page, is_first);
        gpuimg_image_free(&page);
        GI_TRY(status);
    }
}

/* From the last row up, giving memory back on the way, so that the volume is never held twice. */
static gpuimg_status assemble(struct stack *stack, gpuimg_image *samples)
{
    if (stack->volume->slices < 2)
        return GI_BAD_FILE(stack->error, "one image is not a volume; give a file of several pages, "
                                         "a folder of slices, or all the slices' files");
    gpuimg_layout layout = stack->layout;
    layout.height *= stack->volume->slices;
    GI_TRY(gpuimg_image_alloc(&layout, samples, stack->error));
    const size_t row_size = gi_row_bytes(&layout);
    const size_t batch = RELEASE_SIZE / (row_size + 1) + 1;
    for (size_t y = layout.height; y-- > 0;) {
        const size_t height = stack->layout.height;
        const size_t row = stack->order[y / height] * height + y % height;
        memcpy(gi_row(samples, row), stack->rows + y * row_size, row_size);
        char *rest = y > 0 && y % batch == 0 ? realloc(stack->rows, y * row_size) : NULL;
        if (rest)
            stack->rows = rest;
    }
    return GPUIMG_OK;
}

static gpuimg_status finish(struct stack *stack, gpuimg_status status, gpuimg_host_volume *volume)
{
    if (status == GPUIMG_OK)
        status = assemble(stack, &volume->samples);
    free(stack->rows);
    free(stack->order);
    gi_slices_free(&stack->choice);
    return status;
}

gpuimg_status gi_stack_read(gpuimg_reader *reader, gpuimg_host_volume *volume, gpuimg_error *error)
{
    struct stack stack = {.volume = &volume->volume, .is_one_file = true, .error = error};
    return finish(&stack, add_pages(&stack, reader), volume);
}

static gpuimg_status add_file(struct stack *stack, const char *path,
                              const gpuimg_read_params *params)
{
    gpuimg_reader *reader = NULL;
    gpuimg_status status = gi_reader_open_any(path, params, &reader, stack->error);
    if (status == GPUIMG_OK)
        status = gi_reader_unzip(reader, stack->error);
    if (status == GPUIMG_OK)
        status = add_pages(stack, reader);
    gpuimg_reader_close(reader);
    return gi_name_file(path, status, stack->error);
}

gpuimg_status gi_stack_read_files(const char *const *paths, size_t count,
                                  const gpuimg_read_params *params, gpuimg_host_volume *volume,
                                  gpuimg_error *error)
{
    if (count == 0)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "there are no slices to read");
    struct stack stack = {.volume = &volume->volume, .is_one_file = count == 1, .error = error};
    gpuimg_status status = GPUIMG_OK;
    for (size_t i = 0; i < count && status == GPUIMG_OK; i++)
        status = add_file(&stack, paths[i], params);
    return finish(&stack, status, volume);
}
