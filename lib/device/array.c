#include "device/array.h"

#include "base/image.h"
#include "base/memory.h"
#include "device/capacity.h"

#include <stdlib.h>

enum {
    LARGE_BYTES = 8 << 20,
};

static gpuimg_status create_empty(gpuimg_device *device, const gpuimg_layout *layout,
                                  gpuimg_array **array, gpuimg_error *error)
{
    *array = NULL;
    GI_TRY(gi_layout_check(layout, error));
    *array = malloc(sizeof **array);
    if (!*array)
        return GI_NO_MEMORY(error);
    **array = (gpuimg_array){.device = device, .layout = gi_layout_normal(layout), .references = 1};
    return GPUIMG_OK;
}

/* Ends the making of an array: after a failure there is none. */
static gpuimg_status finish_creation(gpuimg_array **array, gpuimg_status status)
{
    if (status != GPUIMG_OK) {
        gpuimg_array_release(*array);
        *array = NULL;
    }
    return status;
}

gpuimg_status gi_array_create(gpuimg_device *device, const gpuimg_layout *layout,
                              gpuimg_array **array, gpuimg_error *error)
{
    GI_TRY(create_empty(device, layout, array, error));
    const gpuimg_status status =
        gi_pool_take(device, gi_layout_bytes(layout), &(*array)->buffer, error);
    if (status == GPUIMG_OK)
        (*array)->memory = (*array)->buffer->memory;
    return finish_creation(array, status);
}

/* Rows that lie back to back on both sides travel as one block, which drivers move faster. */
static bool is_one_block(const gpuimg_image *image)
{
    const size_t stride = gi_layout_stride(&image->layout);
    return image->layout.height == 1 ||
           (image->stride == stride && (image->storage || gi_row_bytes(&image->layout) == stride));
}

static size_t block_bytes(const gpuimg_layout *layout)
{
    return gi_layout_stride(layout) * (layout->height - 1) + gi_row_bytes(layout);
}

static cl_int write_pixels(const gpuimg_array *array, const gpuimg_image *image)
{
    const gpuimg_layout *layout = &array->layout;
    if (is_one_block(image))
        return clEnqueueWriteBuffer(array->device->queue, array->memory, CL_TRUE, 0,
                                    block_bytes(layout), image->data, 0, NULL, NULL);
    const size_t origin[3] = {0};
    const size_t region[3] = {gi_row_bytes(layout), layout->height, 1};
    return clEnqueueWriteBufferRect(array->device->queue, array->memory, CL_TRUE, origin, origin,
                                    region, gi_layout_stride(layout), 0, image->stride, 0,
                                    image->data, 0, NULL, NULL);
}

static cl_int read_region(const gpuimg_array *array, size_t left, size_t top,
                          const gpuimg_image *image)
{
    const gpuimg_layout *layout = &image->layout;
    const size_t stride = gi_layout_stride(&array->layout);
    if (layout->width == array->layout.width && is_one_block(image))
        return clEnqueueReadBuffer(array->device->queue, array->memory, CL_TRUE, top * stride,
                                   block_bytes(layout), image->data, 0, NULL, NULL);
    const size_t from[3] = {left * gi_pixel_bytes(layout), top, 0};
    const size_t to[3] = {0};
    const size_t region[3] = {gi_row_bytes(layout), layout->height, 1};
    return clEnqueueReadBufferRect(array->device->queue, array->memory, CL_TRUE, from, to, region,
                                   stride, 0, image->stride, 0, image->data, 0, NULL, NULL);
}

gpuimg_status gpuimg_array_upload(gpuimg_device *device, const gpuimg_image *image,
                                  gpuimg_array **array, gpuimg_error *error)
{
    *array = NULL;
    GI_TRY(gi_image_check(image, error));
    GI_TRY(gi_array_create(device, &image->layout, array, error));
    GI_TRY(
        finish_creation(array, gi_cl_check(write_pixels(*array, image), "take an image", error)));
    /* A blocking write may return while the driver still holds the pixels in transit. */
    return finish_creation(array, gpuimg_device_finish(device, error));
}

/* Kernels read the padding after a row, so there must be none, or it must be ours. */
static bool can_wrap(const gpuimg_device *device, const gpuimg_image *image)
{
    const size_t stride = gi_layout_stride(&image->layout);
    const bool is_ours =
        image->storage &&
        image->data == gi_first_page(image->storage, gi_layout_bytes(&image->layout));
    return device->hardware->info.shares_memory && image->stride == stride &&
           (uintptr_t)image->data % GI_ROW_ALIGNMENT == 0 &&
           (is_ours || gi_row_bytes(&image->layout) == stride);
}

gpuimg_status gpuimg_array_borrow(gpuimg_device *device, const gpuimg_image *image,
                                  gpuimg_array **array, gpuimg_error *error)
{
    *array = NULL;
    GI_TRY(gi_image_check(image, error));
    if (!can_wrap(device, image))
        return gpuimg_array_upload(device, image, array, error);
    GI_TRY(create_empty(device, &image->layout, array, error));
    cl_int code = CL_SUCCESS;
    (*array)->memory = clCreateBuffer(device->context, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR,
                                      gi_layout_bytes(&image->layout), image->data, &code);
    if (code == CL_SUCCESS)
        return GPUIMG_OK;
    return finish_creation(array,
                           gi_refuse_buffer(device, gi_layout_bytes(&image->layout), code, error));
}

gpuimg_status gi_download(gi_work *work, const gpuimg_array *array, size_t left, size_t top,
                          const gpuimg_image *image)
{
    return gi_cl_check(read_region(array, left, top, image), "return an image", work->error);
}

/* Work that leaves twice its result idle is slow enough to allocate a part of that again. */
void gi_array_prepare_download(const gpuimg_array *array)
{
    gi_pool *pool = &array->device->pool;
    const size_t bytes = gi_layout_bytes(&array->layout);
    const size_t idle = gi_pool_idle_bytes(pool);
    if (array->device->hardware->info.shares_memory && bytes >= LARGE_BYTES && idle >= 2 * bytes)
        gi_pool_trim(pool, idle - bytes);
}

gpuimg_status gpuimg_array_download(const gpuimg_array *array, const gpuimg_image *image,
                                    gpuimg_error *error)
{
    GI_TRY(gi_image_check(image, error));
    if (!gi_same_storage(&array->layout, &image->layout))
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "the image differs from the array in size, channels or type");
    return gi_cl_check(read_region(array, 0, 0, image), "return an image", error);
}

static gpuimg_status map(gpuimg_array *array, gpuimg_error *error)
{
    cl_int code = CL_SUCCESS;
    array->mapped = clEnqueueMapBuffer(array->device->queue, array->memory, CL_TRUE, CL_MAP_READ, 0,
                                       gi_layout_bytes(&array->layout), 0, NULL, NULL, &code);
    return gi_cl_check(code, "return an image", error);
}

/* Mapping a card's memory would pin host pages, which takes longer than the copy. */
static gpuimg_status mirror(gpuimg_array *array, gpuimg_error *error)
{
    GI_TRY(gpuimg_image_alloc(&array->layout, &array->mirror, error));
    const gpuimg_status status = gpuimg_array_download(array, &array->mirror, error);
    if (status != GPUIMG_OK)
        gpuimg_image_free(&array->mirror);
    return status;
}

gpuimg_status gpuimg_array_view(gpuimg_array *array, gpuimg_image *view, gpuimg_error *error)
{
    *view = (gpuimg_image){0};
    if (!array->mapped && !array->mirror.data)
        GI_TRY(array->device->hardware->info.shares_memory ? map(array, error)
                                                           : mirror(array, error));
    view->layout = array->layout;
    view->data = array->mapped ? array->mapped : array->mirror.data;
    view->stride = gi_layout_stride(&array->layout);
    return GPUIMG_OK;
}

gpuimg_status gpuimg_array_copy(const gpuimg_array *array, gpuimg_array **copy, gpuimg_error *error)
{
    GI_TRY(gi_array_create(array->device, &array->layout, copy, error));
    const cl_int code = clEnqueueCopyBuffer(array->device->queue, array->memory, (*copy)->memory, 0,
                                            0, gi_layout_bytes(&array->layout), 0, NULL, NULL);
    return finish_creation(copy, gi_cl_check(code, "copy an image", error));
}

const gpuimg_layout *gpuimg_array_layout(const gpuimg_array *array)
{
    return &array->layout;
}

bool gi_array_is_borrowed(const gpuimg_array *array)
{
    return !array->buffer;
}

gpuimg_device *gi_array_device(const gpuimg_array *array)
{
    return array->device;
}

gpuimg_array *gpuimg_array_retain(gpuimg_array *array)
{
    if (array)
        array->references++;
    return array;
}

void gpuimg_array_release(gpuimg_array *array)
{
    if (!array || --array->references > 0)
        return;
    cl_command_queue queue = array->device->queue;
    if (array->mapped)
        clEnqueueUnmapMemObject(queue, array->memory, array->mapped, 0, NULL, NULL);
    if (array->buffer) {
        gi_pool_return(&array->device->pool, array->buffer);
    } else if (array->memory) {
        clFinish(queue); /* the caller may free the pixels as soon as we return */
        clReleaseMemObject(array->memory);
    }
    gpuimg_image_free(&array->mirror);
    free(array);
}
