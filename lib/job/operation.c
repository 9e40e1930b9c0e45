/* Reading descriptors. */
#include "base/status.h"

#include <gpuimg/operation.h>

#include <string.h>

const gpuimg_operation *gpuimg_operation_find(const char *name)
{
    for (size_t i = 0;; i++) {
        const gpuimg_operation *operation = gpuimg_operation_at(i);
        if (!operation || strcmp(operation->name, name) == 0)
            return operation;
    }
}

bool gpuimg_operation_takes(const gpuimg_operation *operation, gpuimg_kind kind)
{
    return kind == operation->input || (operation->other_inputs >> kind & 1);
}

gpuimg_status gpuimg_operation_check_next(const gpuimg_operation *operation,
                                          const gpuimg_operation *next, gpuimg_error *error)
{
    const gpuimg_output *output = operation->outputs;
    if (output->kind != GPUIMG_IMAGE && output->kind != GPUIMG_VOLUME)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "%s gives no image, so nothing can follow it",
                       operation->name);
    const bool may_give_volume =
        operation->input == GPUIMG_IMAGE && gpuimg_operation_takes(operation, GPUIMG_VOLUME);
    if (gpuimg_operation_takes(next, output->kind) ||
        (may_give_volume && gpuimg_operation_takes(next, GPUIMG_VOLUME)))
        return GPUIMG_OK;
    if (next->input == GPUIMG_VOLUME && operation->input == GPUIMG_IMAGE)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "%s has no 3-D form, so %s cannot follow it",
                       operation->name, next->name);
    return GI_FAIL(error, GPUIMG_ERROR_USAGE, "%s takes no %s, so it cannot follow %s", next->name,
                   output->kind == GPUIMG_IMAGE ? "image" : "volume", operation->name);
}

const gpuimg_option *gpuimg_operation_find_option(const gpuimg_operation *operation,
                                                  const char *name)
{
    for (const gpuimg_option *option = operation->options; option && option->name; option++)
        if (strcmp(option->name, name) == 0)
            return option;
    return NULL;
}

bool gpuimg_option_is_side_input(const gpuimg_option *option)
{
    return option->type == GPUIMG_OPTION_IMAGE || option->type == GPUIMG_OPTION_MASK ||
           option->type == GPUIMG_OPTION_GRID || option->type == GPUIMG_OPTION_VOLUME;
}

const gpuimg_option *gpuimg_operation_option(const gpuimg_operation *operation, size_t index)
{
    for (size_t i = 0; operation->options && operation->options[i].name; i++)
        if (i == index)
            return &operation->options[i];
    return NULL;
}

const gpuimg_output *gpuimg_operation_output(const gpuimg_operation *operation, size_t index)
{
    for (size_t i = 0; operation->outputs[i].name; i++)
        if (i == index)
            return &operation->outputs[i];
    return NULL;
}
