#include "handle.h"

#include "matrix.h"

#include <stdlib.h>

#define CLASS_NAME "gpuimg_array"

static struct handle *newest;
static double last_id;

/* The pointer that leads to a handle, or else the NULL that ends the list. */
static struct handle **link_to(double id)
{
    struct handle **link = &newest;
    while (*link && (*link)->id != id)
        link = &(*link)->next;
    return link;
}

bool is_handle(const mxArray *value)
{
    return mxIsClass(value, CLASS_NAME);
}

gpuimg_status handle_find(const mxArray *value, const char *role, struct handle **handle,
                          gpuimg_error *error)
{
    mxArray *id = is_handle(value) ? mxGetProperty(value, 0, "id") : NULL;
    if (!id)
        return MISUSE(error, "%s is not a " CLASS_NAME, role);
    *handle = *link_to(mxGetScalar(id));
    mxDestroyArray(id);
    if (!*handle)
        return MISUSE(error, "%s is stale: it was deleted, or its device was closed", role);
    return GPUIMG_OK;
}

gpuimg_status data_of(const mxArray *value, const char *role, gpuimg_kind kind, bool keep_f64,
                      gpuimg_data **data, gpuimg_error *error)
{
    struct handle *handle = NULL;
    if (!is_handle(value) || kind == GPUIMG_VOLUME)
        return matrix_to_data(value, role, kind, keep_f64, data, error);
    TRY(handle_find(value, role, &handle, error));
    const bool narrows =
        !keep_f64 && gpuimg_data_content(handle->data)->image.layout.type == GPUIMG_F64;
    if (narrows && !handle->narrowed) {
        SCOPED(release_data) gpuimg_data *floats = gpuimg_data_retain(handle->data);
        TRY(gpuimg_data_convert(&floats, GPUIMG_CONVERT_PARAMS(.type = GPUIMG_F32), error));
        handle->narrowed = gpuimg_data_retain(floats);
    }
    *data = gpuimg_data_retain(narrows ? handle->narrowed : handle->data);
    return GPUIMG_OK;
}

static mxArray *size_of(const gpuimg_layout *layout)
{
    const double sides[] = {(double)layout->height, (double)layout->width, layout->channels};
    const mwSize rank = layout->channels > 1 ? 3 : 2;
    mxArray *size = mxCreateDoubleMatrix(1, rank, mxREAL);
    for (mwSize i = 0; i < rank; i++)
        mxGetPr(size)[i] = sides[i];
    return size;
}

gpuimg_status handle_add(gpuimg_data **data, gpuimg_device *device, bool is_double,
                         mxArray *facts[HANDLE_FACTS], gpuimg_error *error)
{
    TRY(gpuimg_data_upload(data, device, error));
    const gpuimg_layout *layout = &gpuimg_data_content(*data)->image.layout;
    facts[HANDLE_ID] = mxCreateDoubleScalar(++last_id);
    facts[HANDLE_SIZE] = size_of(layout);
    facts[HANDLE_CLASS] = mxCreateString(matrix_class_name(layout, is_double));

    struct handle *handle = malloc(sizeof *handle);
    if (!handle)
        return NO_MEMORY(error);
    *handle = (struct handle){
        .id = last_id,
        .data = gpuimg_data_retain(*data),
        .is_double = is_double || layout->type == GPUIMG_F64,
        .next = newest,
    };
    newest = handle;
    return GPUIMG_OK;
}

gpuimg_status handle_create(gpuimg_data **data, gpuimg_device *device, bool is_double,
                            mxArray **object, gpuimg_error *error)
{
    mxArray *facts[HANDLE_FACTS];
    TRY(handle_add(data, device, is_double, facts, error));
    if (!mexCallMATLABWithTrap(1, object, HANDLE_FACTS, facts, CLASS_NAME))
        return GPUIMG_OK;
    handle_release(mxGetScalar(facts[HANDLE_ID]));
    return MISUSE(error, "cannot make a " CLASS_NAME "; put " CLASS_NAME ".m on Octave's path");
}

void handle_release(double id)
{
    struct handle **link = link_to(id);
    struct handle *handle = *link;
    if (!handle)
        return;
    *link = handle->next;
    gpuimg_data_release(handle->data);
    gpuimg_data_release(handle->narrowed);
    free(handle);
}

void handle_release_all(void)
{
    while (newest)
        handle_release(newest->id);
}

size_t handle_count(void)
{
    size_t count = 0;
    for (const struct handle *handle = newest; handle; handle = handle->next)
        count++;
    return count;
}
