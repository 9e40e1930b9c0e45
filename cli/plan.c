#include "plan.h"

#include "collisions.h"
#include "failure.h"
#include "path.h"

#include <stdlib.h>

static gpuimg_status check_complex(const struct plan *plan, const struct route *route,
                                   gpuimg_error *error)
{
    for (size_t i = 0; route->output->is_complex && i < plan->input_count; i++) {
        const gpuimg_format *format = route_format(route, &plan->inputs[i]);
        if (!format || !format->holds_complex)
            return MISUSE(error, "%s writes complex values; name a .npy file", route->option);
        if (step_gives_frames(&plan->step) && !route->facts.names_frame)
            return MISUSE(error, "there are several images; put {frame} in the name after %s",
                          route->option);
    }
    return GPUIMG_OK;
}

/* The files of a command on volumes are a batch only if its output tells them apart. */
static gpuimg_status settle_inputs(struct plan *plan, const struct route *route,
                                   gpuimg_error *error)
{
    const bool reads_volumes = plan->request->segment.command->input == GPUIMG_VOLUME;
    if (reads_volumes && plan->input_count > 1 && !route->facts.names_input)
        TRY(inputs_stack(plan->inputs, &plan->input_count, error));
    plan->is_batch = plan->input_count > 1;
    if (plan->is_batch && plan->step.live)
        return MISUSE(error, "--%s - serves one input, and there are %zu", plan->step.live->name,
                      plan->input_count);
    return GPUIMG_OK;
}

static gpuimg_status make_routes(struct plan *plan, gpuimg_error *error)
{
    const struct segment *segment = &plan->request->segment;
    size_t outputs = 0;
    while (gpuimg_operation_output(segment->command, outputs))
        outputs++;
    plan->routes = new_items(outputs, sizeof *plan->routes);

    for (size_t i = 0; i < outputs; i++) {
        if (!segment->outputs[i])
            continue;
        struct route *route = &plan->routes[plan->route_count++];
        TRY(route_make(route, plan->request, i, error));
        if (route->is_main)
            TRY(settle_inputs(plan, route, error));
        TRY(check_complex(plan, route, error));
        TRY(route_check(route, plan->inputs, plan->input_count, step_gives_frames(&plan->step),
                        error));
    }
    return GPUIMG_OK;
}

static void keep_shard(struct plan *plan)
{
    size_t kept = 0;
    for (size_t i = 0; i < plan->input_count; i++)
        if (i % plan->request->shards == plan->request->shard)
            plan->inputs[kept++] = plan->inputs[i];
    plan->input_count = kept;
}

/* How many frames there are shows only later, so those are skipped one by one, as they come. */
static bool outputs_exist(const struct plan *plan, const struct input *input)
{
    bool exist = true;
    for (size_t i = 0; exist && i < plan->route_count; i++) {
        const struct route *route = &plan->routes[i];
        char *path = route_path(route, input, 0);
        exist = !route->is_stream && !route->facts.names_frame && path_is_regular(path);
        free(path);
    }
    return exist;
}

gpuimg_status plan_make(struct plan *plan, const struct request *request, gpuimg_error *error)
{
    *plan = (struct plan){.request = request};
    TRY(step_create(&plan->step, request, error));
    TRY(inputs_gather(request, &plan->inputs, &plan->input_count, error));
    TRY(make_routes(plan, error));

    /* Before sharding, since shards that run side by side could collide with each other. */
    TRY(check_collisions(plan, error));
    keep_shard(plan);

    for (size_t i = 0; request->skip_existing && i < plan->input_count; i++)
        plan->inputs[i].is_skipped = outputs_exist(plan, &plan->inputs[i]);
    return step_load_side_inputs(&plan->step, error);
}
