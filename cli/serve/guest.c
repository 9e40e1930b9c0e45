#include "serve/guest.h"

#include "failure.h"

#include <stdlib.h>

/* Whether this is an image, a volume or nothing as `kind` says, and no larger than is allowed. */
static bool is_of_kind(const struct request *request, const gpuimg_data *data, gpuimg_kind kind)
{
    const gpuimg_content *content = gpuimg_data_content(data);
    const gpuimg_layout *layout = &content->image.layout;
    return content->kind == kind &&
           layout->width * layout->height * content->depth <= request_most_pixels(request);
}

/* Whether a side input is what its reader would have given. */
static bool suits_option(const struct request *request, const struct side *side)
{
    const gpuimg_option_type type = side_option(side, request)->type;
    const gpuimg_layout *layout = &gpuimg_data_content(side->data)->image.layout;
    return is_of_kind(request, side->data,
                      type == GPUIMG_OPTION_VOLUME ? GPUIMG_VOLUME : GPUIMG_IMAGE) &&
           (type != GPUIMG_OPTION_GRID || (layout->type == GPUIMG_F64 && layout->channels == 1));
}

static gpuimg_status take_sides(struct guest *guest, struct wire *wire, gpuimg_error *error)
{
    struct sides sides = {0};
    for (size_t i = 0; i < guest->request.segment_count; i++)
        sides_list(&sides, &guest->request, i);
    wire_sides(wire, &sides);
    for (size_t i = 0; i < sides.count; i++)
        wire_require(wire, suits_option(&guest->request, &sides.items[i]));
    const gpuimg_status status = wire->is_broken ? MISUSE(error, "its side inputs are malformed")
                                                 : chain_set_sides(&guest->chain, &sides, error);
    for (size_t i = 0; i < sides.count; i++)
        gpuimg_data_release(sides.items[i].data);
    free(sides.items);
    return status;
}

gpuimg_status guest_admit(struct guest *guest, struct wire *wire, const char *build,
                          gpuimg_error *error)
{
    struct request *request = &guest->request;
    wire_hello(wire, &guest->hello);
    if (guest->hello.build && !equal(guest->hello.build, build))
        return MISUSE(error, "it is another version of gpuimg");
    if (wire->is_broken)
        return MISUSE(error, "the request is malformed");
    TRY(request_parse(request, guest->hello.arguments, error));
    if (!request_is_work(request))
        return MISUSE(error, "the request is no work for a device");
    TRY(chain_create(&guest->chain, request, error));
    return take_sides(guest, wire, error);
}

bool guest_read_order(struct guest *guest, struct wire *wire, struct order *order)
{
    *order = (struct order){0};
    wire_order(wire, order);
    wire_data(wire, &order->input, NULL);
    const bool is_live = guest->chain.live != NULL;
    const gpuimg_kind kind = request_input_kind(&guest->request);
    const bool follows = guest->has_input && (is_live || kind == GPUIMG_IMAGE);
    wire_require(wire, order->is_first || follows);
    wire_require(wire, (order->live_value != NULL) == is_live);
    wire_require(wire, is_of_kind(&guest->request, order->input,
                                  is_live && !order->is_first ? GPUIMG_NOTHING : kind));
    guest->has_input = true;
    return !wire->is_broken;
}

void guest_free(struct guest *guest)
{
    chain_destroy(&guest->chain);
    request_free(&guest->request);
    free(guest->hello.arguments);
}
