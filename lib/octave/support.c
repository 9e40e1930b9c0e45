#include "support.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void describe(gpuimg_error *error, gpuimg_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
}

void release_data(gpuimg_data **data)
{
    gpuimg_data_release(*data);
}

bool equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

/* Not mxArrayToString, whose result Octave leaves to the caller to free. */
char *text_of(const mxArray *value)
{
    if (!mxIsChar(value) || mxGetM(value) > 1)
        return NULL;
    const size_t size = mxGetNumberOfElements(value) + 1;
    char *text = mxCalloc(size, 1);
    mxGetString(value, text, (mwSize)size);
    return text;
}

bool is_numbers(const mxArray *value, size_t count)
{
    return (mxIsNumeric(value) || mxIsLogical(value)) && !mxIsComplex(value) &&
           !mxIsSparse(value) && mxGetNumberOfElements(value) == count;
}

double number_at(const mxArray *value, size_t index)
{
    mxArray *numbers = (mxArray *)value;
    if (!mxIsDouble(value))
        mexCallMATLAB(1, &numbers, 1, &(mxArray *){numbers}, "double");
    return mxGetPr(numbers)[index];
}

mxArray *new_struct(size_t length)
{
    return mxCreateStructMatrix((mwSize)length, 1, 0, NULL);
}

void set_field(mxArray *array, size_t index, const char *name, mxArray *value)
{
    if (mxGetFieldNumber(array, name) < 0)
        mxAddField(array, name);
    mxSetField(array, (mwIndex)index, name, value);
}
