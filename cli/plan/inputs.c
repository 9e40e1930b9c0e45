#include "plan/inputs.h"

#include "args/commands.h"
#include "util/failure.h"
#include "util/lines.h"
#include "util/path.h"

#include <stdlib.h>
#include <unistd.h>

/* `*user` is the option that reads standard input, "" for an input, or NULL while nothing does. */
static gpuimg_status claim_stdin(const char **user, const char *option, const char *path,
                                 gpuimg_error *error)
{
    if (!path || !path_is_stdin(path))
        return GPUIMG_OK;
    if (!*user) {
        *user = option;
        return GPUIMG_OK;
    }
    if (!**user)
        return MISUSE(error, "standard input is named twice, and can be read only once");
    return MISUSE(error, "--%s and %s%s both read standard input; give one of them a file", *user,
                  *option ? "--" : "an input", option);
}

static gpuimg_status claim_for_options(const char **user, const struct segment *segment,
                                       gpuimg_error *error)
{
    const gpuimg_option *option = NULL;
    for (size_t i = 0; (option = gpuimg_operation_option(segment->command, i)); i++) {
        for (size_t k = 0; k < segment->values[i].count; k++) {
            const char *value = segment->values[i].items[k];
            if (gpuimg_option_is_side_input(option) || is_live_input(option, value))
                TRY(claim_stdin(user, option->name, side_input_path(option, value), error));
        }
    }
    return GPUIMG_OK;
}

static gpuimg_status check_stdin(const struct request *request, const struct strings *paths,
                                 gpuimg_error *error)
{
    const char *user = NULL;
    for (size_t i = 0; i < request->segment_count; i++)
        TRY(claim_for_options(&user, &request->segments[i], error));
    TRY(claim_stdin(&user, "files-from", request->files_from, error));
    for (size_t i = 0; i < paths->count; i++)
        TRY(claim_stdin(&user, "", paths->items[i], error));
    return GPUIMG_OK;
}

static gpuimg_status gather_paths(const struct request *request, struct strings *paths,
                                  gpuimg_error *error)
{
    for (size_t i = 0; i < request->inputs.count; i++)
        strings_add(paths, request->inputs.items[i]);

    const char *list = request->files_from;
    if (request_input_kind(request) == GPUIMG_NOTHING) {
        strings_add(paths, NULL);
    } else if (list) {
        TRY(check_stdin(request, paths, error));
        TRY(prefix_error(path_input_label(list),
                         lines_read_names(list, request->nul_separated ? '\0' : '\n', paths, error),
                         error));
    } else if (paths->count == 0) {
        if (isatty(STDIN_FILENO))
            return MISUSE(error, "no input: name a file or pipe one in; see 'gpuimg help %s'",
                          request->segments->command->name);
        strings_add(paths, "-");
    }
    return check_stdin(request, paths, error);
}

gpuimg_status inputs_gather(const struct request *request, struct input **inputs, size_t *count,
                            gpuimg_error *error)
{
    struct strings paths = {0};
    const gpuimg_status status = gather_paths(request, &paths, error);
    *inputs = new_items(paths.count, sizeof **inputs);
    *count = paths.count;
    for (size_t i = 0; i < paths.count; i++)
        (*inputs)[i] = (struct input){.path = paths.items[i], .index = i};
    free(paths.items);
    return status;
}

gpuimg_status inputs_stack(struct input *inputs, size_t *count, gpuimg_error *error)
{
    for (size_t i = 0; i < *count; i++) {
        if (path_is_stdin(inputs[i].path))
            return MISUSE(error, "standard input cannot be one slice of a stack; name a file");
        strings_add(&inputs->slices, inputs[i].path);
    }
    *count = 1;
    return GPUIMG_OK;
}

gpuimg_status input_read_volume(const struct input *input, const gpuimg_read_params *params,
                                gpuimg_data **data, gpuimg_error *error)
{
    const struct strings *slices = &input->slices;
    gpuimg_host_volume volume;
    if (slices->count > 0)
        TRY(from_library(gpuimg_read_stack(slices->items, slices->count, params, &volume, error),
                         error));
    else if (path_is_stdin(input->path))
        TRY(gpuimg_read_volume_fd(STDIN_FILENO, params, &volume, error));
    else
        TRY(gpuimg_read_volume(input->path, params, &volume, error));
    return gpuimg_data_take_volume(&volume, data, error);
}
