#include "batch/output_file.h"

#include "args/commands.h"
#include "plan/collisions.h"
#include "util/console.h"
#include "util/csv.h"
#include "util/failure.h"
#include "util/json.h"
#include "util/path.h"
#include "view/show.h"

#include <stdlib.h>
#include <unistd.h>

bool output_file_is_shared(const struct output_file *file)
{
    return file->plan->is_batch && !file->route->facts.names_input;
}

void output_file_init(struct output_file *file, const struct plan *plan, const struct route *route,
                      struct text_file *shared)
{
    *file = (struct output_file){.plan = plan, .route = route, .lines = &file->own_lines};
    if (plan_shares_table(plan, route))
        file->lines = shared;
}

static bool is_open(const struct output_file *file)
{
    return file->writer || file->own_lines.stream;
}

static void discard(struct output_file *file)
{
    gpuimg_writer_close(file->writer);
    file->writer = NULL;
    interrupt_guard_set(&file->unfinished, NULL);
    text_file_close(&file->own_lines);
}

gpuimg_status output_file_commit(struct output_file *file, gpuimg_error *error)
{
    if (!is_open(file))
        return GPUIMG_OK;
    const gpuimg_status status = file->writer ? gpuimg_writer_commit(file->writer, error)
                                              : text_file_commit(&file->own_lines, error);
    discard(file);
    return prefix_error(path_output_label(file->path), status, error);
}

static gpuimg_status make_folders(const struct output_file *file, gpuimg_error *error)
{
    return route_makes_folders(file->route) ? path_make_folders(file->path, error) : GPUIMG_OK;
}

static gpuimg_status open_writer(struct output_file *file, const gpuimg_content *content,
                                 const gpuimg_format *input_format, gpuimg_error *error)
{
    const struct route *route = file->route;
    file->format = route_format(route, file->input);
    if (!file->format)
        file->format = route_default_format(input_format, content);
    if (output_file_is_shared(file))
        TRY(route_check_shared(file->format, error));
    if (route->is_main && file->plan->gives_frames && !route->facts.names_frame)
        TRY(route_check_frames(file->format, error));

    const gpuimg_write_params *params =
        GPUIMG_WRITE_PARAMS(.format = file->format, .keep_values = route->request->keep_values,
                            .threads = file->threads,
                            .compression = (unsigned)route->request->compression,
                            .warnings = file->warnings, .fps = request_fps(route->request));
    if (path_is_stdout(route->template))
        return gpuimg_writer_open_fd(STDOUT_FILENO, params, &file->writer, error);
    TRY(make_folders(file, error));
    interrupt_hold();
    const gpuimg_status status = gpuimg_writer_open(file->path, params, &file->writer, error);
    if (status == GPUIMG_OK)
        interrupt_guard_set(&file->unfinished, gpuimg_writer_temporary_path(file->writer));
    interrupt_release();
    return status;
}

static gpuimg_status ready_writer(struct output_file *file, const gpuimg_content *content,
                                  const gpuimg_format *input_format, gpuimg_error *error)
{
    return file->writer ? route_check_frames(file->format, error)
                        : open_writer(file, content, input_format, error);
}

static gpuimg_status write_mesh(struct output_file *file, const struct work_result *result,
                                gpuimg_error *error)
{
    TRY(ready_writer(file, gpuimg_data_content(result->data), NULL, error));
    return gpuimg_writer_put_mesh(file->writer, &gpuimg_data_content(result->data)->mesh, error);
}

static void show(const struct output_file *file, const gpuimg_content *content)
{
    const struct plan *plan = file->plan;
    const char *name = plan->is_batch ? file->input->path : "";
    char *title = file->frame > 0 || plan->gives_frames
                      ? new_text("%s%sframe %zu", name, *name ? ", " : "", file->frame)
                      : new_text("%s", name);
    show_result(content, file->route->is_main ? file->route->segment : NULL, *title ? title : NULL);
    free(title);
}

static gpuimg_status write_samples(struct output_file *file, const gpuimg_content *content,
                                   const struct frame *frame, gpuimg_error *error)
{
    if (file->plan->request->show)
        show(file, content);
    if (file->route->is_only_shown)
        return GPUIMG_OK;
    gpuimg_host_volume volume = {content->image, content->geometry};
    volume.samples.layout.height *= content->depth;
    TRY(ready_writer(file, content, frame->format, error));
    return content->kind == GPUIMG_VOLUME ? gpuimg_writer_put_volume(file->writer, &volume, error)
                                          : gpuimg_writer_put(file->writer, &content->image, error);
}

static gpuimg_status write_image(struct output_file *file, const struct work_result *result,
                                 const struct frame *frame, gpuimg_error *error)
{
    gpuimg_data *data = gpuimg_data_retain(result->data);
    gpuimg_convert_params conversion = result->conversion;
    conversion.warnings = file->warnings;
    gpuimg_status status = gpuimg_data_convert(&data, conversion.size ? &conversion : NULL, error);
    if (status == GPUIMG_OK)
        status = write_samples(file, gpuimg_data_content(data), frame, error);
    gpuimg_data_release(data);
    return status;
}

static const char *status_word(const struct work_result *result)
{
    return result->kind == GPUIMG_RECORD && !result->is_empty ? "ok" : "no_result";
}

static void write_json(const struct output_file *file, const struct work_result *result, size_t row)
{
    struct json json = json_begin(file->lines->stream);
    json_text(&json, "input", file->input->path);
    json_number(&json, "frame", (double)file->frame);
    if (result->kind != GPUIMG_TABLE)
        json_text(&json, "status", status_word(result));
    json_members(&json, result->record.json);
    json_row(&json, &gpuimg_data_content(result->data)->table, row);
    json_end(&json);
}

static void write_csv(const struct output_file *file, const struct work_result *result, size_t row,
                      bool is_header)
{
    struct csv csv = {.stream = file->lines->stream, .is_header = is_header};
    csv_text(&csv, "input", file->input->path);
    csv_number(&csv, "frame", (double)file->frame);
    if (result->kind == GPUIMG_TABLE) {
        csv_row(&csv, &gpuimg_data_content(result->data)->table, row);
    } else {
        csv_text(&csv, "status", status_word(result));
        fputs(is_header ? result->record.csv_names : result->record.csv_values, csv.stream);
    }
    csv_end(&csv);
}

static gpuimg_status write_lines(struct output_file *file, const struct work_result *result,
                                 gpuimg_error *error)
{
    const bool is_first = !file->lines->stream;
    if (is_first) {
        TRY(make_folders(file, error));
        TRY(text_file_open(file->lines, file->path, error));
    }
    if (file->route->is_stream)
        console_hold();
    if (file->route->is_csv && is_first)
        write_csv(file, result, 0, true);
    const size_t rows =
        result->kind == GPUIMG_TABLE ? gpuimg_data_content(result->data)->table.row_count : 1;
    for (size_t row = 0; row < rows; row++) {
        if (file->route->is_csv)
            write_csv(file, result, row, false);
        else
            write_json(file, result, row);
    }
    return text_file_flush(file->lines, error);
}

void output_file_begin_input(struct output_file *file, const struct input *input)
{
    file->input = input;
    output_file_set_frame(file, 0);
    file->results = 0;
    file->has_images = file->has_blanks = file->has_empty = false;
}

/* Takes over `path`. */
static void set_path(struct output_file *file, char *path)
{
    free(file->path);
    file->path = path;
    file->is_skipped = plan_keeps(file->plan, file->route, path);
}

void output_file_set_frame(struct output_file *file, size_t frame)
{
    set_path(file, route_path(file->route, file->input, frame));
    file->frame = frame;
}

static gpuimg_status write_data(struct output_file *file, const struct work_result *result,
                                const struct frame *frame, gpuimg_error *error)
{
    if (is_text(file->route->output))
        return write_lines(file, result, error);
    if (result->is_blank && file->route->facts.names_frame)
        return GPUIMG_OK;
    file->has_blanks |= result->is_blank;
    file->has_empty |= result->is_empty;
    file->has_images |= !result->is_blank;
    return result->kind == GPUIMG_MESH ? write_mesh(file, result, error)
                                       : write_image(file, result, frame, error);
}

gpuimg_status output_file_put(struct output_file *file, const struct work_result *result,
                              const struct frame *frame, gpuimg_error *error)
{
    const struct route *route = file->route;
    if (result->part) {
        const char *suffix = path_suffix(file->path);
        set_path(file, new_text("%.*s-%s%s", (int)(suffix - file->path), file->path, result->part,
                                suffix));
    }
    if (result->part || (route->facts.names_frame && file->frame != plan_first_frame(file->plan)))
        TRY(check_late_output(file->plan, route, file->input, file->path, error));
    if (file->is_skipped)
        return GPUIMG_OK;
    return prefix_error(path_output_label(file->path), write_data(file, result, frame, error),
                        error);
}

bool output_file_has_frame_file(const struct output_file *file)
{
    return file->route->facts.names_frame && is_open(file);
}

bool output_file_is_pending(const struct output_file *file)
{
    return is_open(file) && !file->route->is_stream;
}

gpuimg_status output_file_end_input(struct output_file *file, gpuimg_status worst,
                                    gpuimg_error *error)
{
    /* A frame with no result still has its line. Among images it leaves a gap, or else a blank. */
    const bool is_in_step =
        !file->writer || file->has_empty || (file->has_blanks && file->has_images);
    if (worst == GPUIMG_OK || (worst == GPUIMG_ERROR_NO_RESULT && is_in_step))
        return output_file_commit(file, error);
    discard(file);
    return GPUIMG_OK;
}
