#include "args/request.h"

#include "args/commands.h"

#include <stdlib.h>

void request_free(struct request *request)
{
    for (size_t s = 0; s < request->segment_count; s++) {
        struct segment *segment = &request->segments[s];
        for (size_t i = option_count(segment->command); i-- > 0;)
            strings_free(&segment->values[i]);
        free(segment->values);
        free(segment->outputs);
        free(segment->shared);
    }
    free(request->segments);
    free(request->orbitals);
    strings_free(&request->inputs);
    *request = (struct request){0};
}

bool request_needs_volume(const struct request *request)
{
    for (size_t i = 0; i < request->segment_count; i++)
        if (request->segments[i].command->input == GPUIMG_VOLUME)
            return true;
    return false;
}

bool request_is_work(const struct request *request)
{
    return !request_wants_answer(request) && gpuimg_operation_output(request->segments->command, 0);
}

uint64_t request_max_pixels(const struct request *request)
{
    return request->max_pixels ? request->max_pixels : (uint64_t)1 << 32;
}

const char *segment_value(const struct segment *segment, const char *option)
{
    const struct strings *values = segment->values;
    for (size_t i = 0; !equal(gpuimg_operation_option(segment->command, i)->name, option); i++)
        values++;
    return values->count > 0 ? values->items[values->count - 1] : NULL;
}

double request_fps(const struct request *request)
{
    double fps = request->fps;
    for (size_t s = 0; s < request->segment_count && fps == 0; s++) {
        const struct segment *segment = &request->segments[s];
        for (size_t i = 0; i < option_count(segment->command); i++)
            if (equal(gpuimg_operation_option(segment->command, i)->name, "fps") &&
                segment->values[i].count > 0)
                fps = strtod(segment->values[i].items[0], NULL);
    }
    return fps;
}
