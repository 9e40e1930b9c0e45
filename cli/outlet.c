#include "outlet.h"

#include "collisions.h"
#include "commands.h"
#include "console.h"
#include "csv.h"
#include "failure.h"
#include "json.h"
#include "path.h"

#include <stdlib.h>
#include <unistd.h>

bool outlet_is_shared(const struct outlet *outlet)
{
    return outlet->plan->is_batch && !outlet->route->facts.names_input;
}

void outlet_init(struct outlet *outlet, const struct plan *plan, const struct route *route,
                 struct text_file *shared)
{
    *outlet = (struct outlet){.plan = plan, .route = route, .lines = &outlet->own_lines};
    if (plan_shares_table(plan, route))
        outlet->lines = shared;
}

static bool is_open(const struct outlet *outlet)
{
    return outlet->writer || outlet->own_lines.stream;
}

static void discard(struct outlet *outlet)
{
    gpuimg_writer_close(outlet->writer);
    outlet->writer = NULL;
    interrupt_guard_set(&outlet->unfinished, NULL);
    text_file_close(&outlet->own_lines);
}

gpuimg_status outlet_commit(struct outlet *outlet, gpuimg_error *error)
{
    if (!is_open(outlet))
        return GPUIMG_OK;
    const gpuimg_status status = outlet->writer ? gpuimg_writer_commit(outlet->writer, error)
                                                : text_file_commit(&outlet->own_lines, error);
    discard(outlet);
    return blame(path_output_label(outlet->path), status, error);
}

static gpuimg_status make_folders(const struct outlet *outlet, gpuimg_error *error)
{
    return route_makes_folders(outlet->route) ? path_make_folders(outlet->path, error) : GPUIMG_OK;
}

static gpuimg_status open_writer(struct outlet *outlet, gpuimg_type type,
                                 const gpuimg_format *input_format, gpuimg_error *error)
{
    const struct route *route = outlet->route;
    outlet->format = route_format(route, outlet->input);
    if (!outlet->format)
        outlet->format = route_default_format(input_format, type);
    if (outlet_is_shared(outlet))
        TRY(route_check_shared(outlet->format, error));
    if (route->is_main && outlet->plan->gives_frames && !route->facts.names_frame)
        TRY(route_check_frames(outlet->format, error));

    const gpuimg_write_params *params =
        GPUIMG_WRITE_PARAMS(.format = outlet->format, .keep_values = route->request->keep_values,
                            .threads = outlet->threads,
                            .compression = (unsigned)route->request->compression,
                            .warnings = outlet->warnings);
    if (path_is_stdout(route->template))
        return gpuimg_writer_open_fd(STDOUT_FILENO, params, &outlet->writer, error);
    TRY(make_folders(outlet, error));
    interrupt_hold();
    const gpuimg_status status = gpuimg_writer_open(outlet->path, params, &outlet->writer, error);
    if (status == GPUIMG_OK)
        interrupt_guard_set(&outlet->unfinished, gpuimg_writer_temporary_path(outlet->writer));
    interrupt_release();
    return status;
}

static gpuimg_status ready_writer(struct outlet *outlet, gpuimg_type type,
                                  const gpuimg_format *input_format, gpuimg_error *error)
{
    return outlet->writer ? route_check_frames(outlet->format, error)
                          : open_writer(outlet, type, input_format, error);
}

static gpuimg_status write_mesh(struct outlet *outlet, const struct product *product,
                                gpuimg_error *error)
{
    TRY(ready_writer(outlet, 0, NULL, error));
    return gpuimg_writer_put_mesh(outlet->writer, &gpuimg_data_content(product->data)->mesh, error);
}

static gpuimg_status write_image(struct outlet *outlet, const struct product *product,
                                 const struct frame *frame, gpuimg_error *error)
{
    gpuimg_data *data = gpuimg_data_retain(product->data);
    gpuimg_convert_params conversion = product->conversion;
    conversion.warnings = outlet->warnings;
    gpuimg_status status = gpuimg_data_convert(&data, conversion.size ? &conversion : NULL, error);
    const gpuimg_image *image = &gpuimg_data_content(data)->image;
    if (status == GPUIMG_OK)
        status = ready_writer(outlet, image->layout.type, frame->format, error);
    if (status == GPUIMG_OK)
        status = gpuimg_writer_put(outlet->writer, image, error);
    gpuimg_data_release(data);
    return status;
}

static const char *status_word(const struct product *product)
{
    return product->kind == GPUIMG_RECORD && !product->is_empty ? "ok" : "no_result";
}

static void write_json(const struct outlet *outlet, const struct product *product, size_t row)
{
    struct json json = json_begin(outlet->lines->stream);
    json_text(&json, "input", outlet->input->path);
    json_number(&json, "frame", (double)outlet->frame);
    if (product->kind != GPUIMG_TABLE)
        json_text(&json, "status", status_word(product));
    json_members(&json, product->record.json);
    json_row(&json, &gpuimg_data_content(product->data)->table, row);
    json_end(&json);
}

static void write_csv(const struct outlet *outlet, const struct product *product, size_t row,
                      bool is_header)
{
    struct csv csv = {.stream = outlet->lines->stream, .is_header = is_header};
    csv_text(&csv, "input", outlet->input->path);
    csv_number(&csv, "frame", (double)outlet->frame);
    if (product->kind == GPUIMG_TABLE) {
        csv_row(&csv, &gpuimg_data_content(product->data)->table, row);
    } else {
        csv_text(&csv, "status", status_word(product));
        fputs(is_header ? product->record.csv_names : product->record.csv_values, csv.stream);
    }
    csv_end(&csv);
}

static gpuimg_status write_lines(struct outlet *outlet, const struct product *product,
                                 gpuimg_error *error)
{
    const bool is_first = !outlet->lines->stream;
    if (is_first) {
        TRY(make_folders(outlet, error));
        TRY(text_file_open(outlet->lines, outlet->path, error));
    }
    if (outlet->route->is_stream)
        console_hold();
    if (outlet->route->is_csv && is_first)
        write_csv(outlet, product, 0, true);
    const size_t rows =
        product->kind == GPUIMG_TABLE ? gpuimg_data_content(product->data)->table.row_count : 1;
    for (size_t row = 0; row < rows; row++) {
        if (outlet->route->is_csv)
            write_csv(outlet, product, row, false);
        else
            write_json(outlet, product, row);
    }
    return text_file_flush(outlet->lines, error);
}

void outlet_begin_input(struct outlet *outlet, const struct input *input)
{
    outlet->input = input;
    outlet_aim(outlet, 0);
    outlet->results = 0;
    outlet->has_images = outlet->has_blanks = outlet->has_empty = false;
}

/* Takes over `path`. */
static void set_path(struct outlet *outlet, char *path)
{
    free(outlet->path);
    outlet->path = path;
    outlet->is_skipped = plan_keeps(outlet->plan, outlet->route, path);
}

void outlet_aim(struct outlet *outlet, size_t frame)
{
    set_path(outlet, route_path(outlet->route, outlet->input, frame));
    outlet->frame = frame;
}

static gpuimg_status write_product(struct outlet *outlet, const struct product *product,
                                   const struct frame *frame, gpuimg_error *error)
{
    if (is_text(outlet->route->output))
        return write_lines(outlet, product, error);
    if (product->is_blank && outlet->route->facts.names_frame)
        return GPUIMG_OK;
    outlet->has_blanks |= product->is_blank;
    outlet->has_empty |= product->is_empty;
    outlet->has_images |= !product->is_blank;
    return product->kind == GPUIMG_MESH ? write_mesh(outlet, product, error)
                                        : write_image(outlet, product, frame, error);
}

gpuimg_status outlet_put(struct outlet *outlet, const struct product *product,
                         const struct frame *frame, gpuimg_error *error)
{
    const struct route *route = outlet->route;
    if (product->part) {
        const char *suffix = path_suffix(outlet->path);
        set_path(outlet, new_text("%.*s-%s%s", (int)(suffix - outlet->path), outlet->path,
                                  product->part, suffix));
    }
    if (product->part ||
        (route->facts.names_frame && outlet->frame != plan_first_frame(outlet->plan)))
        TRY(check_late_output(outlet->plan, route, outlet->input, outlet->path, error));
    if (outlet->is_skipped)
        return GPUIMG_OK;
    return blame(path_output_label(outlet->path), write_product(outlet, product, frame, error),
                 error);
}

bool outlet_has_frame_file(const struct outlet *outlet)
{
    return outlet->route->facts.names_frame && is_open(outlet);
}

bool outlet_is_pending(const struct outlet *outlet)
{
    return is_open(outlet) && !outlet->route->is_stream;
}

gpuimg_status outlet_end_input(struct outlet *outlet, gpuimg_status worst, gpuimg_error *error)
{
    /* A frame with no result still has its line. Among images it leaves a gap, or else a blank. */
    const bool is_in_step =
        !outlet->writer || outlet->has_empty || (outlet->has_blanks && outlet->has_images);
    if (worst == GPUIMG_OK || (worst == GPUIMG_ERROR_NO_RESULT && is_in_step))
        return outlet_commit(outlet, error);
    discard(outlet);
    return GPUIMG_OK;
}
