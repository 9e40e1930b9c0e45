#include "key.h"

#include "handle.h"
#include "matrix.h"

#include <stdlib.h>
#include <string.h>

static gpuimg_status key_add(struct key *key, const void *bytes, size_t size, gpuimg_error *error)
{
    char *grown = realloc(key->bytes, key->size + size);
    if (!grown)
        return NO_MEMORY(error);
    memcpy(grown + key->size, bytes, size);
    *key = (struct key){grown, key->size + size};
    return GPUIMG_OK;
}

static gpuimg_status key_add_text(struct key *key, const char *text, gpuimg_error *error)
{
    return key_add(key, text, strlen(text) + 1, error);
}

/* A handle's samples never change, but a matrix at the same address may hold others by now. */
static gpuimg_status key_add_side(struct key *key, const struct request *request,
                                  const struct setting *setting, gpuimg_error *error)
{
    const mxArray *side = setting->side;
    TRY(key_add_text(key, mxGetClassName(side), error));
    if (is_handle(side)) {
        struct handle *handle = NULL;
        TRY(handle_find(side, setting->option->name, &handle, error));
        return key_add(key, &handle->id, sizeof handle->id, error);
    }
    gpuimg_layout layout;
    TRY(matrix_layout(side, setting->option->name, side_kind(request, setting), &layout, error));
    const size_t sides[] = {layout.width, mxGetM(side), mxGetNumberOfElements(side)};
    TRY(key_add(key, sides, sizeof sides, error));
    return key_add(key, mxGetData(side), sides[2] * gpuimg_type_size(layout.type), error);
}

static gpuimg_status key_add_value(struct key *key, const struct request *request,
                                   const struct setting *setting, gpuimg_error *error)
{
    const size_t head[] = {setting->step, (uintptr_t)setting->option, setting->count};
    TRY(key_add(key, head, sizeof head, error));
    if (setting->text)
        TRY(key_add_text(key, setting->text, error));
    if (setting->numbers)
        TRY(key_add(key, setting->numbers, setting->count * sizeof *setting->numbers, error));
    return setting->side ? key_add_side(key, request, setting, error) : GPUIMG_OK;
}

gpuimg_status key_make(struct key *key, const struct request *request, gpuimg_error *error)
{
    const size_t head[] = {request->step_count, request->output_count, request->is_double,
                           request->is_volume};
    TRY(key_add(key, head, sizeof head, error));
    for (size_t i = 0; i < request->step_count; i++)
        TRY(key_add_text(key, request->operations[i]->name, error));
    for (size_t i = 0; i < request->setting_count; i++)
        TRY(key_add_value(key, request, &request->settings[i], error));
    return GPUIMG_OK;
}

bool keys_match(const struct key *a, const struct key *b)
{
    return a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0;
}

void key_free(struct key *key)
{
    free(key->bytes);
    *key = (struct key){0};
}
