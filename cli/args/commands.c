#include "args/commands.h"

#include "util/failure.h"
#include "util/suggest.h"

#include <string.h>

static const gpuimg_output no_outputs[] = {{0}};

const gpuimg_operation convert_command = {
    .name = "convert",
    .summary = "change the format or the depth; needs no device",
    .input = GPUIMG_IMAGE,
    .options =
        (const gpuimg_option[]){
            {.name = "grey", .type = GPUIMG_OPTION_FLAG, .help = "replace colours by their luma"},
            {0},
        },
    .outputs =
        (const gpuimg_output[]){
            {.name = "image", .kind = GPUIMG_IMAGE, .shows_input = true, .help = "the same image"},
            {0},
        },
    .other_inputs = 1U << GPUIMG_VOLUME,
};

const gpuimg_operation devices_command = {
    .name = "devices",
    .summary = "list the OpenCL devices",
    .options =
        (const gpuimg_option[]){
            {.name = "json", .type = GPUIMG_OPTION_FLAG, .help = "write one JSON line per device"},
            {0},
        },
    .outputs = no_outputs,
};

const gpuimg_operation compile_command = {
    .name = "compile",
    .summary = "fill the kernel cache ahead of use",
    .options =
        (const gpuimg_option[]){
            {
                .name = "command",
                .type = GPUIMG_OPTION_TEXT,
                .placeholder = "COMMAND",
                .fallback = "",
                .positional = true,
                .help = "a command to compile, instead of all",
                .repeats = true,
            },
            {"system", .help = "fill the cache that all users share"},
            {0},
        },
    .outputs = no_outputs,
};

const gpuimg_operation serve_command = {
    .name = "serve",
    .summary = "keep the device open, so that later commands start at once",
    .options =
        (const gpuimg_option[]){
            {"detach", .help = "return once the server is ready, and leave it running"},
            {"status", .help = "describe the running server in a line of JSON"},
            {"stop", .help = "end the running server"},
            {"idle", 0, GPUIMG_OPTION_TEXT, "SECONDS", DEFAULT_IDLE_SECONDS,
             .help = "end after so long without work; 0 means never"},
            {0},
        },
    .outputs = no_outputs,
};

const gpuimg_operation help_command = {
    .name = "help",
    .summary = "list the commands, or the options of one",
    .options =
        (const gpuimg_option[]){
            {
                .name = "command",
                .type = GPUIMG_OPTION_TEXT,
                .placeholder = "COMMAND",
                .fallback = "",
                .positional = true,
                .help = "the command to describe",
            },
            {
                .name = "completions",
                .type = GPUIMG_OPTION_CHOICE,
                .placeholder = "SHELL",
                .choices = (const char *const[]){"bash", "zsh", "fish", NULL},
                .help = "write the script that completes commands in a shell",
            },
            {0},
        },
    .outputs = no_outputs,
};

const gpuimg_operation *command_at(size_t index)
{
    static const gpuimg_operation *const own[] = {
        &convert_command, &devices_command, &compile_command, &serve_command, &help_command, NULL};
    size_t operations = 0;
    while (gpuimg_operation_at(operations))
        operations++;
    if (index < operations)
        return gpuimg_operation_at(index);
    return index - operations < COUNT(own) ? own[index - operations] : NULL;
}

gpuimg_status command_find(const char *name, const gpuimg_operation **command, gpuimg_error *error)
{
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; (*command = command_at(i)); i++) {
        if (equal((*command)->name, name))
            return GPUIMG_OK;
        suggestion_offer(&suggestion, (*command)->name);
    }
    if (suggestion.best)
        return MISUSE(error, "unknown command '%s'; did you mean '%s'?", name, suggestion.best);
    if (name[0] == '-')
        return MISUSE(error, "the command comes first, before %s; see 'gpuimg help'", name);
    return MISUSE(error, "unknown command '%s'; 'gpuimg help' lists them", name);
}

size_t option_count(const gpuimg_operation *command)
{
    size_t count = 0;
    while (gpuimg_operation_option(command, count))
        count++;
    return count;
}

size_t output_count(const gpuimg_operation *command)
{
    size_t count = 0;
    while (gpuimg_operation_output(command, count))
        count++;
    return count;
}

bool is_text(const gpuimg_output *output)
{
    return output->kind == GPUIMG_RECORD || output->kind == GPUIMG_TABLE;
}

bool has_columns(const gpuimg_output *output)
{
    return output->is_row || output->kind == GPUIMG_TABLE;
}

bool is_live_input(const gpuimg_option *option, const char *value)
{
    return option->is_live && equal(value, "-");
}

const char *side_input_path(const gpuimg_option *option, const char *value)
{
    const char *equals = option->is_named ? strchr(value, '=') : NULL;
    return equals ? equals + 1 : value;
}

bool has_spelling(const gpuimg_option *option)
{
    return !option->positional || option->letter;
}

gpuimg_option output_option(const gpuimg_output *output)
{
    return (gpuimg_option){
        .name = output->name,
        .type = GPUIMG_OPTION_TEXT,
        .placeholder = output->has_parts ? "DIR" : "PATH",
        .help = output->help,
    };
}
