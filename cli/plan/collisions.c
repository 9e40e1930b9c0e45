#include "plan/collisions.h"

#include "args/commands.h"
#include "plan/file_names.h"
#include "plan/side_files.h"
#include "util/failure.h"
#include "util/path.h"

#include <ctype.h>
#include <dirent.h>
#include <stdlib.h>
#include <string.h>

enum {
    FRAME_DIGITS = 4, /* the fewest that {frame} has */
    MAX_DIGITS = 9,
};

static gpuimg_status check_stdout(const struct plan *plan, gpuimg_error *error)
{
    const char *report = plan->request->report;
    const char *user = report && path_is_stdout(report) ? "--report" : NULL;
    for (size_t i = 0; i < plan->route_count; i++) {
        const struct route *route = &plan->routes[i];
        if (!path_is_stdout(route->template))
            continue;
        const char *next = route->is_main ? "the result (-o)" : route->option;
        if (user)
            return MISUSE(error, "%s and %s both write to standard output; give one of them a file",
                          user, next);
        user = next;
    }
    return GPUIMG_OK;
}

/* Listing the files. */

/* A stream counts only if the shell has redirected it to a regular file. */
static void add_write(struct plan *plan, const char *path, struct file_use use)
{
    if (path_is_stdout(path))
        path = "/dev/stdout";
    if (use.is_stream && !path_is_regular(path))
        return;
    use.path = path_resolve(path);
    uses_add(&plan->writes, use);
}

static void add_route(struct plan *plan, const struct route *route)
{
    const bool is_shared = route->is_stream || plan_shares_table(plan, route);
    for (size_t i = 0; i < plan->input_count && (i == 0 || !is_shared); i++) {
        char *path = route_path(route, &plan->inputs[i], plan_first_frame(plan));
        add_write(plan, path,
                  (struct file_use){.option = route->option,
                                    .route = route,
                                    .input = is_shared ? NULL : &plan->inputs[i],
                                    .is_stream = route->is_stream});
        free(path);
    }
}

static void add_writes(struct plan *plan)
{
    const char *report = plan->request->report;
    if (report)
        add_write(plan, report,
                  (struct file_use){.option = "--report", .is_stream = path_is_stream(report)});
    for (size_t i = 0; i < plan->route_count; i++)
        add_route(plan, &plan->routes[i]);
}

static void add_read(struct plan *plan, const char *path, struct file_use use)
{
    if (path_is_stdin(path))
        path = "/dev/stdin";
    use.path = path_resolve(path);
    uses_add(&plan->reads, with_inode(use));
}

/* A volume may be a folder of slices, or a header whose samples are in another file. */
static void add_volume_parts(struct plan *plan, const char *path)
{
    DIR *folder = opendir(path);
    for (const struct dirent *entry = NULL; folder && (entry = readdir(folder));) {
        char *slice = new_text("%s/%s", path, entry->d_name);
        if (names_is_slice(entry->d_name))
            add_read(plan, slice, (struct file_use){0});
        free(slice);
    }
    if (folder)
        closedir(folder);
    char *data = path_is_stdin(path) ? NULL : gpuimg_volume_data_file(path);
    if (data)
        add_read(plan, data, (struct file_use){0});
    free(data);
}

static void add_side_file(struct plan *plan, const struct side_input *side, const char *path)
{
    add_read(plan, path, (struct file_use){.is_side_input = true});
    if (gpuimg_operation_takes(plan->request->segments[side->segment].command, GPUIMG_VOLUME))
        add_volume_parts(plan, path);
}

static void add_side_inputs(struct plan *plan)
{
    struct side_inputs sides = side_inputs_list(plan->request);
    for (const struct side_input *side = sides.items; side && side < sides.items + sides.count;
         side++) {
        char *typed = side_file_path(plan->request, side, NULL);
        bool varies = true;
        for (size_t i = 0; i < plan->input_count && varies; i++) {
            char *path = side_file_path(plan->request, side, &plan->inputs[i]);
            add_side_file(plan, side, path);
            varies = !equal(path, typed);
            free(path);
        }
        free(typed);
    }
    side_inputs_free(&sides);
}

static void add_reads(struct plan *plan)
{
    for (const struct input *input = plan->inputs; input < plan->inputs + plan->input_count;
         input++) {
        for (size_t k = 0; k < input->slices.count; k++)
            add_read(plan, input->slices.items[k], (struct file_use){0});
        if (input->path)
            add_read(plan, input->path, (struct file_use){.input = input});
        if (input->path && plan_reads_volumes(plan, input))
            add_volume_parts(plan, input->path);
    }
    add_side_inputs(plan);
    if (plan->request->files_from)
        add_read(plan, plan->request->files_from, (struct file_use){0});
}

/* The rule. */

static gpuimg_status check_against_writes(const struct plan *plan, const struct file_use *write,
                                          gpuimg_error *error)
{
    for (const struct file_use *other = NULL; (other = uses_next(&plan->writes, write, other));) {
        if (other->route == write->route && other->input != write->input)
            return MISUSE(error, "would be written for both %s and %s; put {index} or {dir} in %s",
                          write->input->path, other->input->path, write->option);
        if (other->route != write->route && !(write->is_stream && other->is_stream))
            return MISUSE(error, "would be written by both %s and %s; give each its own name",
                          write->option, other->option);
    }
    return GPUIMG_OK;
}

/* Only the main result of an image is its own: a mask or a table never takes the image's place.
 * Nor does a volume, whose file may hold other data sets. */
static bool may_replace_input(const struct plan *plan, const struct file_use *write)
{
    return write->input && !write->is_late && write->route->is_main &&
           write->route->output->kind == GPUIMG_IMAGE &&
           request_input_kind(plan->request) == GPUIMG_IMAGE &&
           !plan_reads_volumes(plan, write->input);
}

static bool replaces_own_input(const struct plan *plan, const struct file_use *write)
{
    for (const struct file_use *read = NULL; (read = uses_next(&plan->reads, write, read));)
        if (read->input == write->input && equal(read->path, write->path))
            return may_replace_input(plan, write);
    return false;
}

static bool may_overwrite(const struct plan *plan, const struct file_use *write, bool is_in_place,
                          const struct file_use *read)
{
    if (may_replace_input(plan, write) && read->input == write->input)
        return true;

    /* Another hard link keeps the old image, and a lone input may be its own side input. */
    return is_in_place &&
           (!equal(read->path, write->path) || (read->is_side_input && !plan->is_batch));
}

static gpuimg_status check_against_reads(const struct plan *plan, struct file_use write,
                                         gpuimg_error *error)
{
    write = with_inode(write);
    const bool is_in_place = replaces_own_input(plan, &write);
    if (is_in_place && plan->request->skip_existing)
        return MISUSE(error,
                      "is its own output, so --skip-existing cannot tell whether it is done; "
                      "write the results elsewhere, or drop --skip-existing");
    for (const struct file_use *read = NULL; (read = uses_next(&plan->reads, &write, read));) {
        const bool is_of_another = write.input && read->input && write.input != read->input;
        if (!may_overwrite(plan, &write, is_in_place, read))
            return MISUSE(error, "is an input, and %s would overwrite it%s; choose another name",
                          write.option, is_of_another ? " with the result of another" : "");
    }
    return GPUIMG_OK;
}

static gpuimg_status check_write(const struct plan *plan, const struct file_use *write,
                                 gpuimg_error *error)
{
    TRY(prefix_error(write->path, check_against_writes(plan, write, error), error));
    return prefix_error(write->path, check_against_reads(plan, *write, error), error);
}

gpuimg_status check_late_output(const struct plan *plan, const struct route *route,
                                const struct input *input, const char *path, gpuimg_error *error)
{
    const struct file_use write = {
        .path = path_resolve(path),
        .option = route->option,
        .route = route,
        .input = &plan->all_inputs[input->index],
        .is_late = true,
    };
    const gpuimg_status status = check_write(plan, &write, error);
    free(write.path);
    return status;
}

/* Later frames. Whatever is not foreseen here is refused when its frame comes. */

/* False also if only the work can tell. */
static bool has_frame(const struct plan *plan, const struct input *input, size_t frame)
{
    gpuimg_reader *reader = NULL;
    bool found = !plan->gives_frames && !plan_reads_volumes(plan, input) &&
                 request_input_kind(plan->request) == GPUIMG_IMAGE &&
                 frame <= plan->request->last_page && names_peek_format(input->path) &&
                 gpuimg_reader_open(input->path, &plan->read_params, &reader, NULL) == GPUIMG_OK;
    for (size_t i = 0; found && i <= frame; i++) {
        gpuimg_image image;
        found = gpuimg_reader_next(reader, &image, NULL) == GPUIMG_OK && image.data;
        gpuimg_image_free(&image);
    }
    gpuimg_reader_close(reader);
    return found;
}

/* Checks the frame that would have the name `path`, if these digits in it were its number. */
static gpuimg_status check_frame_named(const struct plan *plan, const char *path,
                                       const char *digits, int length, gpuimg_error *error)
{
    size_t frame = 0;
    for (int i = 0; i < length; i++)
        frame = 10 * frame + (size_t)(digits[i] - '0');
    const size_t first = plan_first_frame(plan);
    const struct file_use key = {
        .path = new_text("%.*s%04zu%s", (int)(digits - path), path, first, digits + length)};
    const struct file_use *write = uses_next(&plan->writes, &key, NULL);
    free(key.path);
    if (frame <= first || !write || !write->input || !write->route->facts.names_frame)
        return GPUIMG_OK;

    char *name = route_path(write->route, write->input, frame);
    const gpuimg_status status = check_late_output(plan, write->route, write->input, name, error);
    free(name);
    return status != GPUIMG_OK && has_frame(plan, write->input, frame) ? status : GPUIMG_OK;
}

static gpuimg_status check_numbered_names(const struct plan *plan, const struct file_uses *uses,
                                          gpuimg_error *error)
{
    for (size_t i = 0; i < uses->count; i++) {
        const char *path = uses->items[i].path;
        for (const char *digits = path; *digits; digits++) {
            const size_t run = isdigit((unsigned char)*digits) ? strspn(digits, "0123456789") : 0;
            for (size_t length = FRAME_DIGITS; length <= min_size(run, MAX_DIGITS); length++)
                TRY(check_frame_named(plan, path, digits, (int)length, error));
        }
    }
    return GPUIMG_OK;
}

static bool names_frames(const struct plan *plan)
{
    for (size_t i = 0; i < plan->route_count; i++)
        if (plan->routes[i].facts.names_frame)
            return true;
    return false;
}

gpuimg_status check_collisions(struct plan *plan, gpuimg_error *error)
{
    TRY(check_stdout(plan, error));
    add_writes(plan);
    if (plan->writes.count == 0)
        return GPUIMG_OK;
    add_reads(plan);
    uses_sort(&plan->writes);
    uses_sort(&plan->reads);
    for (size_t i = 0; i < plan->writes.count; i++)
        TRY(check_write(plan, &plan->writes.items[i], error));
    if (!names_frames(plan))
        return GPUIMG_OK;
    TRY(check_numbered_names(plan, &plan->reads, error));
    return check_numbered_names(plan, &plan->writes, error);
}
