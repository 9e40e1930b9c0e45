/* The commands: the library's operations, and five of the program's own, described alike. */
#ifndef CLI_ARGS_COMMANDS_H
#define CLI_ARGS_COMMANDS_H

#include <gpuimg/io.h>
#include <gpuimg/operation.h>

#define DEFAULT_IDLE_SECONDS "900"

extern const gpuimg_operation convert_command;
extern const gpuimg_operation compile_command;
extern const gpuimg_operation devices_command;
extern const gpuimg_operation serve_command;
extern const gpuimg_operation help_command;

/* The commands in turn; NULL past the last. */
const gpuimg_operation *command_at(size_t index);

gpuimg_status command_find(const char *name, const gpuimg_operation **command, gpuimg_error *error);

size_t option_count(const gpuimg_operation *command);
size_t output_count(const gpuimg_operation *command);

/* Whether the output is written as lines of JSON; and whether those can be CSV too. */
bool is_text(const gpuimg_output *output);
bool has_columns(const gpuimg_output *output);

static inline bool holds_only_volumes(const gpuimg_format *format)
{
    return format && !format->holds_meshes && !gpuimg_format_find(format->extensions[0]);
}

/* Whether the value asks for the real ones to be read from standard input, line by line. */
bool is_live_input(const gpuimg_option *option, const char *value);

/* The file in a side input's value: what follows "NAME=" if the option's images have names. */
const char *side_input_path(const gpuimg_option *option, const char *value);

/* Whether the option can be given by its name and letter. */
bool has_spelling(const gpuimg_option *option);

/* The option, named after it, by which a user asks for one of a command's further outputs. */
gpuimg_option output_option(const gpuimg_output *output);

#endif
