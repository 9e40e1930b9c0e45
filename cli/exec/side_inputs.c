#include "exec/side_inputs.h"

#include "args/commands.h"
#include "util/path.h"

#include <stdlib.h>

struct side_inputs side_inputs_list(const struct request *request)
{
    struct side_inputs sides = {0};
    for (size_t segment = 0; segment < request->segment_count; segment++) {
        const struct segment *own = &request->segments[segment];
        const gpuimg_option *option = NULL;
        for (size_t i = 0; (option = gpuimg_operation_option(own->command, i)); i++) {
            for (size_t k = 0; gpuimg_option_is_side_input(option) && k < own->values[i].count;
                 k++) {
                sides.items = resize_items(sides.items, sides.count + 1, sizeof *sides.items);
                sides.items[sides.count++] =
                    (struct side_input){segment, i, own->values[i].items[k]};
            }
        }
    }
    return sides;
}

void side_inputs_free(struct side_inputs *sides)
{
    for (size_t i = 0; i < sides->count; i++) {
        gpuimg_data_release(sides->items[i].data);
        free(sides->items[i].path);
    }
    free(sides->items);
    free(sides->warnings);
    *sides = (struct side_inputs){0};
}

const gpuimg_option *side_option(const struct side_input *side, const struct request *request)
{
    return gpuimg_operation_option(request->segments[side->segment].command, side->option);
}

const char *side_label(const struct side_input *side, const struct request *request)
{
    return path_input_label(side->path ? side->path
                                       : side_input_path(side_option(side, request), side->value));
}
