/*
 * The fuzz target for what clients send the server: a HELLO, and then any number of WORK messages.
 * It is linked in place of run_target in ../fuzz, and built like those. request_seeds.c makes a
 * corpus.
 */
#include "fuzz/targets.h"

#include "serve/client_state.h"

#include <stdlib.h>
#include <string.h>

bool __wrap_run_target(const char *name, input given);

/* Touches both ends of all that a work item points to, for a sanitizer to judge. */
static void visit(const struct work_item *work)
{
    const gpuimg_content *content = gpuimg_data_content(work->input);
    gpuimg_image image = content->image;
    image.layout.height *= content->depth;
    const gpuimg_volume *lattice = &content->geometry;
    gpuimg_image copy = {0};
    require(!image.data || gpuimg_image_convert(&image, NULL, &copy, NULL) == GPUIMG_OK,
            "a work item holds a sound image");
    gpuimg_image_free(&copy);
    if (lattice->atom_count > 0)
        (void)*(const volatile double *)&lattice->atoms[lattice->atom_count - 1].position[2];
}

static bool take_all(struct client_state *client, struct wire *wire)
{
    gpuimg_error error;
    if (wire_topic(wire, TOPIC_NONE) != TOPIC_HELLO)
        return false;
    const gpuimg_status status = client_state_read_hello(client, wire, "build", &error);
    require(status == GPUIMG_OK || *error.message, "a refusal says why");
    while (status == GPUIMG_OK && wire->at < wire->size) {
        struct work_item work = {0};
        const bool is_valid = wire_topic(wire, TOPIC_NONE) == TOPIC_WORK &&
                              client_state_read_work(client, wire, &work);
        if (is_valid)
            visit(&work);
        gpuimg_data_release(work.input);
        side_inputs_free(&work.sides);
        if (!is_valid)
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
    struct client_state client = {0};
    const bool is_taken = take_all(&client, &wire);
    client_state_free(&client);
    free(bytes);
    return is_taken;
}
