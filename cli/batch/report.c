#include "batch/report.h"

#include "util/console.h"
#include "util/failure.h"
#include "util/json.h"
#include "util/path.h"

#include <math.h>

gpuimg_status report_open(struct report *report, const char *path, gpuimg_error *error)
{
    *report = (struct report){.path = path};
    return path ? prefix_error(path, text_file_open(&report->file, path, error), error) : GPUIMG_OK;
}

static const char *status_word(const struct entry *entry)
{
    if (entry->failure)
        return entry->failure->status == GPUIMG_ERROR_NO_RESULT ? "no_result" : "error";
    if (entry->is_empty)
        return "no_result";
    return entry->is_skipped ? "skipped" : "ok";
}

/* To a tenth of a microsecond; further digits are noise. */
static double rounded(double ms)
{
    return round(ms * 1e4) / 1e4;
}

static void write_line(const struct report *report, const struct entry *entry)
{
    struct json json = json_begin(report->file.stream);
    json_text(&json, "input", entry->input);
    json_number(&json, "frame", (double)entry->frame);
    json_text(&json, "output", entry->output);
    json_text(&json, "status", status_word(entry));
    json_text(&json, "error", entry->failure ? entry->failure->message : NULL);
    json_text(&json, "device", entry->device);
    json_number(&json, "width", entry->width ? (double)entry->width : NAN);
    json_number(&json, "height", entry->height ? (double)entry->height : NAN);
    json_number(&json, "read_ms", rounded(entry->read_ms));
    json_number(&json, "compute_ms", rounded(entry->compute_ms));
    json_number(&json, "write_ms", rounded(entry->write_ms));
    json_lines(&json, "warnings", entry->warnings);
    json_members(&json, entry->figures);
    json_end(&json);
    fflush(report->file.stream);
}

static void explain(const struct entry *entry)
{
    const char *output = path_output_label(entry->output);
    if (entry->is_skipped)
        console_explain("%s exists; skipped", output);
    else
        console_explain(
            "%s%sframe %zu, %zux%zu, to %s: read %.2f ms, compute %.2f ms, write %.2f ms",
            entry->input ? path_input_label(entry->input) : "", entry->input ? ", " : "",
            entry->frame, entry->width, entry->height, output, entry->read_ms, entry->compute_ms,
            entry->write_ms);
}

void report_add(struct report *report, const struct entry *entry)
{
    if (!entry->failure)
        explain(entry);
    if (!report->path)
        return;
    if (!report->file.target)
        console_hold();
    write_line(report, entry);
}

gpuimg_status report_commit(struct report *report, gpuimg_error *error)
{
    if (!report->path)
        return GPUIMG_OK;
    const gpuimg_status status = text_file_commit(&report->file, error);
    text_file_close(&report->file);
    return prefix_error(path_output_label(report->path), status, error);
}
