#include "plan/plan.h"

#include "args/commands.h"
#include "plan/file_names.h"
#include "util/path.h"

size_t plan_find_route(const struct plan *plan, size_t segment, size_t output)
{
    size_t i = 0;
    for (; i < plan->route_count; i++) {
        const struct route *route = &plan->routes[i];
        if ((size_t)(route->segment - plan->request->segments) == segment &&
            route->output == gpuimg_operation_output(route->segment->command, output))
            break;
    }
    return i;
}

bool plan_reads_volumes(const struct plan *plan, const struct input *input)
{
    return plan->has_volumes || (input->path && names_is_volume(input->path));
}

/* A surface is that of one data set, where other commands take each volume of a hyperstack. */
bool plan_reads_one_volume(const struct plan *plan, const struct input *input)
{
    const struct request *request = plan->request;
    const bool makes_surface = request_input_kind(request) == GPUIMG_VOLUME &&
                               gpuimg_operation_output(request->segments->command, 0)->may_be_mesh;
    const bool takes_several = request->has_channel || request->orbital_count > 1;
    return input->path && ((makes_surface && !takes_several) || input->slices.count > 0 ||
                           (plan->has_volumes && path_is_folder(input->path)));
}

gpuimg_read_params plan_read_params(const struct plan *plan, const struct input *input)
{
    gpuimg_read_params params = plan->read_params;
    if (!plan_reads_one_volume(plan, input) || request_input_kind(plan->request) == GPUIMG_IMAGE)
        params.mode = plan_reads_volumes(plan, input) ? GPUIMG_READ_VOLUMES : GPUIMG_READ_EITHER;
    return params;
}

size_t plan_first_frame(const struct plan *plan)
{
    return plan->gives_frames ? 0 : plan->request->first_page;
}

bool plan_shares_table(const struct plan *plan, const struct route *route)
{
    return plan->is_batch && is_text(route->output) && !route->facts.names_input &&
           !route->facts.names_frame;
}

/* That a shared table exists says nothing of which inputs it has, so it is always made anew. */
bool plan_keeps(const struct plan *plan, const struct route *route, const char *path)
{
    return plan->request->skip_existing && !route->is_stream && !plan_shares_table(plan, route) &&
           path_is_regular(path);
}

bool plan_gives_up(const struct plan *plan, gpuimg_status status)
{
    if (plan->live)
        return status == GPUIMG_ERROR_DEVICE;
    return status != GPUIMG_OK && status != GPUIMG_ERROR_NO_RESULT;
}
