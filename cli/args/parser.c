#include "args/parser.h"

#include "args/commands.h"
#include "args/options.h"
#include "util/failure.h"
#include "util/suggest.h"

#include <stdlib.h>
#include <string.h>

/* An option that may be typed, and where its value goes: by one of the last three members. */
struct binding {
    gpuimg_option option;
    struct strings *values;
    const char **path;
    const struct shared_option *shared;
};

struct parser {
    struct request *request;
    const gpuimg_operation *command;
    char *const *next; /* the arguments that are left; ends with NULL */
    struct binding *bindings;
    size_t binding_count;
    struct strings words; /* that belong to no option */
    bool is_chained;      /* a + has ended the segment */
    uint64_t given;       /* a bit for each shared option that the line has */
    gpuimg_error *error;
};

/* The command's own options come first, so that they hide shared ones of the same name. */
static void bind_options(struct parser *parser)
{
    const gpuimg_operation *command = parser->command;
    const size_t options = option_count(command);
    const size_t outputs = output_count(command);
    size_t shared = 0;
    while (shared_option_at(shared))
        shared++;

    struct request *request = parser->request;
    request->segments =
        resize_items(request->segments, ++request->segment_count, sizeof(struct segment));
    struct segment *segment = request_last(request);
    *segment = (struct segment){
        .command = command,
        .values = new_items(options, sizeof *segment->values),
        .outputs = new_items(outputs, sizeof(char *)),
    };

    struct binding *next = new_items(options + outputs + shared, sizeof *next);
    parser->bindings = next;
    for (size_t i = 0; i < options; i++)
        *next++ = (struct binding){*gpuimg_operation_option(command, i), &segment->values[i]};
    for (size_t i = 1; i < outputs; i++)
        *next++ = (struct binding){output_option(gpuimg_operation_output(command, i)),
                                   .path = &segment->outputs[i]};
    for (size_t i = 0; i < shared; i++)
        *next++ = (struct binding){shared_option_at(i)->option, .shared = shared_option_at(i)};
    parser->binding_count = (size_t)(next - parser->bindings);
}

static bool applies(const struct parser *parser, const struct binding *binding)
{
    if (!binding->shared)
        return true;
    const bool is_about_input = binding->shared->scope == SCOPE_INPUT;
    return binding->shared->applies(is_about_input ? parser->request->segments->command
                                                   : parser->command);
}

static gpuimg_status refuse_inapplicable(const struct parser *parser, const gpuimg_option *option,
                                         const gpuimg_operation *command)
{
    return MISUSE(parser->error, "--%s does not apply to %s", option->name, command->name);
}

static bool is_positional(const struct binding *binding)
{
    return binding->values && binding->option.positional;
}

/* Finds an option by its name, or if that is NULL, by its letter. */
static const struct binding *find_option(const struct parser *parser, const char *name, char letter)
{
    for (size_t i = 0; i < parser->binding_count; i++) {
        const gpuimg_option *option = &parser->bindings[i].option;
        if (has_spelling(option) && (name ? equal(option->name, name) : option->letter == letter))
            return &parser->bindings[i];
    }
    return NULL;
}

/* The first positional option that must be given, and so may have been taken for an option. */
static const gpuimg_option *required_positional(const struct parser *parser)
{
    for (size_t i = 0; i < parser->binding_count; i++) {
        const gpuimg_option *option = &parser->bindings[i].option;
        if (option->positional && !option->fallback)
            return option;
    }
    return NULL;
}

static gpuimg_status refuse_option(const struct parser *parser, const char *typed)
{
    const gpuimg_option *positional = required_positional(parser);
    const bool is_name = find_option(parser, typed + 1, 0);
    if (positional && positional->letter && typed[1] != '-' && !is_name)
        return MISUSE(parser->error, "unknown option %s; if that is %s, put -%c before it", typed,
                      positional->placeholder, positional->letter);

    struct suggestion suggestion = {.typed = typed + strspn(typed, "-")};
    for (size_t i = 0; i < parser->binding_count; i++)
        if (has_spelling(&parser->bindings[i].option) && applies(parser, &parser->bindings[i]))
            suggestion_offer(&suggestion, parser->bindings[i].option.name);
    if (suggestion.best)
        return MISUSE(parser->error, "unknown option %s; did you mean --%s?", typed,
                      suggestion.best);
    if (positional && !positional->letter && parser->words.count == 0)
        return MISUSE(parser->error, "unknown option %s; if that is %s, put -- before it", typed,
                      positional->placeholder);
    return MISUSE(parser->error, "unknown option %s; see 'gpuimg help %s'", typed,
                  parser->command->name);
}

static gpuimg_status add_value(struct parser *parser, const struct binding *binding,
                               const char *value)
{
    const gpuimg_option *option = &binding->option;
    const char *path = side_input_path(option, value);
    if (option->is_named && (path <= value + 1 || !*path))
        return MISUSE(parser->error, "--%s takes %s, such as b=other.png, not '%s'", option->name,
                      option->placeholder, value);
    if (option->positional && !option->repeats && binding->values->count > 0)
        return MISUSE(parser->error, "%s takes one %s", parser->command->name, option->placeholder);
    if (!option->repeats)
        binding->values->count = 0;
    strings_add(binding->values, value);
    return GPUIMG_OK;
}

/* `value` is what was joined to the option, if anything. */
static gpuimg_status take_option(struct parser *parser, const struct binding *binding,
                                 const char *value)
{
    const gpuimg_option *option = &binding->option;
    if (binding->shared && binding->shared->scope != SCOPE_SEGMENT)
        parser->given |= (uint64_t)1 << (binding->shared - shared_option_at(0));
    else if (!applies(parser, binding))
        return refuse_inapplicable(parser, option, parser->command);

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

    if (binding->values)
        return add_value(parser, binding, value);
    if (!binding->path)
        return shared_option_set(binding->shared, parser->request, value, parser->error);
    *binding->path = value;
    return GPUIMG_OK;
}

static gpuimg_status parse_long_option(struct parser *parser, const char *argument)
{
    const char *equals = argument + strcspn(argument, "=");
    char *typed = new_text("%.*s", (int)(equals - argument), argument);
    const struct binding *binding = find_option(parser, typed + 2, 0);
    const gpuimg_status status = binding ? take_option(parser, binding, *equals ? equals + 1 : NULL)
                                         : refuse_option(parser, typed);
    free(typed);
    return status;
}

/* Taken letter by letter, "-exp(z)" would be -e xp(z), and "-floor(z)" a format. */
static bool looks_like_expression(const struct parser *parser, const char *argument)
{
    const gpuimg_option *positional = required_positional(parser);
    if (!positional || !positional->letter || !argument[2] || argument[2] == '=' ||
        argument[1] == 'o')
        return false;
    return argument[1] == positional->letter || strpbrk(argument, "()^*/+|<> .");
}

/* As in "-v", "-r 15", "-r=15" and "-qr15". */
static gpuimg_status parse_letters(struct parser *parser, const char *argument)
{
    /* Taken letter by letter, "-output" would write a file called "utput". */
    if ((find_option(parser, argument + 1, 0) && argument[2]) ||
        looks_like_expression(parser, argument))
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

/* A positional option that repeats takes every word, in its place among those given by letter. */
static gpuimg_status parse_word(struct parser *parser, const char *word)
{
    for (size_t i = 0; i < parser->binding_count; i++)
        if (is_positional(&parser->bindings[i]) && parser->bindings[i].option.repeats)
            return add_value(parser, &parser->bindings[i], word);
    strings_add(&parser->words, word);
    return GPUIMG_OK;
}

/* The first words go to the positional options that have no value yet, and the rest are inputs. */
static gpuimg_status assign_words(struct parser *parser)
{
    const struct strings *words = &parser->words;
    size_t next = 0;
    for (const struct binding *b = parser->bindings; b < parser->bindings + parser->binding_count;
         b++) {
        if (!is_positional(b) || b->values->count > 0)
            continue;
        if (next < words->count)
            strings_add(b->values, words->items[next++]);
        else if (!b->option.fallback)
            return MISUSE(parser->error, "%s needs %s: %s", parser->command->name,
                          b->option.placeholder, b->option.help);
    }
    for (; next < words->count; next++) {
        if (request_input_kind(parser->request) == GPUIMG_NOTHING)
            return MISUSE(parser->error, "%s takes no input, so '%s' is out of place",
                          parser->request->segments->command->name, words->items[next]);
        if (!*words->items[next])
            return MISUSE(parser->error, "an input's name is empty");
        strings_add(&parser->request->inputs, words->items[next]);
    }
    return GPUIMG_OK;
}

static gpuimg_status parse_argument(struct parser *parser, const char *argument)
{
    parser->is_chained = equal(argument, "+");
    if (parser->is_chained)
        return GPUIMG_OK;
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
    for (parser->is_chained = false; *parser->next && !parser->is_chained;) {
        TRY(parse_argument(parser, *parser->next++));
        if (request_wants_answer(request))
            return GPUIMG_OK;
    }
    return assign_words(parser);
}

/* Finds the command after a +, which must take the image that the one before it gives. */
static gpuimg_status find_next_command(struct parser *parser)
{
    const gpuimg_operation *before = parser->command;
    if (!*parser->next)
        return MISUSE(parser->error, "a command must follow +; write ./+ for a file of that name");
    TRY(command_find(*parser->next++, &parser->command, parser->error));
    return gpuimg_operation_check_next(before, parser->command, parser->error);
}

/* Options of the whole line may stand in any segment, so they are judged once all are known. */
static gpuimg_status check_line(const struct parser *parser)
{
    const struct request *request = parser->request;
    const struct shared_option *shared = NULL;
    for (size_t i = 0; (shared = shared_option_at(i)); i++) {
        const gpuimg_operation *command =
            shared->scope == SCOPE_INPUT ? request->segments->command : parser->command;
        if (parser->given >> i & 1 && !shared->applies(command))
            return refuse_inapplicable(parser, &shared->option, command);
    }
    if (request->nul_separated && !request->files_from)
        return MISUSE(parser->error, "-0 describes the list of --files-from, which is not given");
    if (request->dataset && request->orbital)
        return MISUSE(parser->error, "--dataset and --orbital both choose the data; give only one");
    return GPUIMG_OK;
}

static gpuimg_status parse_segments(struct parser *parser)
{
    for (;;) {
        bind_options(parser);
        const gpuimg_status status = parse_segment(parser);
        free(parser->bindings);
        strings_free(&parser->words);
        if (status != GPUIMG_OK || request_wants_answer(parser->request))
            return status;
        if (!parser->is_chained)
            return check_line(parser);
        TRY(find_next_command(parser));
    }
}

gpuimg_status request_parse(struct request *request, char *const *arguments, gpuimg_error *error)
{
    *request = (struct request){
        .arguments = arguments,
        .shards = 1,
        .last_page = SIZE_MAX,
        .output = "-",
    };
    const char *name = arguments[0];
    if (!name)
        return MISUSE(error, "no command given; 'gpuimg help' lists them");
    request->wants_version = equal(name, "--version");
    if (request->wants_version)
        return GPUIMG_OK;

    struct parser parser = {.request = request, .next = arguments + 1, .error = error};
    TRY(command_find(equal(name, "--help") || equal(name, "-h") ? "help" : name, &parser.command,
                     error));
    TRY(parse_segments(&parser));
    request_last(request)->outputs[0] = request->output;
    return GPUIMG_OK;
}
