#include "collisions.h"

#include "failure.h"
#include "path.h"

#include <stdlib.h>
#include <string.h>

/* One use of a file. Sorting brings the uses of the same file together. */
struct use {
    char *file;                /* resolved */
    size_t order;              /* writers come before readers, each in the order given */
    const char *option;        /* that writes it; NULL if it is read */
    const struct input *input; /* NULL if it serves the whole batch */
    bool may_replace_input;
};

struct uses {
    struct use *items;
    size_t count;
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

static void add_use(struct uses *uses, const char *path, struct use use)
{
    use.file = path_resolve(path);
    use.order = uses->count;
    uses->items[uses->count++] = use;
}

static void add_route(struct uses *uses, const struct plan *plan, const struct route *route)
{
    const bool is_image = route->output->kind == GPUIMG_IMAGE;
    const bool input_is_volume = request_input_kind(plan->request) == GPUIMG_VOLUME;
    const bool is_shared = !is_image && !route->facts.names_input && !route->facts.names_frame;
    for (size_t i = 0; i < plan->input_count && (i == 0 || !is_shared); i++) {
        const struct input *input = &plan->inputs[i];
        char *path = route_path(route, input, plan->request->first_page);
        add_use(uses, path,
                (struct use){.option = route->option,
                             .input = is_shared ? NULL : input,
                             .may_replace_input = is_image && !input_is_volume});
        free(path);
    }
}

static void add_all(struct uses *uses, const struct plan *plan)
{
    const struct request *request = plan->request;
    if (request->report && !path_is_stream(request->report))
        add_use(uses, request->report, (struct use){.option = "--report"});
    for (size_t i = 0; i < plan->route_count; i++)
        if (!plan->routes[i].is_stream)
            add_route(uses, plan, &plan->routes[i]);
    if (uses->count == 0)
        return;

    if (request->files_from && !path_is_stdin(request->files_from))
        add_use(uses, request->files_from, (struct use){0});
    for (size_t i = 0; i < plan->input_count; i++) {
        const struct input *input = &plan->inputs[i];
        for (size_t k = 0; k < input->slices.count; k++)
            add_use(uses, input->slices.items[k], (struct use){0});
        if (input->path && !path_is_stdin(input->path))
            add_use(uses, input->path, (struct use){.input = input});
    }
}

static int compare_uses(const void *left, const void *right)
{
    const struct use *a = left;
    const struct use *b = right;
    const int by_file = strcmp(a->file, b->file);
    return by_file ? by_file : (a->order > b->order) - (a->order < b->order);
}

/* `other` is a later use of the file that `writer` writes. */
static gpuimg_status check_pair(const struct use *writer, const struct use *other,
                                gpuimg_error *error)
{
    if (other->option == writer->option && writer->input && other->input)
        return MISUSE(error, "would be written for both %s and %s; put {index} or {dir} in %s",
                      writer->input->path, other->input->path, writer->option);
    if (other->option)
        return MISUSE(error, "would be written by both %s and %s; give each its own name",
                      writer->option, other->option);
    if (writer->may_replace_input && writer->input == other->input)
        return GPUIMG_OK;
    return MISUSE(error, "is an input, and %s would overwrite it%s; choose another name",
                  writer->option, writer->may_replace_input ? " with the result of another" : "");
}

static gpuimg_status check_sorted(const struct uses *uses, gpuimg_error *error)
{
    const struct use *first = uses->items;
    for (const struct use *use = first + 1; use < uses->items + uses->count; use++) {
        if (!equal(use->file, first->file))
            first = use;
        else if (first->option)
            TRY(blame(first->file, check_pair(first, use, error), error));
    }
    return GPUIMG_OK;
}

gpuimg_status check_collisions(const struct plan *plan, gpuimg_error *error)
{
    TRY(check_stdout(plan, error));

    const size_t most =
        plan->input_count * (plan->route_count + 1) + plan->inputs->slices.count + 2;
    struct uses uses = {.items = new_items(most, sizeof(struct use))};
    add_all(&uses, plan);
    qsort(uses.items, uses.count, sizeof(struct use), compare_uses);
    const gpuimg_status status = check_sorted(&uses, error);
    for (size_t i = 0; i < uses.count; i++)
        free(uses.items[i].file);
    free(uses.items);
    return status;
}
