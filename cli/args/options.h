/* The table of options that commands share, and their parsers. */
#ifndef CLI_ARGS_OPTIONS_H
#define CLI_ARGS_OPTIONS_H

#include "args/request.h"

/* Which command of a chain an option must apply to. */
enum scope {
    SCOPE_OUTPUT,  /* the last, wherever it stands */
    SCOPE_INPUT,   /* the first, wherever it stands */
    SCOPE_SEGMENT, /* the one that it follows, and it affects no other */
};

struct shared_option {
    gpuimg_option option;
    bool (*applies)(const gpuimg_operation *command);
    enum scope scope;
    gpuimg_status (*set)(struct request *request, const char *value, gpuimg_error *error);
    size_t offset; /* without `set`: where in the request, or its segment, the value goes */
};

/* NULL past the last. */
const struct shared_option *shared_option_at(size_t index);

/* Whether it applies to the command, and no option of the command's own hides it. */
bool shared_option_is_offered(const struct shared_option *shared, const gpuimg_operation *command);

gpuimg_status shared_option_set(const struct shared_option *shared, struct request *request,
                                const char *value, gpuimg_error *error);

/* Changes what was typed for a shared option, or adds it. It does not set the option. */
void request_note_shared(struct request *request, const char *name, const char *value);

/* Refuses a value that is not among an option's choices, if it has any, and suggests one. */
gpuimg_status check_choice(const gpuimg_option *option, const char *value, gpuimg_error *error);

/* Reads all of `text` as a finite number. */
bool parse_number(const char *text, double *number);

/* Adds the names that -f takes for a command. */
void list_formats(const gpuimg_operation *command, struct strings *names);

/* Prints "a, b or c". */
void print_choices(FILE *stream, const char *const *choices);

#endif
