#include "support/images.h"

#include "support/suite.h"

#include <math.h>
#include <string.h>

/* SplitMix64. */
uint64_t random_bits(random_source *random)
{
    uint64_t bits = random->state += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

size_t random_below(random_source *random, size_t limit)
{
    return random_bits(random) % limit;
}

double random_unit(random_source *random)
{
    return (double)(random_bits(random) >> 11) * 0x1p-53;
}

size_t image_row_samples(const gpuimg_image *image)
{
    return image->layout.width * image->layout.channels;
}

static void *row_of(const gpuimg_image *image, size_t y)
{
    return (char *)image->data + y * image->stride;
}

gpuimg_image image_blank(gpuimg_layout layout)
{
    gpuimg_image image;
    assert_ok(gpuimg_image_alloc(&layout, &image, &last_error));
    for (size_t y = 0; y < layout.height; y++) {
        memset(row_of(&image, y), y % 2 ? 0xff : 0x00, image.stride);
        memset(row_of(&image, y), 0, image_row_samples(&image) * gpuimg_type_size(layout.type));
    }
    return image;
}

gpuimg_image image_random(gpuimg_layout layout, random_source *random)
{
    const gpuimg_image image = image_blank(layout);
    for (size_t y = 0; y < layout.height; y++) {
        for (size_t i = 0; i < image_row_samples(&image); i++) {
            if (layout.type == GPUIMG_U64)
                ((uint64_t *)row_of(&image, y))[i] = random_bits(random);
            else if (layout.type == GPUIMG_U32)
                ((uint32_t *)row_of(&image, y))[i] = (uint32_t)random_bits(random);
            else if (image.layout.maxval)
                image_set(&image, i, y, (double)random_below(random, image.layout.maxval + 1));
            else
                image_set(&image, i, y, 2 * random_unit(random) - 1);
        }
    }
    return image;
}

double image_get(const gpuimg_image *image, size_t i, size_t y)
{
    const void *row = row_of(image, y);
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

void image_set(const gpuimg_image *image, size_t i, size_t y, double value)
{
    void *row = row_of(image, y);
    if (image->layout.type == GPUIMG_U8)
        ((uint8_t *)row)[i] = (uint8_t)value;
    else if (image->layout.type == GPUIMG_U16)
        ((uint16_t *)row)[i] = (uint16_t)value;
    else if (image->layout.type == GPUIMG_U32)
        ((uint32_t *)row)[i] = (uint32_t)value;
    else if (image->layout.type == GPUIMG_F32)
        ((float *)row)[i] = (float)value;
    else
        ((double *)row)[i] = value;
}

void assert_images_close(const gpuimg_image *got, const gpuimg_image *expected, double tolerance,
                         const char *what)
{
    const gpuimg_layout *layout = &expected->layout;
    assert_int_equal(got->layout.width, layout->width);
    assert_int_equal(got->layout.height, layout->height);
    assert_int_equal(got->layout.channels, layout->channels);
    for (size_t y = 0; y < layout->height; y++) {
        for (size_t i = 0; i < image_row_samples(expected); i++) {
            const double a = image_get(got, i, y);
            const double b = image_get(expected, i, y);
            if (a != b && !(fabs(a - b) <= tolerance) && !(isnan(a) && isnan(b)))
                fail_msg("%s, %zux%zux%u of type %d: sample %zu of row %zu is %.9g, not %.9g", what,
                         layout->width, layout->height, layout->channels, (int)layout->type, i, y,
                         a, b);
        }
    }
}
