#include "results.h"

#include "handle.h"
#include "matrix.h"
#include "transpose.h"

#include <stdlib.h>
#include <string.h>

/*
 * An image waits on the device until the run has ended: if Octave then has no memory for it, no
 * function of the library is under way when it throws.
 */
struct result {
    const gpuimg_output *output;
    gpuimg_array *image;
    mxArray *record;
};

static mxArray *list_of(const gpuimg_field *field)
{
    mxArray *matrix = mxCreateDoubleMatrix((mwSize)field->rows, (mwSize)field->columns, mxREAL);
    const gpuimg_image rows = {
        .layout = {field->columns, field->rows, 1, GPUIMG_F64},
        .data = (double *)field->list,
        .stride = field->columns * sizeof *field->list,
    };
    transpose_to_planes(&rows, mxGetData(matrix), GPUIMG_F64);
    return matrix;
}

static mxArray *struct_of_numbers(const gpuimg_record *record)
{
    mxArray *fields = new_struct(1);
    const gpuimg_field *field = NULL;
    for (size_t i = 0; (field = gpuimg_record_at(record, i)); i++)
        set_field(fields, 0, field->name, mxCreateDoubleScalar(field->number));
    return fields;
}

static mxArray *value_of(const gpuimg_field *field)
{
    if (field->type == GPUIMG_FIELD_RECORD)
        return struct_of_numbers(field->record);
    if (field->type == GPUIMG_FIELD_LIST)
        return list_of(field);
    return field->type == GPUIMG_FIELD_TEXT ? mxCreateString(field->text)
                                            : mxCreateDoubleScalar(field->number);
}

static mxArray *struct_of(const gpuimg_record *record)
{
    mxArray *fields = new_struct(1);
    const gpuimg_field *field = NULL;
    for (size_t i = 0; (field = gpuimg_record_at(record, i)); i++)
        set_field(fields, 0, field->name, value_of(field));
    return fields;
}

gpuimg_status results_put(void *user, const gpuimg_result *result, gpuimg_error *error)
{
    struct results *results = user;
    const gpuimg_value *value = &result->value;
    if (value->kind != GPUIMG_IMAGE && value->kind != GPUIMG_RECORD)
        return MISUSE(error, "no Octave value holds the output '%s'", result->output->name);

    struct result *items = realloc(results->items, (results->count + 1) * sizeof *items);
    if (!items)
        return NO_MEMORY(error);
    results->items = items;
    items[results->count] = (struct result){
        .output = result->output,
        .image = value->kind == GPUIMG_IMAGE ? gpuimg_array_retain(value->image) : NULL,
        .record = value->kind == GPUIMG_RECORD ? struct_of(value->record) : NULL,
    };
    results->count++;
    results->compute_ms += result->compute_ms;
    return GPUIMG_OK;
}

static void keep_warning(void *user, const char *message)
{
    struct results *results = user;
    for (size_t i = 0; i < results->warning_count; i++)
        if (equal(results->warnings[i], message))
            return;
    char *copy = results->warning_count < MOST_WARNINGS ? strdup(message) : NULL;
    if (copy)
        results->warnings[results->warning_count++] = copy;
}

gpuimg_warning_handler results_warning_handler(struct results *results)
{
    return (gpuimg_warning_handler){keep_warning, results};
}

void results_warn(const struct results *results)
{
    for (size_t i = 0; i < results->warning_count; i++)
        mexWarnMsgIdAndTxt("gpuimg:warning", "%s", results->warnings[i]);
}

static bool needs_conversion(const struct results *results, const struct result *result)
{
    const gpuimg_layout *layout = gpuimg_array_layout(result->image);
    const gpuimg_layout wanted = {.type = results->depth};
    return results->depth && result->output == results->main_output &&
           (layout->type != wanted.type || gpuimg_full_scale(layout) != gpuimg_full_scale(&wanted));
}

static gpuimg_status give_image(const struct results *results, const gpuimg_image *image,
                                mxArray **value, gpuimg_error *error)
{
    if (!results->as_handles) {
        *value = matrix_from_image(image, results->as_double);
        return GPUIMG_OK;
    }
    SCOPED(release_array) gpuimg_array *array = NULL;
    TRY(gpuimg_array_upload(results->device, image, &array, error));
    return handle_create(array, results->as_double, value, error);
}

static gpuimg_status give_array(struct results *results, const struct result *result,
                                mxArray **value, gpuimg_error *error)
{
    const bool converts = needs_conversion(results, result);
    if (results->as_handles && !converts)
        return handle_create(result->image, results->as_double, value, error);

    gpuimg_image view;
    TRY(gpuimg_array_view(result->image, &view, error));
    if (!converts)
        return give_image(results, &view, value, error);
    SCOPED(gpuimg_image_free) gpuimg_image converted = {0};
    const gpuimg_convert_params *params =
        GPUIMG_CONVERT_PARAMS(.type = results->depth, .warnings = results_warning_handler(results));
    TRY(gpuimg_image_convert(&view, params, &converted, error));
    return give_image(results, &converted, value, error);
}

/* Lets go of an image at once, so that a long sequence is not held twice. */
static gpuimg_status take_one(struct results *results, struct result *result, mxArray **value,
                              gpuimg_error *error)
{
    *value = result->record;
    if (result->image)
        TRY(give_array(results, result, value, error));
    gpuimg_array_release(result->image);
    result->image = NULL;
    return GPUIMG_OK;
}

gpuimg_status results_take(struct results *results, const gpuimg_output *output, mxArray **value,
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
        TRY(take_one(results, &results->items[i], &one, error));
        if (is_sequence)
            mxSetCell(*value, taken++, one);
        else
            *value = one;
    }
    return GPUIMG_OK;
}

mxArray *results_figures(const struct results *results, const gpuimg_job *job)
{
    mxArray *figures = struct_of(gpuimg_job_figures(job));
    set_field(figures, 0, "compute_ms", mxCreateDoubleScalar(results->compute_ms));
    return figures;
}

void results_free(struct results *results)
{
    for (size_t i = 0; i < results->count; i++)
        gpuimg_array_release(results->items[i].image);
    free(results->items);
    for (size_t i = 0; i < results->warning_count; i++)
        free(results->warnings[i]);
}
