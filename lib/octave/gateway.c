/* Octave's function gpuimg. See gpuimg-octave(3). */
#include "device.h"
#include "handle.h"
#include "help.h"
#include "matrix.h"
#include "request.h"
#include "run.h"

#include <math.h>
#include <stdio.h>

static gpuimg_status print_help(const struct call *call, gpuimg_error *error)
{
    if (call->argument_count == 0) {
        help_print_overview();
        return GPUIMG_OK;
    }
    const char *name = text_of(call->arguments[0]);
    if (!name)
        return MISUSE(error, "help takes the name of an operation");
    const gpuimg_operation *operation = NULL;
    TRY(find_operation(name, &operation, error));
    help_print_operation(operation);
    return GPUIMG_OK;
}

static gpuimg_status list_operations(const struct call *call, gpuimg_error *error)
{
    (void)error;
    call->values[0] = help_list();
    return GPUIMG_OK;
}

static gpuimg_status list_devices(const struct call *call, gpuimg_error *error)
{
    return device_describe_all(&call->values[0], error);
}

static gpuimg_status choose_device(const struct call *call, gpuimg_error *error)
{
    char index[32] = "";
    const bool is_index = is_numbers(call->arguments[0], 1);
    if (is_index)
        snprintf(index, sizeof index, "%.15g", number_at(call->arguments[0], 0));
    const char *choice = is_index ? index : text_of(call->arguments[0]);
    if (!choice)
        return MISUSE(error, "device takes \"auto\", \"gpu\", \"cpu\", an index or a name");
    if (call->argument_count == 1)
        return device_choose(choice, 0, error);
    const double bytes = is_numbers(call->arguments[1], 1) ? number_at(call->arguments[1], 0) : 0;
    if (!(bytes >= 1))
        return MISUSE(error, "a device's memory is a number of bytes, such as 64e6");
    return device_choose(choice, (uint64_t)fmin(bytes, 0x1p63), error);
}

static gpuimg_status use_device(const struct call *call, gpuimg_error *error)
{
    if (call->argument_count > 0)
        TRY(choose_device(call, error));
    return device_describe(&call->values[0], error);
}

static gpuimg_status reset(const struct call *call, gpuimg_error *error)
{
    (void)call;
    (void)error;
    device_close();
    return GPUIMG_OK;
}

static gpuimg_status upload(const struct call *call, gpuimg_error *error)
{
    const mxArray *matrix = call->arguments[0];
    gpuimg_device *device = NULL;
    SCOPED(release_data) gpuimg_data *data = NULL;
    TRY(matrix_to_data(matrix, "the image", GPUIMG_IMAGE, true, &data, error));
    TRY(device_get(&device, error));
    return handle_add(&data, device, mxIsDouble(matrix), call->values, error);
}

static gpuimg_status gather(const struct call *call, gpuimg_error *error)
{
    struct handle *handle = NULL;
    TRY(handle_find(call->arguments[0], "the image", &handle, error));
    return matrix_from_data(handle->data, handle->is_double, call->values, error);
}

static gpuimg_status release(const struct call *call, gpuimg_error *error)
{
    if (!is_numbers(call->arguments[0], 1))
        return MISUSE(error, "a handle's id is one number");
    handle_release(number_at(call->arguments[0], 0));
    return GPUIMG_OK;
}

/* What the first argument can be, besides an operation. The last three serve gpuimg_array.m. */
static const struct command {
    const char *name;
    gpuimg_status (*run)(const struct call *call, gpuimg_error *error);
    size_t min_arguments, max_arguments;
    size_t min_values, max_values;
} commands[] = {
    {"help", print_help, 0, 1, 0, 0},
    {"operations", list_operations, 0, 0, 0, 1},
    {"devices", list_devices, 0, 0, 0, 1},
    {"device", use_device, 0, 2, 0, 1},
    {"reset", reset, 0, 0, 0, 0},
    {"__upload__", upload, 1, 1, HANDLE_FACTS, HANDLE_FACTS},
    {"__gather__", gather, 1, 1, 0, 1},
    {"__release__", release, 1, 1, 0, 0},
    {0},
};

static gpuimg_status run_command(const struct command *command, const struct call *call,
                                 gpuimg_error *error)
{
    if (call->argument_count < command->min_arguments ||
        call->argument_count > command->max_arguments || call->value_count < command->min_values ||
        call->value_count > command->max_values)
        return MISUSE(error, "wrong number of arguments or values for '%s'; see 'help gpuimg'",
                      command->name);
    return command->run(call, error);
}

static gpuimg_status dispatch(const char *name, const struct call *call, gpuimg_error *error)
{
    if (!name)
        return MISUSE(error, "the first argument names an operation; 'gpuimg help' lists them");
    for (const struct command *command = commands; command->name; command++)
        if (equal(name, command->name))
            return run_command(command, call, error);
    const gpuimg_operation *operation = NULL;
    TRY(find_operation(name, &operation, error));
    return run_operation(operation, call, error);
}

__attribute__((visibility("default"))) void mexFunction(int nlhs, mxArray *plhs[], int nrhs,
                                                        const mxArray *prhs[])
{
    static const char *const identifiers[] = {
        [GPUIMG_ERROR_INPUT] = "gpuimg:input",
        [GPUIMG_ERROR_USAGE] = "gpuimg:usage",
        [GPUIMG_ERROR_DEVICE] = "gpuimg:device",
        [GPUIMG_ERROR_NO_RESULT] = "gpuimg:no_result",
    };

    /* Locked, the function outlives "clear all", and so do the device and its programs. */
    if (!mexIsLocked()) {
        mexLock();
        mexAtExit(device_close);
        gpuimg_claim_driver_cache();
    }

    const size_t named = nrhs > 0;
    const struct call call = {prhs + named, (size_t)nrhs - named, plhs, (size_t)nlhs};
    gpuimg_error error;
    const gpuimg_status status = dispatch(named ? text_of(prhs[0]) : NULL, &call, &error);
    if (status != GPUIMG_OK)
        mexErrMsgIdAndTxt(identifiers[status], "%s", error.message);
}
