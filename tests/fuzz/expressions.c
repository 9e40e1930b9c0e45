/* The target for the expression parser, in the dialect of each operation that has one. */
#include "targets.h"

#include <gpuimg/gpuimg.h>

#include <stdlib.h>
#include <string.h>

static bool takes_expression(const gpuimg_operation *operation)
{
    const gpuimg_option *option = gpuimg_operation_option(operation, 0);
    return option && strcmp(option->name, "expression") == 0;
}

static bool is_accepted(const gpuimg_operation *operation, const char *text)
{
    gpuimg_error error = {0};
    gpuimg_job *job = NULL;
    require(gpuimg_job_create(operation, &job, &error) == GPUIMG_OK, error.message);
    gpuimg_status status = gpuimg_job_set(job, "expression", text, &error);
    if (status == GPUIMG_OK)
        status = gpuimg_job_check(job, &error);
    if (status != GPUIMG_OK) {
        require(status == GPUIMG_ERROR_USAGE, "a bad expression is status 2");
        require_message(status, &error);
    }
    const char *excerpt = gpuimg_job_excerpt(job);
    require(!excerpt || (status != GPUIMG_OK && strchr(excerpt, '^')), "a caret marks a fault");
    gpuimg_job_destroy(job);
    return status == GPUIMG_OK;
}

bool try_expression(input given)
{
    char *text = strndup((const char *)given.bytes, given.size);
    require(text != NULL, "the input can be stored");
    bool accepted = false;
    const gpuimg_operation *operation = NULL;
    for (size_t i = 0; (operation = gpuimg_operation_at(i)); i++)
        if (takes_expression(operation))
            accepted |= is_accepted(operation, text);
    free(text);
    return accepted;
}
