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
static gpuimg_status key_add_side(struct key *key, const struct setting *setting,
                                  gpuimg_error *error)
{
    const mxArray *side = setting->side;
    TRY(key_add_text(key, mxGetClassName(side), error));
    if (is_handle(side)) {
        struct handle *handle = NULL;
        TRY(handle_find(side, setting->option->name, &handle, error));
        return key_add(key, &handle->id, sizeof handle->id, error);
    }
    gpuimg_layout layout;
    TRY(matrix_layout(side, setting->option->name, &layout, error));
    const size_t sides[] = {layout.width, layout.height, layout.channels};
    TRY(key_add(key, sides, sizeof sides, error));
    const size_t size = mxGetNumberOfElements(side) * gpuimg_type_size(layout.type);
    return key_add(key, mxGetData(side), size, error);
}

static gpuimg_status key_add_value(struct key *key, const struct setting *setting,
                                   gpuimg_error *error)
{
    TRY(key_add_text(key, setting->option->name, error));
    if (setting->text || setting->name)
        TRY(key_add_text(key, setting->text ? setting->text : setting->name, error));
    return setting->side ? key_add_side(key, setting, error) : GPUIMG_OK;
}

gpuimg_status key_make(struct key *key, const struct request *request, gpuimg_error *error)
{
    TRY(key_add_text(key, request->operation->name, error));
    TRY(key_add(key, &request->output_count, sizeof request->output_count, error));
    for (size_t i = 0; i < request->setting_count; i++)
        for (const struct setting *value = &request->settings[i]; value && value->given;
             value = value->next)
            TRY(key_add_value(key, value, error));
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
