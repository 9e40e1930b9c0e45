#include "plan/route.h"

#include "args/commands.h"
#include "plan/file_names.h"
#include "util/failure.h"
#include "util/path.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* The format that -f, or else the extension of `path`, names if that is one of meshes; or NULL. */
static const gpuimg_format *mesh_format(const struct request *request, const char *path)
{
    if (request->format)
        return request->format->holds_meshes ? request->format : NULL;
    const char *suffix = path_suffix(path);
    return *suffix && !path_is_folder(path) ? gpuimg_mesh_format_find(suffix + 1) : NULL;
}

static bool wants_floats(const struct route *route)
{
    return route->is_main && route->segment->depth && equal(route->segment->depth, "float");
}

static bool gives_volumes(const struct route *route)
{
    const struct segment *segment = route->request->segments;
    while (segment <= route->segment && segment->command->input == GPUIMG_IMAGE)
        segment++;
    return segment > route->segment &&
           (route->request->volume || request_needs_volume(route->request));
}

/*
 * Results in a folder keep their inputs' names, and so their formats, unless told otherwise.
 * Further outputs need not suit that format: a mask is no photograph.
 */
static char *folder_template(const struct route *route, const char *folder)
{
    const char *slash = *path_name(folder) ? "/" : "";
    const gpuimg_format *format = route->request->format;
    if (is_text(route->output))
        return new_text("%s%s{stem}.%s", folder, slash, route->is_csv ? "csv" : "jsonl");
    if (request_input_kind(route->request) == GPUIMG_NOTHING && !route->output->has_parts)
        return new_text("%s%s{frame}.%s", folder, slash,
                        route->output->is_complex ? "npy"
                        : format                  ? format->extensions[0]
                                                  : "png");
    if (!format && route->is_main && !request_needs_volume(route->request) &&
        request_input_kind(route->request) == GPUIMG_IMAGE)
        return new_text("%s%s{name}", folder, slash);
    return new_text("%s%s{stem}%s.%s", folder, slash, route->output->has_parts ? "-{frame}" : "",
                    format                 ? format->extensions[0]
                    : gives_volumes(route) ? "tif"
                                           : "png");
}

gpuimg_status route_make(struct route *route, const struct request *request,
                         const struct segment *segment, size_t index, gpuimg_error *error)
{
    const char *path = segment->outputs[index];
    const gpuimg_output *output = gpuimg_operation_output(segment->command, index);
    *route = (struct route){
        .request = request,
        .segment = segment,
        .output = output,
        .is_main = index == 0,
        .option = index == 0 ? "-o" : new_text("--%s", output->name),
        .template = path,
        .is_folder = !path_is_stdout(path) && (!*path_name(path) || path_is_folder(path)),
        .is_csv =
            has_columns(output) && (request->csv || strcasecmp(path_suffix(path), ".csv") == 0),
        .is_stream = path_is_stream(path),
    };
    route->is_only_shown = route->is_main && !is_text(output) && path_is_stdout(path) &&
                           (request->interactive || (request->show && path_is_terminal(path)));
    if (output->has_parts && route->is_stream)
        return MISUSE(error, "%s writes several files, so it needs a folder", route->option);
    route->is_folder |= output->has_parts;
    if (route->is_folder)
        route->template = folder_template(route, path);
    return prefix_error(path, template_check(route->template, &route->facts, error), error);
}

char *route_path(const struct route *route, const struct input *input, size_t frame)
{
    char *path = template_fill(route->template, input, frame);

    /* An extension that the user did not choose gives way to the depth that they did. */
    const gpuimg_format *format = names_output_format(path);
    if (route->is_folder && wants_floats(route) && !route->request->format && format &&
        !format->holds_floats) {
        char *renamed = new_text("%.*s.npy", (int)(path_suffix(path) - path), path);
        free(path);
        return renamed;
    }
    return path;
}

bool route_makes_folders(const struct route *route)
{
    return route->facts.names_input || route->facts.names_frame;
}

const gpuimg_format *route_format(const struct route *route, const struct input *input)
{
    const gpuimg_format *given = route->request->format;
    if (given && route->is_main)
        return given;
    char *path = route_path(route, input, 0);
    const gpuimg_format *named = names_output_format(path);
    free(path);
    if (named || given)
        return named ? named : given;
    return mesh_format(route->request, route->template);
}

const gpuimg_format *route_default_format(const gpuimg_format *input_format,
                                          const gpuimg_content *result)
{
    const gpuimg_type type = result->image.layout.type;
    if (input_format && input_format->is_pnm)
        return gpuimg_format_find("pnm");
    if (result->kind == GPUIMG_VOLUME)
        return gpuimg_volume_format_find(result->image.layout.channels > 1 ? "tiff" : "nrrd");
    return gpuimg_format_find(type == GPUIMG_U8 || type == GPUIMG_U16 ? "png" : "npy");
}

gpuimg_status route_check_frames(const gpuimg_format *format, gpuimg_error *error)
{
    if (format->holds_many)
        return GPUIMG_OK;
    if (format->holds_meshes)
        return MISUSE(error,
                      "there are several meshes, and a %s file holds one; "
                      "put {frame} in the output's name",
                      format->name);
    if (!gpuimg_format_find(format->name))
        return MISUSE(error,
                      "there are several volumes, and a %s file holds one; "
                      "put {frame} in the output's name, choose one with --pages, or write TIFF",
                      format->name);
    return MISUSE(error,
                  "there are several images, and a %s file holds one; "
                  "put {frame} in the output's name, or write PNM or TIFF, or APNG for a film",
                  format->name);
}

gpuimg_status route_check_shared(const gpuimg_format *format, gpuimg_error *error)
{
    if (format->is_pnm)
        return GPUIMG_OK;
    return MISUSE(error, "only PNM can stream the results of several inputs; "
                         "add -o FOLDER/ or -f pnm");
}

static gpuimg_status check_mesh(const struct route *route, const gpuimg_format *format,
                                gpuimg_error *error)
{
    const struct segment *segment = route->segment;
    if (!route->output->may_be_mesh)
        return MISUSE(error,
                      "%s holds a mesh, and this output is an image; write png or another "
                      "format in gpuimg-formats(5)",
                      format->name);
    if (segment->depth || segment->range)
        return MISUSE(error, "--%s applies to pictures, and %s holds a mesh",
                      segment->depth ? "depth" : "range", format->name);
    return GPUIMG_OK;
}

static gpuimg_status check_format(const struct route *route, const gpuimg_format *format,
                                  bool gives_frames, gpuimg_error *error)
{
    if (!format)
        return route->is_stream
                   ? GPUIMG_OK
                   : names_check_unknown(route->template, route->output->may_be_mesh, error);
    if (!format->available)
        return MISUSE(error, "this build of gpuimg cannot write %s", format->name);
    if (format->holds_meshes)
        TRY(check_mesh(route, format, error));
    if (wants_floats(route) && !format->holds_floats)
        return MISUSE(error, "%s cannot hold --depth float; write npy, pfm or tiff", format->name);
    if (gives_frames && route->is_main && !route->facts.names_frame)
        return route_check_frames(format, error);
    return GPUIMG_OK;
}

/* For the images of several inputs on a route whose name does not tell them apart. */
static gpuimg_status check_sharing(const struct route *route, const struct input *inputs,
                                   size_t count, gpuimg_error *error)
{
    if (!path_is_stdout(route->template))
        return MISUSE(error, "%zu inputs need %s FOLDER/, or a name with {stem} or {index}", count,
                      route->option);
    if (route->request->format)
        return route_check_shared(route->request->format, error);
    for (size_t i = 0; i < count; i++) {
        const gpuimg_format *format = names_peek_format(inputs[i].path);
        if (format)
            TRY(route_check_shared(format, error));
    }
    return GPUIMG_OK;
}

static gpuimg_status check_images(const struct route *route, const struct input *inputs,
                                  size_t count, bool gives_frames, gpuimg_error *error)
{
    if (route->request->show && mesh_format(route->request, route->template))
        return MISUSE(error, "takes a mesh, and --show needs a picture; drop one of them");
    if (route->is_only_shown)
        return GPUIMG_OK;
    if (path_is_terminal(route->template))
        return MISUSE(error, "is a terminal, which cannot show %s; add %s FILE, or a pipe",
                      mesh_format(route->request, route->template) ? "a mesh" : "an image",
                      route->option);
    if (count > 1 && !route->facts.names_input)
        TRY(check_sharing(route, inputs, count, error));
    for (size_t i = 0; i < count; i++)
        TRY(check_format(route, route_format(route, &inputs[i]), gives_frames, error));
    return GPUIMG_OK;
}

static gpuimg_status check_records(const struct route *route, const struct input *inputs,
                                   size_t count, gpuimg_error *error)
{
    const char *content = route->is_csv ? "CSV" : "JSON lines";
    const char *extension = route->is_csv ? ".csv" : ".jsonl";
    if (route->request->format && route->request->format->holds_meshes)
        return MISUSE(error, "this output is %s, not a mesh; name a %s file", content, extension);
    if (!route->facts.names_input)
        count = 0;
    gpuimg_status status = names_check_text(route->template, content, extension, error);
    for (size_t i = 0; i < count && status == GPUIMG_OK; i++) {
        char *path = route_path(route, &inputs[i], 0);
        status = prefix_error(path, names_check_text(path, content, extension, error), error);
        free(path);
    }
    return status;
}

/* Many other tools take "IN OUT", and that habit is the likeliest cause of a refusal here. */
static bool looks_like_in_and_out(const struct route *route, const struct input *inputs,
                                  size_t count)
{
    return route->is_main && equal(route->template, "-") && count == 2 &&
           !path_is_stdin(inputs[1].path) && access(inputs[1].path, F_OK) != 0;
}

gpuimg_status route_check(const struct route *route, const struct input *inputs, size_t count,
                          bool gives_frames, gpuimg_error *error)
{
    const gpuimg_status status = is_text(route->output)
                                     ? check_records(route, inputs, count, error)
                                     : check_images(route, inputs, count, gives_frames, error);
    if (status != GPUIMG_OK && looks_like_in_and_out(route, inputs, count))
        return MISUSE(error, "%s: no such input; if it is the output, put -o before it",
                      inputs[1].path);
    return prefix_error(path_output_label(route->template), status, error);
}
