#include "plan/side_files.h"

#include "args/commands.h"
#include "plan/file_names.h"
#include "util/failure.h"
#include "util/path.h"
#include "util/warnings.h"

#include <stdlib.h>
#include <unistd.h>

/* An open file. It is read one page ahead, since a file of one page serves all of the input's. */
struct side_file {
    char *path;
    gpuimg_reader *reader;
    gpuimg_data *current, *next;
    size_t page; /* of `current` */
};

/* A file that has just this name is no template. */
static bool is_template(const char *path)
{
    struct template_facts facts;
    gpuimg_error ignored;
    return template_check(path, &facts, &ignored) == GPUIMG_OK && facts.names_input &&
           !facts.names_frame && access(path, F_OK) != 0;
}

static const char *typed_path(const struct request *request, const struct side_input *side)
{
    return side_input_path(side_option(side, request), side->value);
}

char *side_file_path(const struct request *request, const struct side_input *side,
                     const struct input *input)
{
    const char *path = typed_path(request, side);
    return input && is_template(path) ? template_fill(path, input, 0) : new_text("%s", path);
}

static gpuimg_status read_whole(const char *path, gpuimg_option_type type,
                                const gpuimg_read_params *params, gpuimg_data **data,
                                gpuimg_error *error)
{
    gpuimg_host_volume content;
    if (type == GPUIMG_OPTION_GRID || type == GPUIMG_OPTION_MASK) {
        gpuimg_read_params flat = *params;
        flat.mode = GPUIMG_READ_IMAGES;
        const gpuimg_status status =
            (type == GPUIMG_OPTION_GRID ? gpuimg_read_grid
                                        : gpuimg_read_mask)(path, &flat, &content.samples, error);
        if (status == GPUIMG_OK)
            return gpuimg_data_take_image(&content.samples, NULL, data, error);

        /* A mask of several pages is a volume. If it is neither, the first message stands. */
        if (type == GPUIMG_OPTION_GRID || params->mode != GPUIMG_READ_VOLUMES ||
            gpuimg_read_volume(path, params, &content, NULL) != GPUIMG_OK)
            return status;
    } else {
        TRY(gpuimg_read_volume(path, params, &content, error));
    }
    return gpuimg_data_take_volume(&content, data, error);
}

static gpuimg_status open_file(struct side_file *file, const struct side_reader *reader,
                               size_t index, gpuimg_error *error)
{
    const struct plan *plan = reader->plan;
    const struct side_input *side = &plan->sides.items[index];
    const gpuimg_option *option = side_option(side, plan->request);
    const bool takes_volumes =
        gpuimg_operation_takes(plan->request->segments[side->segment].command, GPUIMG_VOLUME);
    gpuimg_read_params params = plan->side_params[side->segment];
    file->path = side_file_path(plan->request, side, reader->input);
    params.keep_u32 = option->keeps_u32;
    params.warnings = reader->warnings;
    if (takes_volumes && option->type != GPUIMG_OPTION_VOLUME)
        params.mode = (reader->input && plan_reads_volumes(plan, reader->input)) ||
                              names_is_volume(file->path)
                          ? GPUIMG_READ_VOLUMES
                          : GPUIMG_READ_EITHER;

    const char *path = path_is_stdin(file->path) ? "/dev/stdin" : file->path;
    if (option->type != GPUIMG_OPTION_IMAGE ||
        (params.mode == GPUIMG_READ_VOLUMES && path_is_folder(path)))
        return read_whole(path, option->type, &params, &file->current, error);
    TRY(gpuimg_reader_open(path, &params, &file->reader, error));
    TRY(gpuimg_reader_next_data(file->reader, &file->current, error));
    return gpuimg_reader_next_data(file->reader, &file->next, error);
}

static void close_file(struct side_file *file)
{
    gpuimg_reader_close(file->reader);
    gpuimg_data_release(file->current);
    gpuimg_data_release(file->next);
    free(file->path);
}

/* An input that lacks its file is to fail alone, so the example is one that has it. */
static const struct input *example_for(const struct plan *plan, const struct side_input *side)
{
    for (size_t i = 0; i < plan->input_count; i++) {
        char *path = side_file_path(plan->request, side, &plan->inputs[i]);
        const bool is_there = path_is_stdin(path) || access(path, R_OK) == 0;
        free(path);
        if (is_there)
            return &plan->inputs[i];
    }
    return plan->input_count > 0 ? plan->inputs : plan->all_inputs;
}

static gpuimg_status load(struct plan *plan, size_t index, gpuimg_error *error)
{
    struct side_input *side = &plan->sides.items[index];
    char *warnings = NULL;
    struct side_file file = {0};
    const struct side_reader reader = {plan, example_for(plan, side), warnings_handler(&warnings)};
    gpuimg_status status = open_file(&file, &reader, index, error);
    side->data = gpuimg_data_retain(file.current);
    side->path = new_text("%s", file.path);
    side->varies = file.next || is_template(typed_path(plan->request, side));
    if (side->varies && (path_is_stdin(file.path) || access(file.path, F_OK) == 0) &&
        !path_is_regular(file.path) && !path_is_folder(file.path))
        status = FAIL(error, GPUIMG_ERROR_INPUT,
                      "the stream holds several images; give one that holds only one, or a file");
    if (file.next && request_input_kind(plan->request) == GPUIMG_NOTHING)
        status = FAIL(error, GPUIMG_ERROR_INPUT,
                      "the file holds several images; give one that holds only one");
    if (!side->varies)
        warnings_merge(&plan->sides.warnings, side_label(side, plan->request), warnings);
    close_file(&file);
    free(warnings);
    return prefix_error(side_label(side, plan->request), status, error);
}

gpuimg_status side_files_load(struct plan *plan, gpuimg_error *error)
{
    plan->sides = side_inputs_list(plan->request);
    for (size_t i = 0; i < plan->sides.count; i++)
        TRY(load(plan, i, error));
    return GPUIMG_OK;
}

/* Sets `has_changed` if it has. */
static gpuimg_status turn_to(struct side_reader *reader, size_t index, size_t page,
                             bool *has_changed, gpuimg_error *error)
{
    struct side_file *file = &reader->files[index];
    *has_changed |= !file->path;
    if (!file->path)
        TRY(open_file(file, reader, index, error));
    for (; file->page < page && (file->next || file->page > 0); file->page++) {
        if (!file->next)
            return FAIL(error, GPUIMG_ERROR_INPUT,
                        "has only %zu images; give one, or as many as the input has",
                        file->page + 1);
        gpuimg_data_release(file->current);
        file->current = file->next;
        *has_changed = true;
        TRY(gpuimg_reader_next_data(file->reader, &file->next, error));
    }
    return GPUIMG_OK;
}

gpuimg_status side_reader_next(struct side_reader *reader, size_t page, struct side_inputs *sides,
                               gpuimg_error *error)
{
    const struct side_inputs *all = &reader->plan->sides;
    bool has_changed = false;
    for (size_t i = 0; i < all->count; i++) {
        if (!all->items[i].varies)
            continue;
        if (!reader->files)
            reader->files = new_items(all->count, sizeof *reader->files);
        const gpuimg_status status = turn_to(reader, i, page, &has_changed, error);
        TRY(prefix_error(reader->files[i].path, status, error));
    }
    if (!has_changed)
        return GPUIMG_OK;
    *sides = side_inputs_list(reader->plan->request);
    for (size_t i = 0; i < all->count; i++) {
        const struct side_file *file = &reader->files[i];
        sides->items[i].data = gpuimg_data_retain(file->path ? file->current : all->items[i].data);
        sides->items[i].path = file->path ? new_text("%s", file->path) : NULL;
    }
    return GPUIMG_OK;
}

gpuimg_status side_reader_check_end(const struct side_reader *reader, gpuimg_error *error)
{
    for (size_t i = 0; reader->files && i < reader->plan->sides.count; i++)
        if (reader->files[i].next)
            return FAIL(error, GPUIMG_ERROR_INPUT,
                        "%.400s holds several images, and more than the input; give one, or as "
                        "many as the input has",
                        reader->files[i].path);
    return GPUIMG_OK;
}

void side_reader_close(struct side_reader *reader)
{
    for (size_t i = 0; reader->files && i < reader->plan->sides.count; i++)
        close_file(&reader->files[i]);
    free(reader->files);
}
