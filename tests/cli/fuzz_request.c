/*
 * The fuzz target for what clients send the server: a HELLO, and then any number of ORDERs. It is
 * linked in place of run_target in ../fuzz, and built like those. request_seeds.c makes a corpus.
 */
#include "fuzz/targets.h"

#include "serve/guest.h"

#include <stdlib.h>
#include <string.h>

bool __wrap_run_target(const char *name, input given);

/* Touches both ends of all that an order points to, for a sanitizer to judge. */
static void visit(const struct order *order)
{
    const gpuimg_content *content = gpuimg_data_content(order->input);
    gpuimg_image image = content->image;
    image.layout.height *= content->depth;
    const gpuimg_volume *lattice = &content->geometry;
    gpuimg_image copy = {0};
    require(!image.data || gpuimg_image_convert(&image, NULL, &copy, NULL) == GPUIMG_OK,
            "an order holds a sound image");
    gpuimg_image_free(&copy);
    if (lattice->atom_count > 0)
        (void)*(const volatile double *)&lattice->atoms[lattice->atom_count - 1].position[2];
}

static bool take_all(struct guest *guest, struct wire *wire)
{
    gpuimg_error error;
    if (wire_topic(wire, TOPIC_NONE) != TOPIC_HELLO)
        return false;
    const gpuimg_status status = guest_admit(guest, wire, "build", &error);
    require(status == GPUIMG_OK || *error.message, "a refusal says why");
    while (status == GPUIMG_OK && wire->at < wire->size) {
        struct order order = {0};
        const bool is_sound =
            wire_topic(wire, TOPIC_NONE) == TOPIC_ORDER && guest_read_order(guest, wire, &order);
        if (is_sound)
            visit(&order);
        gpuimg_data_release(order.input);
        if (!is_sound)
            return false;
    }
    return status == GPUIMG_OK;
}

bool __wrap_run_target(const char *name, input given)
{
    (void)name;
    void *bytes = NULL;
    if (given.size == 0 || posix_memalign(&bytes, MESSAGE_ALIGNMENT, given.size) != 0)
        return false;
    struct wire wire = {.bytes = memcpy(bytes, given.bytes, given.size), .size = given.size};
    struct guest guest = {0};
    const bool is_taken = take_all(&guest, &wire);
    guest_free(&guest);
    free(bytes);
    return is_taken;
}
