#include "request.h"

#include "handle.h"

#include <string.h>

struct parser {
    struct request *request;
    const gpuimg_operation *operation; /* of the step in hand */
    const mxArray **next, **end;
    gpuimg_error *error;
};

/* NULL after the last. */
static const mxArray *take(struct parser *parser)
{
    return parser->next < parser->end ? *parser->next++ : NULL;
}

gpuimg_status find_operation(const char *name, const gpuimg_operation **operation,
                             gpuimg_error *error)
{
    *operation = gpuimg_operation_find(name);
    if (!*operation)
        return MISUSE(error, "there is no image operation '%s'; 'gpuimg help' lists them", name);
    return GPUIMG_OK;
}

bool is_converted(const gpuimg_operation *operation)
{
    return gpuimg_operation_output(operation, 0)->kind == GPUIMG_IMAGE;
}

struct form form_of(const gpuimg_option *option)
{
    switch (option->type) {
    case GPUIMG_OPTION_SIZE:
    case GPUIMG_OPTION_EXTENT:
        return (struct form){"[WIDTH HEIGHT]", 2};
    case GPUIMG_OPTION_INTERVAL:
        return (struct form){"[MIN MAX]", 2};
    case GPUIMG_OPTION_RANGE:
        return (struct form){"[LOW HIGH]", 2};
    case GPUIMG_OPTION_REGION:
        return (struct form){"[WIDTH HEIGHT X Y]", 4};
    case GPUIMG_OPTION_NUMBERS:
        return (struct form){"a vector", 0};
    default:
        return (struct form){"one real number", 1};
    }
}

static struct setting *add_setting(const struct parser *parser, const gpuimg_option *option)
{
    struct request *request = parser->request;
    request->settings =
        mxRealloc(request->settings, (request->setting_count + 1) * sizeof *request->settings);
    struct setting *setting = &request->settings[request->setting_count++];
    *setting =
        (struct setting){request->step_count - 1, option,
                         option != gpuimg_operation_find_option(parser->operation, option->name)};
    return setting;
}

static gpuimg_status store_numbers(const struct parser *parser, struct setting *setting,
                                   const mxArray *value)
{
    const bool is_spacing = equal(setting->option->name, "spacing");
    const struct form form = is_spacing ? (struct form){"a vector"} : form_of(setting->option);
    setting->count = mxGetNumberOfElements(value);
    const bool has_depth = setting->option->type == GPUIMG_OPTION_EXTENT && setting->count == 3;
    if (setting->count == 0 || !is_numbers(value, setting->count) ||
        (form.count && setting->count != form.count && !has_depth))
        return MISUSE(parser->error, "%s takes %s or a string", setting->option->name, form.name);
    setting->numbers = mxMalloc(setting->count * sizeof *setting->numbers);
    for (size_t i = 0; i < setting->count; i++)
        setting->numbers[i] = number_at(value, i);
    return GPUIMG_OK;
}

static gpuimg_status store_value(struct parser *parser, const gpuimg_option *option,
                                 const mxArray *value)
{
    struct setting *setting = add_setting(parser, option);
    if (!gpuimg_option_is_side_input(option)) {
        setting->text = text_of(value);
        return setting->text ? GPUIMG_OK : store_numbers(parser, setting, value);
    }
    setting->text = option->is_named ? text_of(value) : NULL;
    setting->side = option->is_named ? take(parser) : value;
    if (option->is_named && (!setting->text || !setting->side))
        return MISUSE(parser->error, "%s takes a name, then a matrix", option->name);
    return GPUIMG_OK;
}

/* An option that repeats takes several strings in a cell array. */
static gpuimg_status parse_value(struct parser *parser, const gpuimg_option *option)
{
    const mxArray *value = take(parser);
    if (!value)
        return MISUSE(parser->error, "%s needs a value", option->name);
    if (!mxIsCell(value) || !option->repeats || gpuimg_option_is_side_input(option))
        return store_value(parser, option, value);
    for (size_t i = 0; i < mxGetNumberOfElements(value); i++)
        TRY(store_value(parser, option, mxGetCell(value, (mwIndex)i)));
    return GPUIMG_OK;
}

/* A flag stands alone, or before true or false. */
static bool parse_flag(struct parser *parser)
{
    const bool has_value = parser->next < parser->end && is_numbers(*parser->next, 1);
    return !has_value || number_at(take(parser), 0) != 0;
}

static const gpuimg_option *find_option(const gpuimg_operation *operation, const char *name)
{
    const gpuimg_option *option = NULL;
    for (size_t i = 0; (option = gpuimg_operation_option(operation, i)); i++)
        if (equal(name, option->name) || (strlen(name) == 1 && *name == option->letter))
            return option;
    return is_converted(operation) || equal(name, "spacing")
               ? gpuimg_operation_find_option(gpuimg_conversion(), name)
               : NULL;
}

static gpuimg_status parse_option(struct parser *parser, const char *name)
{
    const gpuimg_operation *operation = parser->operation;
    const gpuimg_option *option = find_option(operation, name);
    if (option && option->type != GPUIMG_OPTION_FLAG)
        return parse_value(parser, option);
    if (option) {
        struct setting *setting = add_setting(parser, option);
        setting->count = 1;
        setting->numbers = mxMalloc(sizeof *setting->numbers);
        *setting->numbers = parse_flag(parser);
    } else if (equal(name, "mesh") && gpuimg_operation_output(operation, 0)->may_be_mesh) {
        parser->request->wants_mesh = parse_flag(parser);
    } else if (equal(name, "volume") && parser->request->input) {
        parser->request->is_volume |= parse_flag(parser);
    } else {
        return MISUSE(parser->error, "%s has no option '%s'; 'gpuimg help %s' lists them",
                      operation->name, name, operation->name);
    }
    return GPUIMG_OK;
}

/* Its place is fixed, since nothing else tells it from what follows. [] leaves it its default. */
static gpuimg_status parse_positional(struct parser *parser, const gpuimg_option *option)
{
    const bool is_left_out = parser->next == parser->end || mxIsEmpty(*parser->next);
    if (!is_left_out)
        return parse_value(parser, option);
    take(parser);
    if (!option->fallback)
        return MISUSE(parser->error, "%s needs its %s", parser->operation->name, option->name);
    return GPUIMG_OK;
}

static gpuimg_status begin_step(struct parser *parser, const gpuimg_operation *operation)
{
    parser->request->operations[parser->request->step_count++] = parser->operation = operation;
    parser->request->is_volume |= operation->input == GPUIMG_VOLUME;
    const gpuimg_option *option = NULL;
    for (size_t i = 0; (option = gpuimg_operation_option(operation, i)); i++)
        if (option->positional)
            TRY(parse_positional(parser, option));
    return GPUIMG_OK;
}

static gpuimg_status parse_next_step(struct parser *parser)
{
    const mxArray *value = take(parser);
    const char *name = value ? text_of(value) : NULL;
    const gpuimg_operation *operation = NULL;
    if (!name)
        return MISUSE(parser->error, "the name of an operation must follow \"+\"");
    if (parser->request->wants_mesh)
        return MISUSE(parser->error, "nothing can follow a mesh");
    TRY(find_operation(name, &operation, parser->error));
    return begin_step(parser, operation);
}

static gpuimg_status parse_input(struct parser *parser)
{
    struct request *request = parser->request;
    struct handle *handle = NULL;
    request->input = take(parser);
    if (!request->input)
        return MISUSE(parser->error, "%s needs %s", parser->operation->name,
                      parser->operation->input == GPUIMG_VOLUME ? "a volume" : "an image");
    if (is_handle(request->input))
        TRY(handle_find(request->input, "the image", &handle, parser->error));
    request->is_double = handle ? handle->is_double : mxIsDouble(request->input);
    return GPUIMG_OK;
}

gpuimg_status request_parse(struct request *request, const gpuimg_operation *operation,
                            const mxArray **arguments, size_t count, gpuimg_error *error)
{
    struct parser parser = {request, NULL, arguments, arguments + count, error};
    *request = (struct request){mxCalloc(count + 1, sizeof(gpuimg_operation *)), .output_count = 1};
    TRY(begin_step(&parser, operation));
    if (operation->input != GPUIMG_NOTHING)
        TRY(parse_input(&parser));
    while (parser.next < parser.end) {
        const char *name = text_of(take(&parser));
        if (!name)
            return MISUSE(error, "each value needs the name of its option before it");
        TRY(equal(name, "+") ? parse_next_step(&parser) : parse_option(&parser, name));
    }
    return GPUIMG_OK;
}
