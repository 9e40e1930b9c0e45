/* Parses the arguments of a call to an operation, or to a chain of them, by their descriptors. */
#ifndef OCTAVE_REQUEST_H
#define OCTAVE_REQUEST_H

#include "support.h"

/* One value of an option: text, numbers or a side input. */
struct setting {
    size_t step;
    const gpuimg_option *option;
    bool is_conversion; /* an option of gpuimg_conversion(), not of the step's operation */
    const char *text;   /* or the name of a side input whose images have names */
    double *numbers;
    size_t count;
    const mxArray *side; /* a matrix or a handle */
};

/* Lasts as long as the call. */
struct request {
    const gpuimg_operation **operations;
    size_t step_count;
    struct setting *settings; /* in the order given */
    size_t setting_count;
    const mxArray *input; /* NULL for a generator */
    bool is_double;       /* that input, to Octave */
    bool is_volume;       /* its third dimension is z, not channels */
    bool wants_mesh;
    size_t output_count; /* how many of the last operation's outputs are wanted */
};

gpuimg_status find_operation(const char *name, const gpuimg_operation **operation,
                             gpuimg_error *error);

/* `arguments` are those after the first operation's name. */
gpuimg_status request_parse(struct request *request, const gpuimg_operation *operation,
                            const mxArray **arguments, size_t count, gpuimg_error *error);

/* How an option's value is given in numbers. */
struct form {
    const char *name;
    size_t count; /* 0 for any */
};

struct form form_of(const gpuimg_option *option);

static inline gpuimg_kind side_kind(const struct request *request, const struct setting *setting)
{
    const bool has_slices =
        request->is_volume && mxGetNumberOfDimensions(setting->side) > 2 &&
        gpuimg_operation_takes(request->operations[setting->step], GPUIMG_VOLUME);
    return has_slices || setting->option->type == GPUIMG_OPTION_VOLUME ? GPUIMG_VOLUME
                                                                       : GPUIMG_IMAGE;
}

/* Whether the operation also takes the options of gpuimg_conversion(). */
bool is_converted(const gpuimg_operation *operation);

#endif
