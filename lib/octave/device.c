#include "device.h"

#include "handle.h"
#include "pipeline.h"

static gpuimg_device *current;
static uint64_t current_memory;

gpuimg_status device_get(gpuimg_device **device, gpuimg_error *error)
{
    if (!current)
        TRY(gpuimg_device_open(NULL, &current, error));
    *device = current;
    return GPUIMG_OK;
}

gpuimg_status device_choose(const char *choice, uint64_t memory, gpuimg_error *error)
{
    gpuimg_device *chosen = NULL;
    TRY(gpuimg_device_open(GPUIMG_DEVICE_PARAMS(.choice = choice, .memory = memory), &chosen,
                           error));
    if (current && memory == current_memory &&
        gpuimg_device_describe(current)->index == gpuimg_device_describe(chosen)->index) {
        gpuimg_device_close(chosen);
    } else {
        device_close();
        current = chosen;
        current_memory = memory;
    }
    return GPUIMG_OK;
}

void device_close(void)
{
    pipeline_forget();
    handle_release_all();
    gpuimg_device_close(current);
    current = NULL;
    current_memory = 0;
}

/* The names are those of `gpuimg devices --json`. */
static void fill_in(mxArray *list, size_t i, const gpuimg_device_info *info)
{
    set_field(list, i, "index", mxCreateDoubleScalar((double)info->index));
    set_field(list, i, "name", mxCreateString(info->name));
    set_field(list, i, "kind", mxCreateString(info->kind));
    set_field(list, i, "platform", mxCreateString(info->platform));
    set_field(list, i, "driver", mxCreateString(info->driver));
    set_field(list, i, "auto", mxCreateLogicalScalar(info->is_auto));
    set_field(list, i, "unusable", mxCreateString(info->unusable ? info->unusable : ""));
    set_field(list, i, "compute_units", mxCreateDoubleScalar(info->compute_units));
    set_field(list, i, "memory", mxCreateDoubleScalar((double)info->memory));
    set_field(list, i, "shares_memory", mxCreateLogicalScalar(info->shares_memory));
    set_field(list, i, "f64", mxCreateLogicalScalar(info->has_f64));
}

gpuimg_status device_describe(mxArray **description, gpuimg_error *error)
{
    gpuimg_device *device = NULL;
    TRY(device_get(&device, error));
    *description = new_struct(1);
    fill_in(*description, 0, gpuimg_device_describe(device));
    set_field(*description, 0, "handles", mxCreateDoubleScalar((double)handle_count()));
    return GPUIMG_OK;
}

static void destroy_list(gpuimg_device_list **list)
{
    gpuimg_device_list_destroy(*list);
}

gpuimg_status device_describe_all(mxArray **descriptions, gpuimg_error *error)
{
    SCOPED(destroy_list) gpuimg_device_list *list = NULL;
    TRY(gpuimg_device_list_create(&list, error));
    size_t count = 0;
    while (gpuimg_device_list_at(list, count))
        count++;
    *descriptions = new_struct(count);
    for (size_t i = 0; i < count; i++)
        fill_in(*descriptions, i, gpuimg_device_list_at(list, i));
    return GPUIMG_OK;
}
