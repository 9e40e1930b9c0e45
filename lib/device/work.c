/* The arrays that belong to one call into the library. */
#include "device/work.h"

#include "base/image.h"
#include "base/memory.h"
#include "device/array.h"

#include <stdlib.h>

gpuimg_status gi_work_end(gi_work *work, gpuimg_status status)
{
    while (work->count > 0)
        gpuimg_array_release(work->arrays[--work->count]);
    free(work->arrays);
    work->arrays = NULL;
    work->capacity = 0;
    return status;
}

gpuimg_status gi_work_end_keeping(gi_work *work, gpuimg_status status, gpuimg_array **result)
{
    *result = status == GPUIMG_OK ? gpuimg_array_retain(*result) : NULL;
    return gi_work_end(work, status);
}

static gpuimg_status adopt(gi_work *work, gpuimg_array *array)
{
    gpuimg_array **grown =
        gi_grow(work->arrays, &work->capacity, work->count + 1, sizeof(gpuimg_array *));
    if (!grown) {
        gpuimg_array_release(array);
        return GI_NO_MEMORY(work->error);
    }
    work->arrays = grown;
    grown[work->count++] = array;
    return GPUIMG_OK;
}

gpuimg_status gi_array(gi_work *work, const gpuimg_layout *layout, gpuimg_array **array)
{
    GI_TRY(gi_array_create(work->device, layout, array, work->error));
    return adopt(work, *array);
}

gpuimg_status gi_array_from(gi_work *work, const gpuimg_layout *layout, const void *rows,
                            gpuimg_array **array)
{
    GI_TRY(gi_array(work, layout, array));
    const cl_int code = clEnqueueWriteBuffer(work->device->queue, (*array)->memory, CL_TRUE, 0,
                                             gi_layout_bytes(layout), rows, 0, NULL, NULL);
    return gi_cl_check(code, "take an image", work->error);
}

gpuimg_status gi_list(gi_work *work, gpuimg_type type, size_t length, const void *values,
                      gpuimg_array **list)
{
    const gpuimg_layout layout = {.width = length, .height = 1, .channels = 1, .type = type};
    if (!values)
        return gi_array(work, &layout, list);
    const gpuimg_image row = {
        .layout = layout,
        .data = (void *)values,
        .stride = gi_row_bytes(&layout),
    };
    GI_TRY(gpuimg_array_upload(work->device, &row, list, work->error));
    return adopt(work, *list);
}

gpuimg_status gi_upload(gi_work *work, const gpuimg_image *image, gpuimg_array **array)
{
    GI_TRY(gpuimg_array_borrow(work->device, image, array, work->error));
    return adopt(work, *array);
}

gpuimg_status gi_copy_rows(gi_work *work, const gpuimg_array *array, size_t top, size_t rows,
                           gpuimg_array **copy)
{
    gpuimg_layout layout = array->layout;
    layout.height = rows;
    GI_TRY(gi_array(work, &layout, copy));
    const cl_int code = clEnqueueCopyBuffer(work->device->queue, array->memory, (*copy)->memory,
                                            top * gi_layout_stride(&layout), 0,
                                            gi_layout_bytes(&layout), 0, NULL, NULL);
    return gi_cl_check(code, "copy an image", work->error);
}

void gi_discard(gi_work *work, const gpuimg_array *array)
{
    for (size_t i = 0; i < work->count; i++) {
        if (work->arrays[i] == array) {
            gpuimg_array_release(work->arrays[i]);
            work->arrays[i] = work->arrays[--work->count];
            return;
        }
    }
}

gpuimg_status gi_zero(gi_work *work, gpuimg_array *array)
{
    const cl_uint zero = 0;
    const cl_int code = clEnqueueFillBuffer(work->device->queue, array->memory, &zero, sizeof zero,
                                            0, gi_layout_bytes(&array->layout), 0, NULL, NULL);
    return gi_cl_check(code, "clear a buffer", work->error);
}

gpuimg_status gi_read(gi_work *work, const gpuimg_array *list, size_t first, size_t count,
                      void *values)
{
    const size_t size = gpuimg_type_size(list->layout.type);
    const cl_int code = clEnqueueReadBuffer(work->device->queue, list->memory, CL_TRUE,
                                            first * size, count * size, values, 0, NULL, NULL);
    return gi_cl_check(code, "return a result", work->error);
}
