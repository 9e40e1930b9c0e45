#include "catalogue.h"

#include "request.h"

static bool is_callable(const gpuimg_operation *operation)
{
    const gpuimg_kind gives = gpuimg_operation_output(operation, 0)->kind;
    return operation->input != GPUIMG_VOLUME && (gives == GPUIMG_IMAGE || gives == GPUIMG_RECORD);
}

/* NULL past the last. */
static const gpuimg_operation *callable_at(size_t index)
{
    const gpuimg_operation *operation = NULL;
    for (size_t i = 0; (operation = gpuimg_operation_at(i)); i++)
        if (is_callable(operation) && index-- == 0)
            break;
    return operation;
}

gpuimg_status catalogue_find(const char *name, const gpuimg_operation **operation,
                             gpuimg_error *error)
{
    *operation = gpuimg_operation_find(name);
    if (!*operation || !is_callable(*operation))
        return MISUSE(error, "there is no image operation '%s'; 'gpuimg help' lists them", name);
    return GPUIMG_OK;
}

mxArray *catalogue_list(void)
{
    size_t count = 0;
    while (callable_at(count))
        count++;
    mxArray *list = new_struct(count);
    for (size_t i = 0; i < count; i++) {
        set_field(list, i, "name", mxCreateString(callable_at(i)->name));
        set_field(list, i, "summary", mxCreateString(callable_at(i)->summary));
    }
    return list;
}

void catalogue_print(void)
{
    mexPrintf("[result, figures] = gpuimg(OPERATION, image, NAME, VALUE, ...)\n\nOperations:\n");
    const gpuimg_operation *operation = NULL;
    for (size_t i = 0; (operation = callable_at(i)); i++)
        mexPrintf("  %-12s %s\n", operation->name, operation->summary);
    mexPrintf("\nSee 'gpuimg help OPERATION' for its options, and 'help gpuimg' for the rest.\n");
}

static void print_usage(const gpuimg_operation *operation)
{
    const gpuimg_output *output = NULL;
    for (size_t i = 0; (output = gpuimg_operation_output(operation, i)); i++)
        mexPrintf(i == 0 ? "[%s, figures" : ", %s", output->name);
    mexPrintf("] = gpuimg(\"%s\"", operation->name);
    const gpuimg_option *option = NULL;
    for (size_t i = 0; (option = gpuimg_operation_option(operation, i)); i++)
        if (option->positional)
            mexPrintf(", %s", option->name);
    mexPrintf("%s, NAME, VALUE, ...)\n", operation->input == GPUIMG_NOTHING ? "" : ", image");
}

/* What Octave passes where the command line has a placeholder. */
static const char *placeholder_of(const gpuimg_option *option)
{
    if (is_side_input(option))
        return option->is_named ? "NAME, MATRIX" : "MATRIX";
    if (option->type == GPUIMG_OPTION_SIZE)
        return "[W H]";
    if (option->type == GPUIMG_OPTION_INTERVAL)
        return "[MIN MAX]";
    return option->placeholder ? option->placeholder : "VALUE";
}

static void print_option(const gpuimg_option *option)
{
    if (option->positional)
        mexPrintf("  %s", option->name);
    else if (option->type == GPUIMG_OPTION_FLAG)
        mexPrintf("  \"%s\"", option->name);
    else
        mexPrintf("  \"%s\", %s", option->name, placeholder_of(option));
    mexPrintf("\n      %s", option->help);
    for (size_t i = 0; option->choices && option->choices[i]; i++)
        mexPrintf("%s\"%s\"", i == 0 ? ": " : ", ", option->choices[i]);
    if (option->repeats)
        mexPrintf(" (may be repeated)");
    if (option->fallback && *option->fallback)
        mexPrintf(" (default: %s)", option->fallback);
    mexPrintf("\n");
}

void catalogue_print_help(const gpuimg_operation *operation)
{
    mexPrintf("%s: %s\n", operation->name, operation->summary);
    print_usage(operation);

    mexPrintf("\nOptions:\n");
    const gpuimg_option *option = NULL;
    for (size_t i = 0; (option = gpuimg_operation_option(operation, i)); i++)
        print_option(option);
    if (takes_depth(operation))
        mexPrintf("  \"depth\", DEPTH\n      convert the result's samples: 8, 16, 32, \"float\"\n");

    mexPrintf("\nOutputs:\n");
    const gpuimg_output *output = NULL;
    for (size_t i = 0; (output = gpuimg_operation_output(operation, i)); i++)
        mexPrintf("  %s\n      %s\n", output->name, output->help);
    mexPrintf("\nSee 'man gpuimg-%s' for the details.\n", operation->name);
}
