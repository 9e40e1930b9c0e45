#include "serve/client_state.h"

#include "args/parser.h"
#include "util/failure.h"

#include <stdlib.h>

/* Whether this is an image, a volume or nothing as `kind` says, and no larger than is allowed. */
static bool is_of_kind(const struct request *request, const gpuimg_data *data, gpuimg_kind kind)
{
    const gpuimg_content *content = gpuimg_data_content(data);
    const gpuimg_layout *layout = &content->image.layout;
    return content->kind == kind &&
           layout->width * layout->height * content->depth <= request_max_pixels(request);
}

/* Whether a side input is what its reader would have given. */
static bool suits_option(const struct request *request, const struct side_input *side)
{
    const gpuimg_option_type type = side_option(side, request)->type;
    const gpuimg_layout *layout = &gpuimg_data_content(side->data)->image.layout;
    return (is_of_kind(request, side->data, GPUIMG_VOLUME) ||
            is_of_kind(request, side->data, GPUIMG_IMAGE)) &&
           (type != GPUIMG_OPTION_GRID || (layout->type == GPUIMG_F64 && layout->channels == 1));
}

static struct side_inputs read_side_inputs(const struct request *request, struct wire *wire)
{
    struct side_inputs sides = side_inputs_list(request);
    wire_side_inputs(wire, &sides);
    for (size_t i = 0; i < sides.count; i++)
        wire_require(wire, suits_option(request, &sides.items[i]));
    return sides;
}

static gpuimg_status take_side_inputs(struct client_state *client, struct wire *wire,
                                      gpuimg_error *error)
{
    struct side_inputs sides = read_side_inputs(&client->request, wire);
    const gpuimg_status status = wire->is_broken
                                     ? MISUSE(error, "its side inputs are malformed")
                                     : chain_set_side_inputs(&client->chain, &sides, error);
    side_inputs_free(&sides);
    return status;
}

gpuimg_status client_state_read_hello(struct client_state *client, struct wire *wire,
                                      const char *build, gpuimg_error *error)
{
    struct request *request = &client->request;
    wire_hello(wire, &client->hello);
    if (client->hello.build && !equal(client->hello.build, build))
        return MISUSE(error, "it is another version of gpuimg");
    if (wire->is_broken)
        return MISUSE(error, "the request is malformed");
    TRY(request_parse(request, client->hello.arguments, error));
    if (!request_is_work(request))
        return MISUSE(error, "the request is no work for a device");
    TRY(chain_create(&client->chain, request, error));
    return take_side_inputs(client, wire, error);
}

bool client_state_read_work(struct client_state *client, struct wire *wire, struct work_item *work)
{
    *work = (struct work_item){0};
    wire_work_item(wire, work);
    wire_data(wire, &work->input, NULL);
    if (wire_choice(wire, false, true))
        work->sides = read_side_inputs(&client->request, wire);
    const bool is_live = client->chain.live != NULL;
    const gpuimg_kind kind = gpuimg_data_content(work->input)->kind;
    wire_require(wire, work->is_first || client->has_input);
    wire_require(wire, (work->live_value != NULL) == is_live);
    wire_require(wire, is_of_kind(&client->request, work->input, kind));
    wire_require(wire, is_live && !work->is_first
                           ? kind == GPUIMG_NOTHING
                           : gpuimg_operation_takes(client->request.segments->command, kind));
    client->has_input = true;
    return !wire->is_broken;
}

void client_state_free(struct client_state *client)
{
    chain_destroy(&client->chain);
    request_free(&client->request);
    free(client->hello.arguments);
}
