#include "request.h"

#include "commands.h"
#include "failure.h"
#include "options.h"
#include "suggest.h"

#include <stdlib.h>
#include <string.h>

/* An option that may be typed, and where its value goes: into `slot`, or else through `shared`. */
struct binding {
    gpuimg_option option;
    const char **slot;
    const struct shared_option *shared;
};

struct parser {
    struct request *request;
    const gpuimg_operation *command;
    char *const *next; /* the arguments that are left; ends with NULL */
    struct binding *bindings;
    size_t binding_count;
    gpuimg_error *error;
};

/* The command's own options come first, so that they hide shared ones of the same name. */
static void bind_options(struct parser *parser)
{
    const gpuimg_operation *command = parser->command;
    size_t options = 0;
    size_t outputs = 0;
    size_t shared = 0;
    while (gpuimg_operation_option(command, options))
        options++;
    while (gpuimg_operation_output(command, outputs))
        outputs++;
    while (shared_option_at(shared))
        shared++;

    struct segment *segment = &parser->request->segment;
    segment->command = command;
    segment->values = new_items(options, sizeof(char *));
    segment->outputs = new_items(outputs, sizeof(char *));
    segment->outputs[0] = "-";

    struct binding *next = new_items(options + outputs + shared, sizeof *next);
    parser->bindings = next;
    for (size_t i = 0; i < options; i++)
        *next++ = (struct binding){*gpuimg_operation_option(command, i), &segment->values[i], NULL};
    for (size_t i = 1; i < outputs; i++)
        *next++ = (struct binding){output_option(gpuimg_operation_output(command, i)),
                                   &segment->outputs[i], NULL};
    for (size_t i = 0; i < shared; i++)
        *next++ = (struct binding){shared_option_at(i)->option, NULL, shared_option_at(i)};
    parser->binding_count = (size_t)(next - parser->bindings);
}

static bool applies(const struct parser *parser, const struct binding *binding)
{
    return binding->slot || binding->shared->applies(parser->command);
}

/* Finds an option by its name, or if that is NULL, by its letter. */
static const struct binding *find_option(const struct parser *parser, const char *name, char letter)
{
    for (size_t i = 0; i < parser->binding_count; i++) {
        const gpuimg_option *option = &parser->bindings[i].option;
        if (!option->positional && (name ? equal(option->name, name) : option->letter == letter))
            return &parser->bindings[i];
    }
    return NULL;
}

/* The first positional option that has no value yet. */
static const struct binding *next_positional(const struct parser *parser)
{
    for (size_t i = 0; i < parser->binding_count; i++) {
        const struct binding *binding = &parser->bindings[i];
        if (binding->option.positional && binding->slot && !*binding->slot)
            return binding;
    }
    return NULL;
}

static gpuimg_status refuse_option(const struct parser *parser, const char *typed)
{
    struct suggestion suggestion = {.typed = typed + strspn(typed, "-")};
    for (size_t i = 0; i < parser->binding_count; i++)
        if (!parser->bindings[i].option.positional && applies(parser, &parser->bindings[i]))
            suggestion_offer(&suggestion, parser->bindings[i].option.name);
    if (suggestion.best)
        return MISUSE(parser->error, "unknown option %s; did you mean --%s?", typed,
                      suggestion.best);

    const struct binding *positional = next_positional(parser);
    if (positional && !positional->option.fallback)
        return MISUSE(parser->error, "unknown option %s; if that is %s, put -- before it", typed,
                      positional->option.placeholder);
    return MISUSE(parser->error, "unknown option %s; see 'gpuimg help %s'", typed,
                  parser->command->name);
}

/* `value` is what was joined to the option, if anything. */
static gpuimg_status take_option(struct parser *parser, const struct binding *binding,
                                 const char *value)
{
    const gpuimg_option *option = &binding->option;
    if (!applies(parser, binding))
        return MISUSE(parser->error, "--%s does not apply to %s", option->name,
                      parser->command->name);

    if (option->type == GPUIMG_OPTION_FLAG) {
        if (value)
            return MISUSE(parser->error, "--%s takes no value", option->name);
        value = "";
    } else {
        if (!value && *parser->next)
            value = *parser->next++;
        if (!value || !*value)
            return MISUSE(parser->error, "--%s needs a value; see 'gpuimg help %s'", option->name,
                          parser->command->name);
        TRY(check_choice(option, value, parser->error));
    }

    if (!binding->slot)
        return shared_option_set(binding->shared, parser->request, value, parser->error);
    *binding->slot = value;
    return GPUIMG_OK;
}

static gpuimg_status parse_long_option(struct parser *parser, const char *argument)
{
    const char *equals = strchrnul(argument, '=');
    char *typed = new_text("%.*s", (int)(equals - argument), argument);
    const struct binding *binding = find_option(parser, typed + 2, 0);
    const gpuimg_status status = binding ? take_option(parser, binding, *equals ? equals + 1 : NULL)
                                         : refuse_option(parser, typed);
    free(typed);
    return status;
}

/* As in "-v", "-r 15", "-r=15" and "-qr15". */
static gpuimg_status parse_letters(struct parser *parser, const char *argument)
{
    /* Taken letter by letter, "-output" would write a file called "utput". */
    if (find_option(parser, argument + 1, 0) && argument[2])
        return refuse_option(parser, argument);

    for (const char *letter = argument + 1; *letter; letter++) {
        const struct binding *binding = find_option(parser, NULL, *letter);
        if (!binding)
            return refuse_option(parser, argument);
        const char *joined = letter[1] == '=' ? letter + 2 : letter + 1;
        if (binding->option.type != GPUIMG_OPTION_FLAG)
            return take_option(parser, binding, letter[1] ? joined : NULL);
        TRY(take_option(parser, binding, NULL));
    }
    return GPUIMG_OK;
}

static gpuimg_status parse_word(struct parser *parser, const char *word)
{
    const struct binding *positional = next_positional(parser);
    if (positional) {
        *positional->slot = word;
        return GPUIMG_OK;
    }
    if (parser->command->input == GPUIMG_NOTHING)
        return MISUSE(parser->error, "%s takes no input, so '%s' is out of place",
                      parser->command->name, word);
    if (!*word)
        return MISUSE(parser->error, "an input's name is empty");
    strings_add(&parser->request->inputs, word);
    return GPUIMG_OK;
}

static gpuimg_status parse_argument(struct parser *parser, const char *argument)
{
    if (equal(argument, "+"))
        return MISUSE(parser->error, "a lone + is reserved; write ./+ for a file of that name");
    if (argument[0] != '-' || equal(argument, "-"))
        return parse_word(parser, argument);
    if (!equal(argument, "--"))
        return argument[1] == '-' ? parse_long_option(parser, argument)
                                  : parse_letters(parser, argument);
    while (*parser->next)
        TRY(parse_word(parser, *parser->next++));
    return GPUIMG_OK;
}

static gpuimg_status parse_segment(struct parser *parser)
{
    const struct request *request = parser->request;
    while (*parser->next) {
        TRY(parse_argument(parser, *parser->next++));
        if (request->wants_help || request->wants_version)
            return GPUIMG_OK;
    }

    const struct binding *missing = next_positional(parser);
    if (missing && !missing->option.fallback)
        return MISUSE(parser->error, "%s needs %s: %s", parser->command->name,
                      missing->option.placeholder, missing->option.help);
    if (request->nul_separated && !request->files_from)
        return MISUSE(parser->error, "-0 describes the list of --files-from, which is not given");
    if (request->segment.has_range && request->keep_values)
        return MISUSE(parser->error, "--range rescales and --keep-values does not; give only one");
    return GPUIMG_OK;
}

gpuimg_status request_parse(struct request *request, char *const *arguments, gpuimg_error *error)
{
    *request = (struct request){.shards = 1, .last_page = SIZE_MAX};
    const char *name = arguments[0];
    if (!name)
        return MISUSE(error, "no command given; 'gpuimg help' lists them");
    request->wants_version = equal(name, "--version");
    if (request->wants_version)
        return GPUIMG_OK;

    struct parser parser = {.request = request, .next = arguments + 1, .error = error};
    TRY(command_find(equal(name, "--help") || equal(name, "-h") ? "help" : name, &parser.command,
                     error));
    bind_options(&parser);
    const gpuimg_status status = parse_segment(&parser);
    free(parser.bindings);
    return status;
}
