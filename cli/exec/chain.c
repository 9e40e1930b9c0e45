#include "exec/chain.h"

#include "args/commands.h"
#include "util/failure.h"

#include <stdlib.h>
#include <string.h>

/* A generator has no header to refuse, so its size is held to --max-pixels. It has been parsed. */
static gpuimg_status check_size(const struct request *request, const char *size,
                                gpuimg_error *error)
{
    const uint64_t maximum = request_max_pixels(request);
    char *rest = NULL;
    const double width = (double)strtoull(size, &rest, 10);
    if (width * (double)strtoull(rest + 1, NULL, 10) > (double)maximum)
        return FAIL(error, GPUIMG_ERROR_INPUT,
                    "an image of %s has more than %llu pixels; raise --max-pixels to make it", size,
                    (unsigned long long)maximum);
    return GPUIMG_OK;
}

static gpuimg_status set_options(struct chain *chain, size_t index, gpuimg_error *error)
{
    const struct segment *segment = &chain->request->segments[index];
    gpuimg_job *job = gpuimg_pipeline_job(chain->pipeline, index);
    const gpuimg_option *option = NULL;
    for (size_t i = 0; (option = gpuimg_operation_option(segment->command, i)); i++) {
        const struct strings *values = &segment->values[i];
        for (size_t k = 0; !gpuimg_option_is_side_input(option) && k < values->count; k++) {
            if (index == 0 && is_live_input(option, values->items[k]))
                chain->live = option;
            else
                TRY(gpuimg_job_set(job, option->name,
                                   option->type == GPUIMG_OPTION_FLAG ? NULL : values->items[k],
                                   error));
        }
        const char *value = values->count ? values->items[0] : option->fallback;
        if (segment->command->input == GPUIMG_NOTHING && option->type == GPUIMG_OPTION_SIZE &&
            value)
            TRY(check_size(chain->request, value, error));
    }
    const gpuimg_output *output = NULL;
    for (size_t i = 1; (output = gpuimg_operation_output(segment->command, i)); i++)
        if (segment->outputs[i])
            TRY(gpuimg_job_want(job, output->name, error));
    return GPUIMG_OK;
}

/* A later command's own --spacing holds for the whole line too, unless it mirrors an axis. */
static const char *spacing_of(const struct request *request)
{
    const char *spacing = request->spacing;
    for (size_t i = 1; i < request->segment_count && !spacing; i++) {
        if (gpuimg_operation_find_option(request->segments[i].command, "spacing"))
            spacing = segment_value(&request->segments[i], "spacing");
        if (spacing && (*spacing == '-' || strstr(spacing, ",-")))
            spacing = NULL;
    }
    return spacing;
}

static gpuimg_status add_step(struct chain *chain, size_t index, gpuimg_error *error)
{
    const struct segment *segment = &chain->request->segments[index];
    const bool converts = segment->command == &convert_command;
    TRY(gpuimg_pipeline_add(chain->pipeline, converts ? gpuimg_conversion() : segment->command,
                            NULL, error));
    gpuimg_job *conversion = gpuimg_pipeline_conversion(chain->pipeline, index);
    if (segment->depth)
        TRY(gpuimg_job_set(conversion, "depth", segment->depth, error));
    if (segment->range)
        TRY(gpuimg_job_set(conversion, "range", segment->range, error));
    if (chain->request->keep_values)
        TRY(gpuimg_job_set(conversion, "keep-values", NULL, error));
    if (index == 0 && spacing_of(chain->request))
        TRY(gpuimg_job_set(conversion, "spacing", spacing_of(chain->request), error));
    TRY(gpuimg_job_check(conversion, error));
    return set_options(chain, index, error);
}

gpuimg_status chain_create(struct chain *chain, const struct request *request, gpuimg_error *error)
{
    *chain = (struct chain){request};
    TRY(gpuimg_pipeline_create(&chain->pipeline, error));
    for (size_t i = 0; i < request->segment_count; i++)
        TRY(from_library(add_step(chain, i, error), error));
    return GPUIMG_OK;
}

static gpuimg_status set_side(gpuimg_job *job, const gpuimg_option *option,
                              const struct side_input *side, gpuimg_error *error)
{
    const char *path = side_input_path(option, side->value);
    char *name =
        option->is_named ? new_text("%.*s", (int)(path - side->value - 1), side->value) : NULL;
    const gpuimg_status status = gpuimg_job_set_data(job, option->name, name, side->data, error);
    free(name);
    return status;
}

static gpuimg_status set_side_inputs_of(struct chain *chain, size_t index,
                                        const struct side_inputs *sides, gpuimg_error *error)
{
    gpuimg_job *job = gpuimg_pipeline_job(chain->pipeline, index);
    const char *label = NULL;
    size_t count = 0;
    for (size_t i = 0; i < sides->count; i++) {
        const struct side_input *side = &sides->items[i];
        if (side->segment != index)
            continue;
        if (count++ == 0 || side->option != side[-1].option)
            TRY(gpuimg_job_unset(job, side_option(side, chain->request)->name, error));
        label = side_label(side, chain->request);
        TRY(prefix_error(label, set_side(job, side_option(side, chain->request), side, error),
                         error));
    }

    /* The library knows no paths, but bad data can only have come from a side input. */
    const gpuimg_status status = gpuimg_job_check(job, error);
    return status == GPUIMG_ERROR_INPUT && count == 1 ? prefix_error(label, status, error)
                                                      : from_library(status, error);
}

gpuimg_status chain_set_side_inputs(struct chain *chain, const struct side_inputs *sides,
                                    gpuimg_error *error)
{
    for (size_t i = 0; i < chain->request->segment_count; i++)
        TRY(set_side_inputs_of(chain, i, sides, error));
    return GPUIMG_OK;
}

gpuimg_read_params chain_read_params(const struct chain *chain, size_t segment)
{
    gpuimg_read_params *params = GPUIMG_READ_PARAMS(.max_pixels = chain->request->max_pixels);
    gpuimg_pipeline_read_params(chain->pipeline, segment, params);
    return *params;
}

void chain_destroy(struct chain *chain)
{
    gpuimg_data_release(chain->live_input);
    gpuimg_pipeline_destroy(chain->pipeline);
    *chain = (struct chain){0};
}
