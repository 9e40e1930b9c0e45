#include "device/pool.h"

#include "base/memory.h"
#include "base/size.h"
#include "device/capacity.h"

#include <stdlib.h>

enum {
    GRAIN = 4096, /* small buffers are all alike, so that any serves for any other */
};

/* The smallest idle buffer that is large enough and not much larger. */
static gi_buffer *take_idle(gi_pool *pool, size_t bytes)
{
    gi_buffer **best = NULL;
    for (gi_buffer **link = &pool->idle; *link; link = &(*link)->next) {
        const size_t size = (*link)->bytes;
        if (size >= bytes && size <= bytes + bytes / 4 && (!best || size < (*best)->bytes))
            best = link;
    }
    if (!best)
        return NULL;
    gi_buffer *buffer = *best;
    *best = buffer->next;
    return buffer;
}

static void CL_CALLBACK free_pages(cl_mem memory, void *block)
{
    (void)memory;
    free(block);
}

/* A CPU gets our own pages, which are huge where its driver's would be small. */
static cl_int create_on_host(const gpuimg_device *device, gi_buffer *buffer)
{
    void *block = gi_alloc_pages(buffer->bytes);
    if (!block)
        return CL_OUT_OF_HOST_MEMORY;
    void *pages = gi_first_page(block, buffer->bytes);
    cl_int code = CL_SUCCESS;
    buffer->memory =
        clCreateBuffer(device->context, CL_MEM_USE_HOST_PTR, buffer->bytes, pages, &code);
    if (code == CL_SUCCESS) {
        code = clSetMemObjectDestructorCallback(buffer->memory, free_pages, block);
        if (code != CL_SUCCESS)
            clReleaseMemObject(buffer->memory);
    }
    if (code != CL_SUCCESS)
        free(block);
    return code;
}

/* Drivers allocate at first use. Migrating makes that happen, or fail, here and now. */
static cl_int create_on_device(const gpuimg_device *device, gi_buffer *buffer)
{
    cl_int code = CL_SUCCESS;
    buffer->memory = clCreateBuffer(device->context, CL_MEM_READ_WRITE, buffer->bytes, NULL, &code);
    if (code != CL_SUCCESS)
        return code;
    code = clEnqueueMigrateMemObjects(device->queue, 1, &buffer->memory,
                                      CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, NULL, NULL);
    if (code != CL_SUCCESS)
        clReleaseMemObject(buffer->memory);
    return code;
}

static cl_int create(const gpuimg_device *device, gi_buffer *buffer)
{
    const gi_candidate *hardware = device->hardware;
    const bool on_host = hardware->info.shares_memory && (hardware->type & CL_DEVICE_TYPE_CPU);
    return on_host ? create_on_host(device, buffer) : create_on_device(device, buffer);
}

static gpuimg_status allocate(gpuimg_device *device, size_t bytes, gi_buffer **result,
                              gpuimg_error *error)
{
    /* Used and idle buffers together stay within half as much again as the work ever needed. */
    gi_pool *pool = &device->pool;
    const size_t used = pool->used_bytes + bytes;
    const size_t needed = gi_max(pool->peak_bytes, used);
    GI_TRY(gi_check_capacity(device, "the next step of the work", used, error));
    gi_pool_trim(pool, gi_min(needed + needed / 2, gi_memory_limit(device)) - used);

    gi_buffer *buffer = calloc(1, sizeof *buffer);
    if (!buffer)
        return GI_NO_MEMORY(error);
    buffer->bytes = bytes;
    cl_int code = create(device, buffer);
    if (code != CL_SUCCESS) {
        gi_pool_trim(pool, 0);
        clFinish(device->queue);
        code = create(device, buffer);
    }
    if (code != CL_SUCCESS) {
        free(buffer);
        return gi_refuse_buffer(device, bytes, code, error);
    }
    pool->allocations++;
    *result = buffer;
    return GPUIMG_OK;
}

gpuimg_status gi_pool_take(gpuimg_device *device, size_t bytes, gi_buffer **buffer,
                           gpuimg_error *error)
{
    gi_pool *pool = &device->pool;
    const size_t whole = gi_round_up(bytes, GRAIN);
    *buffer = take_idle(pool, whole);
    if (!*buffer)
        GI_TRY(allocate(device, whole, buffer, error));
    pool->used_bytes += (*buffer)->bytes;
    pool->peak_bytes = gi_max(pool->peak_bytes, pool->used_bytes);
    return GPUIMG_OK;
}

void gi_pool_return(gi_pool *pool, gi_buffer *buffer)
{
    pool->used_bytes -= buffer->bytes;
    buffer->next = pool->idle;
    pool->idle = buffer;
}

void gi_pool_trim(gi_pool *pool, size_t bytes)
{
    gi_buffer **link = &pool->idle;
    while (*link) {
        gi_buffer *buffer = *link;
        if (buffer->bytes <= bytes) {
            bytes -= buffer->bytes;
            link = &buffer->next;
        } else {
            *link = buffer->next;
            clReleaseMemObject(buffer->memory);
            free(buffer);
        }
    }
}

size_t gi_pool_idle_bytes(const gi_pool *pool)
{
    size_t bytes = 0;
    for (const gi_buffer *buffer = pool->idle; buffer; buffer = buffer->next)
        bytes += buffer->bytes;
    return bytes;
}
