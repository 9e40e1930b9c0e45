/* Helpers for layouts and host images. */
#ifndef GI_BASE_IMAGE_H
#define GI_BASE_IMAGE_H

#include <gpuimg/image.h>

/* Rows that the library allocates, on the host or a device, start at multiples of this. */
#define GI_ROW_ALIGNMENT ((size_t)64)

enum {
    GI_MAX_CHANNELS = 4,
};

static inline bool gi_is_float(gpuimg_type type)
{
    return type == GPUIMG_F32 || type == GPUIMG_F64;
}

static inline bool gi_has_alpha(const gpuimg_layout *layout)
{
    return layout->channels % 2 == 0;
}

/* The channels other than alpha: 1 or 3. */
static inline unsigned gi_colours(const gpuimg_layout *layout)
{
    return layout->channels - gi_has_alpha(layout);
}

static inline size_t gi_pixel_bytes(const gpuimg_layout *layout)
{
    return layout->channels * gpuimg_type_size(layout->type);
}

static inline size_t gi_row_bytes(const gpuimg_layout *layout)
{
    return layout->width * gi_pixel_bytes(layout);
}

static inline void *gi_row(const gpuimg_image *image, size_t y)
{
    return (char *)image->data + y * image->stride;
}

/* "8-bit", "float" and so on, for messages. */
const char *gi_type_name(gpuimg_type type);

/* Refuses a layout that is empty, malformed or too large to address. */
gpuimg_status gi_layout_check(const gpuimg_layout *layout, gpuimg_error *error);

/* Refuses a caller's image that cannot be read as it says. */
gpuimg_status gi_image_check(const gpuimg_image *image, gpuimg_error *error);

/* The same layout with its maxval spelled out: nonzero for 8 and 16 bits, zero otherwise. */
gpuimg_layout gi_layout_normal(const gpuimg_layout *layout);

/* Compares size, channels and type, but not maxval. */
bool gi_same_storage(const gpuimg_layout *a, const gpuimg_layout *b);

/* The stride that the library gives a checked layout, and the bytes of all its rows. */
size_t gi_layout_stride(const gpuimg_layout *layout);
size_t gi_layout_bytes(const gpuimg_layout *layout);

/* That stride in samples. */
static inline size_t gi_layout_pitch(const gpuimg_layout *layout)
{
    return gi_layout_stride(layout) / gpuimg_type_size(layout->type);
}

/* One sample in its own units. For small images: it is slow. */
double gi_sample(const gpuimg_image *image, size_t x, size_t y, unsigned channel);

/* Whether no colour channel of a pixel is above zero. Slow too. */
bool gi_is_black(const gpuimg_image *image, size_t x, size_t y);

/* Copies the pixels into a new image, without the metadata. */
gpuimg_status gi_image_copy(const gpuimg_image *source, gpuimg_image *copy, gpuimg_error *error);

#endif
