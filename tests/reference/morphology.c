#include "reference/morphology.h"

#include "support/images.h"

#include <math.h>
#include <string.h>

gpuimg_image reference_rectangle(size_t width, size_t height)
{
    const gpuimg_image element = image_blank((gpuimg_layout){width, height, 1, GPUIMG_U8});
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++)
            image_set(&element, x, y, 1);
    return element;
}

static bool belongs(const char *shape, double radius, double x, double y, double z)
{
    if (strcmp(shape, "disk") == 0)
        return x * x + y * y + z * z <= radius * radius;
    if (strcmp(shape, "diamond") == 0)
        return fabs(x) + fabs(y) + fabs(z) <= radius;
    return strcmp(shape, "square") == 0 || (x != 0) + (y != 0) + (z != 0) <= 1;
}

reference_volume reference_solid(const char *shape, long radius, const long sides[3])
{
    const long half[3] = {radius / sides[0], radius / sides[1], radius / sides[2]};
    const size_t depth = (size_t)(2 * half[2] + 1);
    const gpuimg_image element =
        reference_rectangle((size_t)(2 * half[0] + 1), (size_t)(2 * half[1] + 1) * depth);
    size_t row = 0;
    for (long z = -half[2]; z <= half[2]; z++)
        for (long y = -half[1]; y <= half[1]; y++, row++)
            for (long x = -half[0]; x <= half[0]; x++)
                image_set(&element, (size_t)(x + half[0]), row,
                          belongs(shape, (double)radius, (double)(x * sides[0]),
                                  (double)(y * sides[1]), (double)(z * sides[2])));
    return (reference_volume){element, depth};
}

gpuimg_image reference_element(const char *shape, double radius)
{
    const size_t half = (size_t)radius;
    const gpuimg_image element = reference_rectangle(2 * half + 1, 2 * half + 1);
    for (size_t y = 0; y <= 2 * half; y++)
        for (size_t x = 0; x <= 2 * half; x++)
            image_set(
                &element, x, y,
                belongs(shape, radius, (double)x - (double)half, (double)y - (double)half, 0));
    return element;
}

/* Merges into `result` the image shifted by (dx, dy), wherever that is defined. */
static void merge_shifted(const gpuimg_image *result, const gpuimg_image *image, long dx, long dy,
                          bool dilate)
{
    const long length = (long)image_row_samples(image);
    const long height = (long)image->layout.height;
    const long di = dx * image->layout.channels;
    for (long y = dy < 0 ? -dy : 0; y < height && y + dy < height; y++) {
        for (long i = di < 0 ? -di : 0; i < length && i + di < length; i++) {
            const double so_far = image_get(result, (size_t)i, (size_t)y);
            const double value = image_get(image, (size_t)(i + di), (size_t)(y + dy));
            if (isnan(value) || (dilate ? value > so_far : value < so_far))
                image_set(result, (size_t)i, (size_t)y, value);
        }
    }
}

static gpuimg_image slice_of(const gpuimg_image *image, size_t depth, long z)
{
    gpuimg_image slice = {image->layout, .stride = image->stride};
    slice.layout.height /= depth;
    slice.data = (char *)image->data + (size_t)z * slice.layout.height * slice.stride;
    return slice;
}

/* Merges into `result` the image shifted by each offset of a flat element. */
static void merge_flat(const gpuimg_image *result, const gpuimg_image *image,
                       const gpuimg_image *element, bool dilate)
{
    const long sign = dilate ? -1 : 1;
    const long width = (long)element->layout.width;
    const long height = (long)element->layout.height;
    for (long y = 0; y < height; y++)
        for (long x = 0; x < width; x++)
            if (image_get(element, (size_t)x, (size_t)y) != 0)
                merge_shifted(result, image, sign * (x - width / 2), sign * (y - height / 2),
                              dilate);
}

gpuimg_image reference_filter_volume(const reference_volume *volume,
                                     const reference_volume *element, bool dilate)
{
    const gpuimg_image *image = &volume->image;
    const gpuimg_image result = image_blank(image->layout);
    double neutral = dilate ? 0 : image->layout.maxval;
    if (image->layout.type == GPUIMG_U32)
        neutral = dilate ? 0 : UINT32_MAX;
    if (image->layout.type == GPUIMG_F32)
        neutral = dilate ? -INFINITY : INFINITY;
    for (size_t y = 0; y < image->layout.height; y++)
        for (size_t i = 0; i < image_row_samples(image); i++)
            image_set(&result, i, y, neutral);

    for (long z = 0; z < (long)volume->depth; z++) {
        for (long k = 0; k < (long)element->depth; k++) {
            const long from = z + (dilate ? -1 : 1) * (k - (long)element->depth / 2);
            if (from < 0 || from >= (long)volume->depth)
                continue;
            const gpuimg_image out = slice_of(&result, volume->depth, z);
            const gpuimg_image in = slice_of(image, volume->depth, from);
            const gpuimg_image flat = slice_of(&element->image, element->depth, k);
            merge_flat(&out, &in, &flat, dilate);
        }
    }
    return result;
}

static gpuimg_image filter(const gpuimg_image *image, const gpuimg_image *element, bool dilate)
{
    return reference_filter_volume(&(reference_volume){*image, 1}, &(reference_volume){*element, 1},
                                   dilate);
}

static gpuimg_image filter_twice(const gpuimg_image *image, const gpuimg_image *element,
                                 bool dilate_first)
{
    gpuimg_image halfway = filter(image, element, dilate_first);
    const gpuimg_image result = filter(&halfway, element, !dilate_first);
    gpuimg_image_free(&halfway);
    return result;
}

static void subtract(const gpuimg_image *a, const gpuimg_image *b, const gpuimg_image *result)
{
    for (size_t y = 0; y < a->layout.height; y++) {
        for (size_t i = 0; i < image_row_samples(a); i++) {
            const double from = image_get(a, i, y);
            const double less = image_get(b, i, y);
            image_set(result, i, y, from <= less ? 0 : from - less);
        }
    }
}

static gpuimg_image all_channels(const char *operation, const gpuimg_image *image,
                                 const gpuimg_image *element)
{
    if (strcmp(operation, "dilate") == 0 || strcmp(operation, "erode") == 0)
        return filter(image, element, strcmp(operation, "dilate") == 0);
    if (strcmp(operation, "gradient") == 0) {
        const gpuimg_image result = filter(image, element, true);
        gpuimg_image erosion = filter(image, element, false);
        subtract(&result, &erosion, &result);
        gpuimg_image_free(&erosion);
        return result;
    }
    const bool closes = strcmp(operation, "close") == 0 || strcmp(operation, "blackhat") == 0;
    const gpuimg_image result = filter_twice(image, element, closes);
    if (strstr(operation, "hat"))
        subtract(closes ? &result : image, closes ? image : &result, &result);
    return result;
}

gpuimg_image reference_morphology(const char *operation, const gpuimg_image *image,
                                  const gpuimg_image *element)
{
    const gpuimg_image result = all_channels(operation, image, element);
    const size_t channels = image->layout.channels;
    for (size_t y = 0; channels % 2 == 0 && y < image->layout.height; y++)
        for (size_t i = channels - 1; i < image_row_samples(image); i += channels)
            image_set(&result, i, y, image_get(image, i, y));
    return result;
}
