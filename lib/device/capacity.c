/* The limit on a device's memory, and the errors for exceeding it. */
#include "device/capacity.h"

#include <stdio.h>

typedef struct amount {
    char text[32];
} amount;

static amount amount_of(uint64_t bytes, bool rounds_up)
{
    const unsigned shift = bytes < (16 << 20) && bytes % (1 << 20) != 0 ? 10 : 20;
    const uint64_t spare = rounds_up ? (1U << shift) - 1 : 0;
    amount result;
    snprintf(result.text, sizeof result.text, "%llu %s",
             (unsigned long long)((bytes + spare) >> shift), shift == 10 ? "KiB" : "MiB");
    return result;
}

static bool is_capped(const gpuimg_device *device)
{
    return device->params.memory > 0 && device->params.memory < device->hardware->info.memory;
}

uint64_t gi_memory_limit(const gpuimg_device *device)
{
    return is_capped(device) ? device->params.memory : device->hardware->info.memory;
}

uint64_t gi_free_memory(const gpuimg_device *device)
{
    return gi_memory_limit(device) - device->pool.used_bytes;
}

bool gpuimg_device_lacked_memory(const gpuimg_device *device)
{
    return device->lacked_memory;
}

gpuimg_status gi_check_capacity(gpuimg_device *device, const char *user, uint64_t bytes,
                                gpuimg_error *error)
{
    const uint64_t limit = gi_memory_limit(device);
    device->lacked_memory = bytes > limit;
    if (!device->lacked_memory)
        return GPUIMG_OK;

    /* Whoever provides this much should succeed, though the pool's buffers are a loose fit. */
    const amount ample = amount_of(bytes + bytes / 4, true);
    if (is_capped(device))
        return GI_FAIL(error, GPUIMG_ERROR_DEVICE,
                       "%s needs about %s on the device, and may use %s; raise `device-memory`",
                       user, ample.text, amount_of(limit, false).text);
    return GI_FAIL(error, GPUIMG_ERROR_DEVICE,
                   "%s needs about %s, and %s has %s; choose another with `device`", user,
                   ample.text, device->hardware->name, amount_of(limit, false).text);
}

gpuimg_status gi_refuse_buffer(gpuimg_device *device, size_t bytes, cl_int code,
                               gpuimg_error *error)
{
    device->lacked_memory = true;
    return GI_FAIL(error, GPUIMG_ERROR_DEVICE,
                   "%s cannot allocate %s (at most %s at once): %s; try another device",
                   device->hardware->name, amount_of(bytes, true).text,
                   amount_of(device->hardware->max_allocation, false).text, gi_cl_cause(code));
}

void gi_clear_memory_failure(gpuimg_device *device)
{
    device->lacked_memory = false;
}
