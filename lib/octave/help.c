#include "help.h"

#include "request.h"

mxArray *help_list(void)
{
    size_t count = 0;
    while (gpuimg_operation_at(count))
        count++;
    mxArray *list = new_struct(count);
    for (size_t i = 0; i < count; i++) {
        set_field(list, i, "name", mxCreateString(gpuimg_operation_at(i)->name));
        set_field(list, i, "summary", mxCreateString(gpuimg_operation_at(i)->summary));
    }
    return list;
}

void help_print_overview(void)
{
    mexPrintf("[result, figures] = gpuimg(OPERATION, image, NAME, VALUE, ...)\n\nOperations:\n");
    const gpuimg_operation *operation = NULL;
    for (size_t i = 0; (operation = gpuimg_operation_at(i)); i++)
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
    mexPrintf("%s, NAME, VALUE, ...)\n", operation->input == GPUIMG_NOTHING  ? ""
                                         : operation->input == GPUIMG_VOLUME ? ", volume"
                                                                             : ", image");
}

/* What Octave passes where the command line has a placeholder. */
static const char *placeholder_of(const gpuimg_option *option)
{
    if (gpuimg_option_is_side_input(option))
        return option->is_named ? "NAME, MATRIX" : "MATRIX";
    if (form_of(option).count > 1)
        return form_of(option).name;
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

void help_print_operation(const gpuimg_operation *operation)
{
    mexPrintf("%s: %s\n", operation->name, operation->summary);
    print_usage(operation);

    mexPrintf("\nOptions:\n");
    const gpuimg_option *option = NULL;
    for (size_t i = 0; (option = gpuimg_operation_option(operation, i)); i++)
        print_option(option);
    for (size_t i = 0; (option = gpuimg_operation_option(gpuimg_conversion(), i)); i++)
        if (is_converted(operation))
            print_option(option);
    if (operation->other_inputs)
        print_option(&(gpuimg_option){"volume", .help = "take the third dimension as z"});
    if (gpuimg_operation_output(operation, 0)->may_be_mesh)
        print_option(&(gpuimg_option){"mesh", .help = "give the mesh instead of its picture"});

    mexPrintf("\nOutputs:\n");
    const gpuimg_output *output = NULL;
    for (size_t i = 0; (output = gpuimg_operation_output(operation, i)); i++)
        mexPrintf("  %s\n      %s\n", output->name, output->help);
    mexPrintf("\nSee 'man gpuimg-%s' for the details.\n", operation->name);
}
