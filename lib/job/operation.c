/* Reading descriptors. */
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
