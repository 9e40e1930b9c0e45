#include "args/help.h"

#include "args/commands.h"
#include "args/options.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    PAGE_WIDTH = 80,
    COMMAND_COLUMN = 16,
    OPTION_COLUMN = 25,
};

/* Goes on from `column` on the current line, with `text` wrapped to the right of `indent`. */
static void print_wrapped(const char *text, int column, int indent)
{
    if (column + 2 > indent) {
        putchar('\n');
        column = 0;
    }
    while (*text) {
        const int length = (int)strcspn(text, " ");
        if (column > indent && column + 1 + length > PAGE_WIDTH) {
            putchar('\n');
            column = 0;
        }
        column += printf("%*s%.*s", column < indent ? indent - column : 1, "", length, text);
        text += length;
        text += strspn(text, " ");
    }
    putchar('\n');
}

/* Returns the columns that it took. */
static int print_spelling(const gpuimg_option *option)
{
    if (!has_spelling(option))
        return printf("  %s", option->placeholder);
    int columns = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
    columns += printf("--%s", option->name);
    if (option->type != GPUIMG_OPTION_FLAG)
        columns += printf(" %s", option->placeholder ? option->placeholder : "VALUE");
    return columns;
}

static void print_option(const gpuimg_option *option)
{
    struct builder builder;
    fputs(option->help, builder_begin(&builder));
    if (option->choices) {
        fputs(": ", builder.stream);
        print_choices(builder.stream, option->choices);
    }
    if (option->repeats)
        fputs(" (may be repeated)", builder.stream);
    if (option->fallback && *option->fallback)
        fprintf(builder.stream, " (default: %s)", option->fallback);
    char *text = builder_end(&builder);
    print_wrapped(text, print_spelling(option), OPTION_COLUMN);
    free(text);
}

static void print_usage(const gpuimg_operation *command)
{
    printf("Usage: gpuimg %s [OPTION...]", command->name);
    const gpuimg_option *option = NULL;
    for (size_t i = 0; (option = gpuimg_operation_option(command, i)); i++)
        if (option->positional)
            printf(option->fallback ? " [%s%s]" : " %s%s", option->placeholder,
                   option->repeats ? "..." : "");
    if (command->input != GPUIMG_NOTHING)
        fputs(" [INPUT...]", stdout);
    puts(gpuimg_operation_output(command, 0) ? " [-o OUTPUT]" : "");
    printf("%c%s.\n", toupper((unsigned char)command->summary[0]), command->summary + 1);
}

static void print_own_options(const gpuimg_operation *command)
{
    const gpuimg_option *option = NULL;
    for (size_t i = 0; (option = gpuimg_operation_option(command, i)); i++) {
        fputs(i == 0 ? "\nOptions:\n" : "", stdout);
        print_option(option);
    }
    const gpuimg_output *output = NULL;
    for (size_t i = 1; (output = gpuimg_operation_output(command, i)); i++) {
        fputs(i == 1 ? "\nFurther outputs:\n" : "", stdout);
        const gpuimg_option path = output_option(output);
        print_option(&path);
    }
}

void help_print_command(const gpuimg_operation *command)
{
    print_usage(command);
    print_own_options(command);
    puts("\nShared options:");
    const struct shared_option *shared = NULL;
    for (size_t i = 0; (shared = shared_option_at(i)); i++)
        if (shared_option_is_offered(shared, command))
            print_option(&shared->option);
    printf("\nSee 'man gpuimg-%s' for the details, and 'man gpuimg' for the shared rules.\n",
           command->name);
}

/* The last group takes every command that no other names. */
static const struct group {
    const char *heading;
    const char *names; /* each between spaces */
} groups[] = {
    {"Clean and filter", " denoise blur median kurtosis calc project "},
    {"Morphology", " dilate erode open close gradient tophat blackhat fill reconstruct "},
    {"Count and measure", " threshold distance label watershed measure stats "},
    {"Eyes", " iris-segment pupil "},
    {"Solve", " heat solve "},
    {"Draw figures and meshes", " domaincolor harmonics isosurface "},
    {"Files, devices and help"},
};

static const struct group *group_of(const gpuimg_operation *command)
{
    char *word = new_text(" %s ", command->name);
    const struct group *group = groups;
    while (group->names && !strstr(group->names, word))
        group++;
    free(word);
    return group;
}

void help_print_overview(void)
{
    puts("Usage: gpuimg COMMAND [OPTION...] [INPUT...] [-o OUTPUT]\n"
         "Process images on a GPU, or on the CPU where there is none.\n"
         "\n"
         "Commands:");

    /* Scripts read the commands from here to the first empty line, after two spaces each. */
    for (const struct group *group = groups; group < groups + COUNT(groups); group++) {
        printf(" %s\n", group->heading);
        const gpuimg_operation *command = NULL;
        for (size_t i = 0; (command = command_at(i)); i++)
            if (group_of(command) == group)
                print_wrapped(command->summary, printf("  %s", command->name), COMMAND_COLUMN);
    }
    puts("\n"
         "Examples:\n"
         "  gpuimg dilate -r 15 photo.png -o out.png\n"
         "  gpuimg erode --size 31x1 < in.pgm > out.pgm\n"
         "  gpuimg denoise + tophat -r 20 raw/*.png -o out/\n"
         "\n"
         "See 'gpuimg help COMMAND' for its options, 'man gpuimg' for the manual,\n"
         "and 'man gpuimg-recipes' for whole jobs.");
}
