#include "outlet.h"

#include "console.h"
#include "csv.h"
#include "failure.h"
#include "json.h"
#include "path.h"

#include <stdlib.h>
#include <unistd.h>

static bool is_open(const struct outlet *outlet)
{
    return outlet->writer || outlet->lines.stream;
}

/* Whether one file takes the lines of several inputs. */
static bool is_shared(const struct outlet *outlet)
{
    const struct route *route = outlet->route;
    return outlet->plan->is_batch && route->output->kind == GPUIMG_RECORD &&
           !route->facts.names_input && !route->facts.names_frame;
}

static void discard(struct outlet *outlet)
{
    gpuimg_writer_close(outlet->writer);
    outlet->writer = NULL;
    interrupt_guard_set(&outlet->unfinished, NULL);
    text_file_close(&outlet->lines);
}

static gpuimg_status commit(struct outlet *outlet, gpuimg_error *error)
{
    if (!is_open(outlet))
        return GPUIMG_OK;
    const gpuimg_status status = outlet->writer ? gpuimg_writer_commit(outlet->writer, error)
                                                : text_file_commit(&outlet->lines, error);
    discard(outlet);
    return blame(path_output_label(outlet->path), status, error);
}

/* A mistyped folder in a plain name is an error; folders and templates ask for theirs. */
static bool makes_folders(const struct outlet *outlet)
{
    return outlet->route->facts.names_input || outlet->route->facts.names_frame;
}

static gpuimg_status make_folders(const struct outlet *outlet, gpuimg_error *error)
{
    return makes_folders(outlet) ? path_make_folders(outlet->path, error) : GPUIMG_OK;
}

static gpuimg_status open_writer(struct outlet *outlet, gpuimg_type type,
                                 const gpuimg_format *input_format, gpuimg_error *error)
{
    const struct route *route = outlet->route;
    outlet->format = route_format(route, outlet->input);
    if (!outlet->format)
        outlet->format = route_default_format(input_format, type);
    if (outlet->plan->is_batch && !route->facts.names_input)
        TRY(route_check_shared(outlet->format, error));
    if (route->is_main && step_gives_frames(&outlet->plan->step) && !route->facts.names_frame)
        TRY(route_check_frames(outlet->format, error));

    const gpuimg_write_params *params =
        GPUIMG_WRITE_PARAMS(.format = outlet->format, .keep_values = route->request->keep_values);
    if (path_is_stdout(route->template))
        return gpuimg_writer_open_fd(STDOUT_FILENO, params, &outlet->writer, error);
    TRY(make_folders(outlet, error));
    TRY(gpuimg_writer_open(outlet->path, params, &outlet->writer, error));
    interrupt_guard_set(&outlet->unfinished, gpuimg_writer_temporary_path(outlet->writer));
    return GPUIMG_OK;
}

static gpuimg_status write_image(struct outlet *outlet, const struct product *product,
                                 const gpuimg_format *input_format, gpuimg_error *error)
{
    if (outlet->writer)
        TRY(route_check_frames(outlet->format, error));
    else
        TRY(open_writer(outlet, product->image ? product->image->layout.type : 0, input_format,
                        error));
    return product->mesh ? gpuimg_writer_put_mesh(outlet->writer, product->mesh, error)
                         : gpuimg_writer_put(outlet->writer, product->image, error);
}

static void write_json(const struct outlet *outlet, const char *status, const gpuimg_record *record)
{
    struct json json = json_begin(outlet->lines.stream);
    json_text(&json, "input", outlet->input->path);
    json_number(&json, "frame", (double)outlet->frame);
    json_text(&json, "status", status);
    json_fields(&json, record);
    json_end(&json);
}

static void write_csv(const struct outlet *outlet, const char *status, const gpuimg_record *record,
                      bool is_header)
{
    struct csv csv = {.stream = outlet->lines.stream, .is_header = is_header};
    csv_text(&csv, "input", outlet->input->path);
    csv_number(&csv, "frame", (double)outlet->frame);
    csv_text(&csv, "status", status);
    csv_fields(&csv, record);
    csv_end(&csv);
}

static gpuimg_status write_record(struct outlet *outlet, const char *status,
                                  const gpuimg_record *record, gpuimg_error *error)
{
    const bool is_first = !outlet->lines.stream;
    if (is_first) {
        TRY(make_folders(outlet, error));
        TRY(text_file_open(&outlet->lines, outlet->path, error));
    }
    console_clear();
    if (outlet->route->is_csv && is_first)
        write_csv(outlet, status, record, true);
    if (outlet->route->is_csv)
        write_csv(outlet, status, record, false);
    else
        write_json(outlet, status, record);
    return text_file_flush(&outlet->lines, error);
}

/* `status` is that of the write. A file for one frame is then complete. */
static gpuimg_status finish_result(struct outlet *outlet, gpuimg_status status, gpuimg_error *error)
{
    TRY(blame(path_output_label(outlet->path), status, error));
    return outlet->route->facts.names_frame ? commit(outlet, error) : GPUIMG_OK;
}

void outlet_begin_input(struct outlet *outlet, const struct input *input)
{
    outlet->input = input;
    outlet_aim(outlet, 0);
    outlet->results = 0;
    outlet->has_images = outlet->has_blanks = outlet->has_empty = false;
}

gpuimg_status outlet_check(const struct outlet *outlet, gpuimg_error *error)
{
    if (outlet->is_skipped || path_is_stream(outlet->path))
        return GPUIMG_OK;
    return blame(outlet->path, path_check_folder(outlet->path, makes_folders(outlet), error),
                 error);
}

/* Takes over `path`. */
static void set_path(struct outlet *outlet, char *path)
{
    const struct route *route = outlet->route;
    free(outlet->path);
    outlet->path = path;
    outlet->is_skipped =
        route->request->skip_existing && !route->is_stream && path_is_regular(path);
}

void outlet_aim(struct outlet *outlet, size_t frame)
{
    set_path(outlet, route_path(outlet->route, outlet->input, frame));
    outlet->frame = frame;
}

gpuimg_status outlet_put_image(struct outlet *outlet, const struct product *product,
                               const gpuimg_format *input_format, gpuimg_error *error)
{
    if (product->part) {
        const char *suffix = path_suffix(outlet->path);
        set_path(outlet, new_text("%.*s-%s%s", (int)(suffix - outlet->path), outlet->path,
                                  product->part, suffix));
    }
    if (outlet->is_skipped || (product->is_blank && outlet->route->facts.names_frame))
        return GPUIMG_OK;
    outlet->has_blanks |= product->is_blank;
    outlet->has_empty |= product->is_empty;
    outlet->has_images |= !product->is_blank;
    return finish_result(outlet, write_image(outlet, product, input_format, error), error);
}

gpuimg_status outlet_put_record(struct outlet *outlet, const char *status,
                                const gpuimg_record *record, gpuimg_error *error)
{
    if (outlet->is_skipped)
        return GPUIMG_OK;
    return finish_result(outlet, write_record(outlet, status, record, error), error);
}

bool outlet_is_pending(const struct outlet *outlet)
{
    return is_open(outlet) && !is_shared(outlet) && !outlet->route->is_stream;
}

gpuimg_status outlet_end_input(struct outlet *outlet, gpuimg_status worst, gpuimg_error *error)
{
    if (is_shared(outlet))
        return GPUIMG_OK;

    /* A frame with no result still has its line. Among images it leaves a gap, or else a blank. */
    const bool is_in_step =
        !outlet->writer || outlet->has_empty || (outlet->has_blanks && outlet->has_images);
    if (worst == GPUIMG_OK || (worst == GPUIMG_ERROR_NO_RESULT && is_in_step))
        return commit(outlet, error);
    discard(outlet);
    return GPUIMG_OK;
}

gpuimg_status outlet_end_batch(struct outlet *outlet, gpuimg_error *error)
{
    return commit(outlet, error);
}
