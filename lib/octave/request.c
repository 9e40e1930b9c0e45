#include "request.h"

#include <stdio.h>
#include <string.h>

enum {
    PAIR_ROOM = 64,
};

struct parser {
    struct request *request;
    const mxArray **next, **end;
    gpuimg_error *error;
};

/* NULL after the last. */
static const mxArray *take(struct parser *parser)
{
    return parser->next < parser->end ? *parser->next++ : NULL;
}

bool is_side_input(const gpuimg_option *option)
{
    return option->type == GPUIMG_OPTION_IMAGE || option->type == GPUIMG_OPTION_MASK ||
           option->type == GPUIMG_OPTION_GRID;
}

bool takes_depth(const gpuimg_operation *operation)
{
    return gpuimg_operation_output(operation, 0)->kind == GPUIMG_IMAGE;
}

/* The value as a user would type it, so that the library checks it. NULL if nobody could. */
static const char *spell(const mxArray *value, gpuimg_option_type type)
{
    if ((type != GPUIMG_OPTION_SIZE && type != GPUIMG_OPTION_INTERVAL) || !is_numbers(value, 2))
        return spelling_of(value);
    char *text = mxMalloc(PAIR_ROOM);
    snprintf(text, PAIR_ROOM, "%.17g%c%.17g", number_at(value, 0),
             type == GPUIMG_OPTION_SIZE ? 'x' : ':', number_at(value, 1));
    return text;
}

/* Where the option's next value goes. */
static struct setting *place_in(struct setting *setting)
{
    while (setting->option->repeats && setting->given) {
        if (!setting->next) {
            setting->next = mxCalloc(1, sizeof *setting);
            setting->next->option = setting->option;
        }
        setting = setting->next;
    }
    return setting;
}

static gpuimg_status store_value(struct parser *parser, struct setting *setting,
                                 const mxArray *value)
{
    const gpuimg_option *option = setting->option;
    setting->given = true;
    if (option->is_named) {
        setting->name = text_of(value);
        value = take(parser);
        if (!setting->name || !value)
            return MISUSE(parser->error, "%s takes a name, then a matrix", option->name);
    }
    if (is_side_input(option)) {
        setting->side = value;
        return GPUIMG_OK;
    }
    setting->text = spell(value, option->type);
    if (!setting->text && option->type == GPUIMG_OPTION_INTERVAL)
        return MISUSE(parser->error, "%s takes [MIN MAX] or a string", option->name);
    if (!setting->text && option->type == GPUIMG_OPTION_REGION)
        return MISUSE(parser->error, "%s takes a string, as in the shell", option->name);
    if (!setting->text)
        return MISUSE(parser->error, "%s takes %s or a string", option->name,
                      option->type == GPUIMG_OPTION_SIZE ? "[WIDTH HEIGHT]" : "one real number");
    return GPUIMG_OK;
}

/* An option that repeats takes several strings in a cell array. */
static gpuimg_status parse_value(struct parser *parser, struct setting *setting)
{
    const mxArray *value = take(parser);
    if (!value)
        return MISUSE(parser->error, "%s needs a value", setting->option->name);
    if (!mxIsCell(value) || !setting->option->repeats || is_side_input(setting->option))
        return store_value(parser, place_in(setting), value);
    for (size_t i = 0; i < mxGetNumberOfElements(value); i++)
        TRY(store_value(parser, place_in(setting), mxGetCell(value, (mwIndex)i)));
    return GPUIMG_OK;
}

/* A flag stands alone, or before true or false. */
static void parse_flag(struct parser *parser, struct setting *setting)
{
    const bool has_value = parser->next < parser->end && is_numbers(*parser->next, 1);
    setting->given = !has_value || number_at(take(parser), 0) != 0;
}

static gpuimg_status parse_depth(struct parser *parser)
{
    const mxArray *value = take(parser);
    const char *text = value ? spelling_of(value) : NULL;
    if (text && equal(text, "8"))
        parser->request->depth = GPUIMG_U8;
    else if (text && equal(text, "16"))
        parser->request->depth = GPUIMG_U16;
    else if (text && equal(text, "32"))
        parser->request->depth = GPUIMG_U32;
    else if (text && equal(text, "float"))
        parser->request->depth = GPUIMG_F32;
    else
        return MISUSE(parser->error, "depth takes 8, 16, 32 or \"float\"");
    return GPUIMG_OK;
}

static struct setting *find_setting(const struct request *request, const char *name)
{
    for (size_t i = 0; i < request->setting_count; i++) {
        const gpuimg_option *option = request->settings[i].option;
        if (equal(name, option->name) || (strlen(name) == 1 && *name == option->letter))
            return &request->settings[i];
    }
    return NULL;
}

static gpuimg_status parse_option(struct parser *parser)
{
    const gpuimg_operation *operation = parser->request->operation;
    const char *name = text_of(take(parser));
    if (!name)
        return MISUSE(parser->error, "each value needs the name of its option before it");

    struct setting *setting = find_setting(parser->request, name);
    if (!setting && equal(name, "depth") && takes_depth(operation))
        return parse_depth(parser);
    if (!setting)
        return MISUSE(parser->error, "%s has no option '%s'; 'gpuimg help %s' lists them",
                      operation->name, name, operation->name);
    if (setting->option->type != GPUIMG_OPTION_FLAG)
        return parse_value(parser, setting);
    parse_flag(parser, setting);
    return GPUIMG_OK;
}

/* Its place is fixed, since nothing else tells it from what follows. [] leaves it its default. */
static gpuimg_status parse_positional(struct parser *parser, struct setting *setting)
{
    const bool is_left_out = parser->next == parser->end || mxIsEmpty(*parser->next);
    if (!is_left_out)
        return parse_value(parser, setting);
    take(parser);
    if (!setting->option->fallback)
        return MISUSE(parser->error, "%s needs its %s", parser->request->operation->name,
                      setting->option->name);
    return GPUIMG_OK;
}

static void begin(struct request *request, const gpuimg_operation *operation)
{
    *request = (struct request){.operation = operation, .output_count = 1};
    while (gpuimg_operation_option(operation, request->setting_count))
        request->setting_count++;
    request->settings = mxCalloc(request->setting_count + 1, sizeof *request->settings);
    for (size_t i = 0; i < request->setting_count; i++)
        request->settings[i].option = gpuimg_operation_option(operation, i);
}

gpuimg_status request_parse(struct request *request, const gpuimg_operation *operation,
                            const mxArray **arguments, size_t count, gpuimg_error *error)
{
    struct parser parser = {request, arguments, arguments + count, error};
    begin(request, operation);
    for (size_t i = 0; i < request->setting_count; i++)
        if (request->settings[i].option->positional)
            TRY(parse_positional(&parser, &request->settings[i]));
    if (operation->input != GPUIMG_NOTHING) {
        request->input = take(&parser);
        if (!request->input)
            return MISUSE(error, "%s needs an image", operation->name);
    }
    while (parser.next < parser.end)
        TRY(parse_option(&parser));
    return GPUIMG_OK;
}
