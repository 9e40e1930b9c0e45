#include "exec/side_inputs.h"

#include "args/commands.h"
#include "util/failure.h"
#include "util/path.h"
#include "util/warnings.h"

#include <stdlib.h>

void side_inputs_list(struct side_inputs *sides, const struct request *request, size_t segment)
{
    const struct segment *own = &request->segments[segment];
    const gpuimg_option *option = NULL;
    for (size_t i = 0; (option = gpuimg_operation_option(own->command, i)); i++) {
        for (size_t k = 0; gpuimg_option_is_side_input(option) && k < own->values[i].count; k++) {
            sides->items = resize_items(sides->items, sides->count + 1, sizeof *sides->items);
            sides->items[sides->count++] = (struct side_input){segment, i, own->values[i].items[k]};
        }
    }
}

static gpuimg_status load(struct side_input *side, const gpuimg_option *option,
                          const gpuimg_read_params *params, gpuimg_error *error)
{
    const char *path = side_input_path(option, side->value);
    const char *file = path_is_stdin(path) ? "/dev/stdin" : path;
    gpuimg_host_volume content;
    if (option->type == GPUIMG_OPTION_VOLUME) {
        TRY(gpuimg_read_volume(file, params, &content, error));
        return gpuimg_data_take_volume(&content, &side->data, error);
    }
    TRY((option->type == GPUIMG_OPTION_MASK ? gpuimg_read_mask
         : option->type == GPUIMG_OPTION_GRID
             ? gpuimg_read_grid
             : gpuimg_read_image)(file, params, &content.samples, error));
    return gpuimg_data_take_image(&content.samples, NULL, &side->data, error);
}

gpuimg_status side_inputs_load(struct side_inputs *sides, const struct request *request,
                               size_t segment, gpuimg_read_params params, gpuimg_error *error)
{
    const size_t first = sides->count;
    params.keep_u32 = false;
    side_inputs_list(sides, request, segment);
    for (size_t i = first; i < sides->count; i++) {
        struct side_input *side = &sides->items[i];
        char *warnings = NULL;
        params.warnings = warnings_handler(&warnings);
        const gpuimg_status status = load(side, side_option(side, request), &params, error);
        warnings_merge(&sides->warnings, side_label(side, request), warnings);
        free(warnings);
        TRY(prefix_error(side_label(side, request), status, error));
    }
    return GPUIMG_OK;
}

const gpuimg_option *side_option(const struct side_input *side, const struct request *request)
{
    return gpuimg_operation_option(request->segments[side->segment].command, side->option);
}

const char *side_label(const struct side_input *side, const struct request *request)
{
    return path_input_label(side_input_path(side_option(side, request), side->value));
}
