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

static gpuimg_status narrow(struct handle *handle, gpuimg_device *device, gpuimg_error *error)
{
    gpuimg_image view;
    SCOPED(gpuimg_image_free) gpuimg_image floats = {0};
    TRY(gpuimg_array_view(handle->array, &view, error));
    TRY(gpuimg_image_convert(&view, GPUIMG_CONVERT_PARAMS(.type = GPUIMG_F32), &floats, error));
    return gpuimg_array_upload(device, &floats, &handle->narrowed, error);
}

gpuimg_status handle_array(struct handle *handle, gpuimg_device *device, bool keep_f64,
                           gpuimg_array **array, gpuimg_error *error)
{
    const bool narrows = !keep_f64 && gpuimg_array_layout(handle->array)->type == GPUIMG_F64;
    if (narrows && !handle->narrowed)
        TRY(narrow(handle, device, error));
    *array = narrows ? handle->narrowed : handle->array;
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

gpuimg_status handle_add(gpuimg_array *array, bool is_double, mxArray *facts[HANDLE_FACTS],
                         gpuimg_error *error)
{
    const gpuimg_layout *layout = gpuimg_array_layout(array);
    facts[HANDLE_ID] = mxCreateDoubleScalar(++last_id);
    facts[HANDLE_SIZE] = size_of(layout);
    facts[HANDLE_CLASS] = mxCreateString(matrix_class_name(layout, is_double));

    struct handle *handle = malloc(sizeof *handle);
    if (!handle)
        return NO_MEMORY(error);
    *handle = (struct handle){
        .id = last_id,
        .array = gpuimg_array_retain(array),
        .is_double = is_double || layout->type == GPUIMG_F64,
        .next = newest,
    };
    newest = handle;
    return GPUIMG_OK;
}

gpuimg_status handle_create(gpuimg_array *array, bool is_double, mxArray **object,
                            gpuimg_error *error)
{
    mxArray *facts[HANDLE_FACTS];
    TRY(handle_add(array, is_double, facts, error));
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
    gpuimg_array_release(handle->array);
    gpuimg_array_release(handle->narrowed);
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

void release_array(gpuimg_array **array)
{
    gpuimg_array_release(*array);
}
