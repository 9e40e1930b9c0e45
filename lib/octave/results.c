#include "results.h"

#include "handle.h"
#include "matrix.h"
#include "structs.h"

#include <stdlib.h>
#include <string.h>

/*
 * A result waits where it is until the run has ended: if Octave then has no memory for it, no
 * function of the library is under way when it throws.
 */
struct result {
    size_t output;
    gpuimg_data *data;
};

gpuimg_status results_put(void *user, const gpuimg_step_result *result, gpuimg_error *error)
{
    struct results *results = user;
    struct result *items = realloc(results->items, (results->count + 1) * sizeof *items);
    if (!items)
        return NO_MEMORY(error);
    results->items = items;
    items[results->count++] = (struct result){result->output, gpuimg_data_retain(result->data)};
    results->compute_ms += result->compute_ms;
    return GPUIMG_OK;
}

void results_keep_warning(void *user, const char *message)
{
    struct results *results = user;
    for (size_t i = 0; i < results->warning_count; i++)
        if (equal(results->warnings[i], message))
            return;
    char *copy = results->warning_count < MAX_WARNINGS ? strdup(message) : NULL;
    if (copy)
        results->warnings[results->warning_count++] = copy;
}

void results_warn(const struct results *results)
{
    for (size_t i = 0; i < results->warning_count; i++)
        mexWarnMsgIdAndTxt("gpuimg:warning", "%s", results->warnings[i]);
}

static gpuimg_status make_value(const struct results *results, gpuimg_data **data, mxArray **value,
                                gpuimg_error *error)
{
    const gpuimg_content *content = gpuimg_data_content(*data);
    switch (content->kind) {
    case GPUIMG_IMAGE:
        return results->device
                   ? handle_create(data, results->device, results->as_double, value, error)
                   : matrix_from_data(*data, results->as_double, value, error);
    case GPUIMG_VOLUME:
        return matrix_from_data(*data, results->as_double, value, error);
    case GPUIMG_MESH:
        TRY(gpuimg_data_download(data, error));
        *value = struct_of_mesh(&gpuimg_data_content(*data)->mesh);
        return GPUIMG_OK;
    case GPUIMG_RECORD:
        *value = struct_of_record(content->record);
        return GPUIMG_OK;
    case GPUIMG_TABLE:
        *value = struct_of_table(&content->table);
        return GPUIMG_OK;
    default:
        return MISUSE(error, "no Octave value holds this kind of result");
    }
}

/* Each result is released at once, so that a long sequence is not held twice. */
gpuimg_status results_take(struct results *results, size_t output, mxArray **value,
                           gpuimg_error *error)
{
    mwSize count = 0;
    for (size_t i = 0; i < results->count; i++)
        count += results->items[i].output == output;
    const bool is_sequence = results->gives_frames || count > 1;
    *value = is_sequence ? mxCreateCellMatrix(1, count) : mxCreateDoubleMatrix(0, 0, mxREAL);

    mwIndex taken = 0;
    for (size_t i = 0; i < results->count; i++) {
        if (results->items[i].output != output)
            continue;
        mxArray *one = NULL;
        TRY(make_value(results, &results->items[i].data, &one, error));
        gpuimg_data_release(results->items[i].data);
        results->items[i].data = NULL;
        if (is_sequence)
            mxSetCell(*value, taken++, one);
        else
            *value = one;
    }
    return GPUIMG_OK;
}

mxArray *results_figures(const struct results *results, const gpuimg_pipeline *pipeline)
{
    mxArray *figures = new_struct(1);
    const gpuimg_field *field = NULL;
    for (size_t i = 0; (field = gpuimg_pipeline_figure(pipeline, i)); i++)
        set_field(figures, 0, field->name, value_of_field(field));
    set_field(figures, 0, "compute_ms", mxCreateDoubleScalar(results->compute_ms));
    return figures;
}

void results_free(struct results *results)
{
    for (size_t i = 0; i < results->count; i++)
        gpuimg_data_release(results->items[i].data);
    free(results->items);
    for (size_t i = 0; i < results->warning_count; i++)
        free(results->warnings[i]);
}
