#include "base/image.h"

#include "base/memory.h"
#include "base/metadata.h"
#include "base/size.h"
#include "base/status.h"

#include <stdlib.h>
#include <string.h>

static const struct type_facts {
    const char *name;
    size_t size;
    unsigned maxval;
} types[] = {
    [0] = {"unknown", 0, 0},
    [GPUIMG_U8] = {"8-bit", 1, UINT8_MAX},
    [GPUIMG_U16] = {"16-bit", 2, UINT16_MAX},
    [GPUIMG_F32] = {"float", 4, 0},
    [GPUIMG_F64] = {"float64", 8, 0},
    [GPUIMG_U32] = {"32-bit integer", 4, 0},
    [GPUIMG_U64] = {"64-bit integer", 8, 0},
    [GPUIMG_C64] = {"complex", 8, 0},
};

static const struct type_facts *facts(gpuimg_type type)
{
    return &types[(size_t)type < GI_COUNT(types) ? type : 0];
}

size_t gpuimg_type_size(gpuimg_type type)
{
    return facts(type)->size;
}

const char *gi_type_name(gpuimg_type type)
{
    return facts(type)->name;
}

gpuimg_layout gi_layout_normal(const gpuimg_layout *layout)
{
    gpuimg_layout normal = *layout;
    const unsigned maximum = facts(layout->type)->maxval;
    if (normal.maxval == 0 || maximum == 0)
        normal.maxval = maximum;
    return normal;
}

double gpuimg_full_scale(const gpuimg_layout *layout)
{
    const unsigned maxval = gi_layout_normal(layout).maxval;
    return maxval ? maxval : 1;
}

bool gi_same_storage(const gpuimg_layout *a, const gpuimg_layout *b)
{
    return a->width == b->width && a->height == b->height && a->channels == b->channels &&
           a->type == b->type;
}

gpuimg_status gi_layout_check(const gpuimg_layout *layout, gpuimg_error *error)
{
    if (layout->width == 0 || layout->height == 0)
        return GI_FAIL(error, GPUIMG_ERROR_INPUT, "the image is empty (%zux%zu)", layout->width,
                       layout->height);
    if (layout->channels < 1 || layout->channels > GI_MAX_CHANNELS)
        return GI_FAIL(error, GPUIMG_ERROR_INPUT, "the image has %u channels; 1 to 4 are supported",
                       layout->channels);
    if (gpuimg_type_size(layout->type) == 0)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "unknown sample type %d", (int)layout->type);
    if (gi_layout_normal(layout).maxval > facts(layout->type)->maxval)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "%s samples cannot reach a maxval of %u",
                       gi_type_name(layout->type), layout->maxval);

    size_t bytes = 0;
    if (!gi_checked_mul(layout->width, gi_pixel_bytes(layout), &bytes) ||
        !gi_checked_add(bytes, GI_ROW_ALIGNMENT, &bytes) ||
        !gi_checked_mul(bytes, layout->height, &bytes) || bytes > SIZE_MAX / 64)
        return GI_FAIL(error, GPUIMG_ERROR_INPUT, "an image of %zux%zu is too large to address",
                       layout->width, layout->height);
    return GPUIMG_OK;
}

gpuimg_status gi_image_check(const gpuimg_image *image, gpuimg_error *error)
{
    GI_TRY(gi_layout_check(&image->layout, error));
    if (!image->data)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "the image has no pixels");
    if (image->stride < gi_row_bytes(&image->layout))
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "a stride of %zu bytes is less than a row of %zu",
                       image->stride, gi_row_bytes(&image->layout));
    return GPUIMG_OK;
}

size_t gi_layout_stride(const gpuimg_layout *layout)
{
    return gi_round_up(gi_row_bytes(layout), GI_ROW_ALIGNMENT);
}

size_t gi_layout_bytes(const gpuimg_layout *layout)
{
    return gi_layout_stride(layout) * layout->height;
}

gpuimg_status gpuimg_image_alloc(const gpuimg_layout *layout, gpuimg_image *image,
                                 gpuimg_error *error)
{
    const gpuimg_layout wanted = gi_layout_normal(layout);
    *image = (gpuimg_image){0};
    GI_TRY(gi_layout_check(&wanted, error));
    const size_t bytes = gi_layout_bytes(&wanted);
    void *block = gi_alloc_pages(bytes);
    if (!block)
        return GI_FAIL(error, GPUIMG_ERROR_INPUT, "out of memory for an image of %zux%zu",
                       wanted.width, wanted.height);
    *image = (gpuimg_image){
        .layout = wanted,
        .data = gi_first_page(block, bytes),
        .stride = gi_layout_stride(&wanted),
        .storage = block,
    };
    return GPUIMG_OK;
}

void gpuimg_image_free(gpuimg_image *image)
{
    if (!image)
        return;
    gi_metadata_destroy(image->metadata);
    free(image->storage);
    *image = (gpuimg_image){0};
}

double gi_sample(const gpuimg_image *image, size_t x, size_t y, unsigned channel)
{
    const void *row = gi_row(image, y);
    const size_t i = x * image->layout.channels + channel;
    switch (image->layout.type) {
    case GPUIMG_U8:
        return ((const uint8_t *)row)[i];
    case GPUIMG_U16:
        return ((const uint16_t *)row)[i];
    case GPUIMG_U32:
        return ((const uint32_t *)row)[i];
    case GPUIMG_U64:
        return (double)((const uint64_t *)row)[i];
    case GPUIMG_F32:
        return ((const float *)row)[i];
    default:
        return ((const double *)row)[i];
    }
}

bool gi_is_black(const gpuimg_image *image, size_t x, size_t y)
{
    for (unsigned channel = 0; channel < gi_colours(&image->layout); channel++)
        if (gi_sample(image, x, y, channel) > 0)
            return false;
    return true;
}

gpuimg_status gi_image_copy(const gpuimg_image *source, gpuimg_image *copy, gpuimg_error *error)
{
    GI_TRY(gi_image_check(source, error));
    GI_TRY(gpuimg_image_alloc(&source->layout, copy, error));
    for (size_t y = 0; y < source->layout.height; y++)
        memcpy(gi_row(copy, y), gi_row(source, y), gi_row_bytes(&source->layout));
    return GPUIMG_OK;
}
