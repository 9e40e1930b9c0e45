#include "plan/planner.h"

#include "args/commands.h"
#include "exec/chain.h"
#include "plan/collisions.h"
#include "plan/file_names.h"
#include "plan/side_files.h"
#include "util/failure.h"
#include "util/path.h"

#include <stdlib.h>

static gpuimg_status check_complex(const struct plan *plan, const struct route *route,
                                   gpuimg_error *error)
{
    for (size_t i = 0; route->output->is_complex && i < plan->input_count; i++) {
        const gpuimg_format *format = route_format(route, &plan->inputs[i]);
        if (!format || !format->holds_complex)
            return MISUSE(error, "%s writes complex values; name a .npy file", route->option);
        if (plan->gives_frames && !route->facts.names_frame)
            return MISUSE(error, "there are several images; put {frame} in the name after %s",
                          route->option);
    }
    return GPUIMG_OK;
}

/* Files are the slices of one volume unless the output can tell them apart, as a table can. */
static gpuimg_status settle_inputs(struct plan *plan, const struct route *route,
                                   gpuimg_error *error)
{
    if (plan->has_volumes && plan->input_count > 1 && !route->facts.names_input &&
        !is_text(route->output))
        TRY(inputs_stack(plan->inputs, &plan->input_count, error));
    plan->is_batch = plan->input_count > 1;
    if (plan->is_batch && plan->live)
        return MISUSE(error, "--%s - serves one input, and there are %zu", plan->live->name,
                      plan->input_count);
    return GPUIMG_OK;
}

static gpuimg_status add_route(struct plan *plan, const struct segment *segment, size_t output,
                               gpuimg_error *error)
{
    plan->routes = resize_items(plan->routes, plan->route_count + 1, sizeof *plan->routes);
    struct route *route = &plan->routes[plan->route_count++];
    TRY(route_make(route, plan->request, segment, output, error));
    if (route->is_main)
        TRY(settle_inputs(plan, route, error));
    TRY(check_complex(plan, route, error));
    const struct request *request = plan->request;
    const bool has_frames = plan->gives_frames || (request->orbital_count > 1 &&
                                                   request->first_page < request->last_page);
    return route_check(route, plan->inputs, plan->input_count, has_frames, error);
}

static gpuimg_status make_routes(struct plan *plan, gpuimg_error *error)
{
    const struct segment *last = request_last(plan->request);
    TRY(add_route(plan, last, 0, error));
    for (const struct segment *segment = plan->request->segments; segment <= last; segment++)
        for (size_t i = 1; i < output_count(segment->command); i++)
            if (segment->outputs[i])
                TRY(add_route(plan, segment, i, error));
    bool has_pictures = false;
    for (size_t i = 0; i < plan->route_count; i++)
        has_pictures |= !is_text(plan->routes[i].output);
    if (plan->request->show && !has_pictures)
        return MISUSE(error, "%s makes no picture for --show; ask for one of its further outputs",
                      last->command->name);
    return GPUIMG_OK;
}

static void keep_shard(struct plan *plan)
{
    size_t kept = 0;
    plan->inputs = new_items(plan->input_count, sizeof *plan->inputs);
    for (size_t i = 0; i < plan->input_count; i++)
        if (i % plan->request->shards == plan->request->shard)
            plan->inputs[kept++] = plan->all_inputs[i];
    plan->input_count = kept;
}

/* How many frames there are shows only later, so those are skipped one by one, as they come. */
static bool outputs_exist(const struct plan *plan, const struct input *input)
{
    bool exist = true;
    for (size_t i = 0; exist && i < plan->route_count; i++) {
        const struct route *route = &plan->routes[i];
        char *path = route_path(route, input, 0);
        exist = !route->facts.names_frame && plan_keeps(plan, route, path);
        free(path);
    }
    return exist;
}

/* `chain` never runs: it only answers questions, and finds what is wrong with the options. */
static gpuimg_status fill_plan(struct plan *plan, struct chain *chain, gpuimg_error *error)
{
    const struct request *request = plan->request;
    TRY(chain_create(chain, request, error));
    plan->gives_frames = chain->live || gpuimg_pipeline_gives_frames(chain->pipeline);
    plan->needs_device = gpuimg_pipeline_needs_device(chain->pipeline);
    plan->live = chain->live;
    plan->read_params = chain_read_params(chain, 0);
    plan->read_params.dataset = request->dataset;
    plan->read_params.orbital = request->orbital;
    plan->read_params.orbitals = request->orbitals;
    plan->read_params.orbital_count = request->orbital_count > 1 ? request->orbital_count : 0;
    plan->read_params.has_channel = request->has_channel;
    plan->read_params.channel = request->channel;
    const gpuimg_format *format =
        request->format ? request->format : names_output_format(request->output);
    plan->has_volumes = request->volume || request->dataset || request->orbital ||
                        request_needs_volume(request) || holds_only_volumes(format);

    TRY(inputs_gather(request, &plan->inputs, &plan->input_count, error));
    plan->all_inputs = plan->inputs;
    TRY(make_routes(plan, error));

    /* Before sharding, since shards that run side by side could collide with each other. */
    TRY(check_collisions(plan, error));
    if (request->report)
        TRY(prefix_error(request->report,
                         names_check_text(request->report, "JSON lines", ".jsonl", error), error));
    keep_shard(plan);

    for (size_t i = 0; request->skip_existing && i < plan->input_count; i++)
        plan->inputs[i].is_skipped = outputs_exist(plan, &plan->inputs[i]);
    plan->side_params = new_items(request->segment_count, sizeof *plan->side_params);
    for (size_t i = 0; i < request->segment_count; i++)
        plan->side_params[i] = chain_read_params(chain, i);
    TRY(side_files_load(plan, error));
    return chain_set_side_inputs(chain, &plan->sides, error);
}

gpuimg_status plan_make(struct plan *plan, const struct request *request, gpuimg_error *error)
{
    *plan = (struct plan){.request = request};
    struct chain chain;
    const gpuimg_status status = fill_plan(plan, &chain, error);
    const char *excerpt = chain.pipeline ? gpuimg_pipeline_excerpt(chain.pipeline) : NULL;
    plan->excerpt = excerpt ? new_text("%s", excerpt) : NULL;
    chain_destroy(&chain);
    return status;
}
