/* Arrays: images and lists of numbers that live on a device. */
#ifndef GPUIMG_ARRAY_H
#define GPUIMG_ARRAY_H

#include <gpuimg/device.h>
#include <gpuimg/image.h>

/* Counted by reference, and never changed once made. A list is an array of one row. */
typedef struct gpuimg_array gpuimg_array;

/* Copies an image to the device. The caller may then do as it likes with the image. */
GPUIMG_API gpuimg_status gpuimg_array_upload(gpuimg_device *device, const gpuimg_image *image,
                                             gpuimg_array **array, gpuimg_error *error);

/*
 * Like gpuimg_array_upload, but the pixels must stay as they are until the array's last release.
 * In return a device that shares host memory uses them in place, if gpuimg_image_alloc made them or
 * their rows follow each other without gaps, each starting at a multiple of 64 bytes.
 */
GPUIMG_API gpuimg_status gpuimg_array_borrow(gpuimg_device *device, const gpuimg_image *image,
                                             gpuimg_array **array, gpuimg_error *error);

/* Copies the array into `image`, whose memory the caller supplies and whose layout must match. */
GPUIMG_API gpuimg_status gpuimg_array_download(const gpuimg_array *array, const gpuimg_image *image,
                                               gpuimg_error *error);

/*
 * Shows the array to the host for reading, without a copy where memory is shared. The view owns
 * nothing, and is valid until the array's last release.
 */
GPUIMG_API gpuimg_status gpuimg_array_view(gpuimg_array *array, gpuimg_image *view,
                                           gpuimg_error *error);

/* Copies an array within its device. */
GPUIMG_API gpuimg_status gpuimg_array_copy(const gpuimg_array *array, gpuimg_array **copy,
                                           gpuimg_error *error);

GPUIMG_API const gpuimg_layout *gpuimg_array_layout(const gpuimg_array *array);

/* Takes another reference, and returns `array`. */
GPUIMG_API gpuimg_array *gpuimg_array_retain(gpuimg_array *array);

GPUIMG_API void gpuimg_array_release(gpuimg_array *array);

/*
 * Page-locked host memory, which a GPU reads and writes about five times as fast as any other.
 * Making it takes as long as several transfers save. Unlike all else on a device, these three calls
 * may be made on any thread at any time.
 */
typedef struct gpuimg_pinned gpuimg_pinned;

GPUIMG_API gpuimg_status gpuimg_pinned_create(const gpuimg_device *device, size_t bytes,
                                              gpuimg_pinned **pinned, gpuimg_error *error);

GPUIMG_API void *gpuimg_pinned_data(const gpuimg_pinned *pinned);

/* Destroy it before its device is closed. */
GPUIMG_API void gpuimg_pinned_destroy(gpuimg_pinned *pinned);

#endif
