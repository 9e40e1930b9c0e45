#include "view/controls.h"

#include "args/commands.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void replace(char **text, const char *value)
{
    char *copy = value ? new_text("%s", value) : NULL;
    free(*text);
    *text = copy;
}

/* The length of "NAME=" in a parameter's text; 0 in that of any other option. */
static size_t name_length(const struct control *control)
{
    return control->option->repeats ? strcspn(control->initial, "=") + 1 : 0;
}

static bool is_adjustable(const gpuimg_option *option)
{
    switch (option->type) {
    case GPUIMG_OPTION_FLAG:
    case GPUIMG_OPTION_CHOICE:
    case GPUIMG_OPTION_INTEGER:
    case GPUIMG_OPTION_NUMBER:
    case GPUIMG_OPTION_INTENSITY:
    case GPUIMG_OPTION_LENGTH:
        return true;
    default:
        return option->is_live || option->repeats;
    }
}

static bool is_parameter(const gpuimg_option *option, const char *text)
{
    return option->type == GPUIMG_OPTION_TEXT && !option->positional && strchr(text, '=');
}

static void add_control(struct controls *controls, struct control control)
{
    const char *text =
        control.index < control.values->count ? control.values->items[control.index] : NULL;
    if (control.option->repeats && !(text && is_parameter(control.option, text)))
        return;
    control.is_listed = is_adjustable(control.option);
    control.figure = NAN;
    replace(&control.initial, text);
    replace(&control.accepted, text);
    control_set(&control, text);
    controls->items = resize_items(controls->items, controls->count + 1, sizeof control);
    controls->items[controls->count++] = control;
}

/* How likely a user is to want this control first. */
static int interest_in(const struct control *control)
{
    if (!control->is_listed)
        return 0;
    const gpuimg_option *option = control->option;
    const bool is_number = option->type != GPUIMG_OPTION_FLAG && !option->choices;
    return option->is_live || option->repeats ? 3 : is_number && control->text ? 2 : 1;
}

struct controls controls_of(struct request *request)
{
    struct controls controls = {0};
    for (struct segment *segment = request->segments; segment <= request_last(request); segment++) {
        for (size_t i = 0; i < option_count(segment->command); i++) {
            const gpuimg_option *option = gpuimg_operation_option(segment->command, i);
            struct strings *values = &segment->values[i];
            for (size_t k = 0; k < max_size(values->count, 1); k++)
                add_control(&controls, (struct control){segment, option, values, k});
        }
    }
    for (size_t i = 0; i < controls.count; i++)
        if (interest_in(&controls.items[i]) > (controls.chosen ? interest_in(controls.chosen) : 0))
            controls.chosen = &controls.items[i];
    return controls;
}

struct control *controls_find(const struct controls *controls, const struct segment *segment,
                              const char *name)
{
    for (size_t i = 0; i < controls->count; i++)
        if (controls->items[i].segment == segment && equal(controls->items[i].option->name, name))
            return &controls->items[i];
    return NULL;
}

void controls_choose(struct controls *controls, int direction)
{
    while (controls->chosen) {
        const size_t index = (size_t)(controls->chosen - controls->items);
        const size_t step = direction < 0 ? controls->count - 1 : 1;
        controls->chosen = &controls->items[(index + step) % controls->count];
        if (controls->chosen->is_listed)
            return;
    }
}

void controls_try(struct controls *controls)
{
    for (size_t i = 0; i < controls->count; i++)
        replace(&controls->items[i].tried, controls->items[i].text);
}

void controls_accept(struct controls *controls, const struct request *request,
                     const gpuimg_pipeline *pipeline)
{
    for (size_t i = 0; i < controls->count; i++) {
        struct control *control = &controls->items[i];
        replace(&control->accepted, control->tried);
        const gpuimg_record *figures = gpuimg_job_figures(
            gpuimg_pipeline_job(pipeline, (size_t)(control->segment - request->segments)));
        const gpuimg_field *field = gpuimg_record_find(figures, control->option->name);
        control->figure = field && field->type == GPUIMG_FIELD_NUMBER ? field->number : NAN;
    }
}

void controls_revert(struct controls *controls)
{
    for (size_t i = 0; i < controls->count; i++)
        control_set(&controls->items[i], controls->items[i].accepted);
}

void control_set(struct control *control, const char *text)
{
    if (!control)
        return;
    replace(&control->text, text);
    if (control->option->repeats) {
        control->values->items[control->index] = control->text;
        return;
    }
    control->values->count = 0;
    if (text)
        strings_add(control->values, control->text);
}

void control_type(struct control *control, const char *value)
{
    if (!*value) {
        control_set(control, control->option->repeats ? control->initial : NULL);
        return;
    }
    const int length = (int)name_length(control);
    char *text = new_text("%.*s%s", length, length ? control->initial : "", value);
    control_set(control, text);
    free(text);
}

/* The power of ten at or below a positive number. */
static double decade_of(double number)
{
    return pow(10, floor(log10(number) + 1e-9));
}

/* The value that the option has, without a parameter's name. The caller frees it. */
static char *value_of(const struct control *control, const char *text)
{
    if (text)
        return new_text("%s", text + name_length(control));
    if (isfinite(control->figure))
        return new_text("%.4g", control->figure);
    return new_text("%s", control->option->fallback ? control->option->fallback : "");
}

/* Steps are about a tenth of a number, but no finer than this, so that it can reach 0. */
static double finest_step(const struct control *control, bool has_unit)
{
    const gpuimg_option *option = control->option;
    if (option->type == GPUIMG_OPTION_INTEGER)
        return 1;
    if (option->type == GPUIMG_OPTION_LENGTH && !has_unit)
        return 0.5;
    if (!option->repeats && option->min < 0 && option->max - option->min <= 1000)
        return decade_of(option->max - option->min) / 20;
    char *text = value_of(control, control->initial);
    const double start = fabs(strtod(text, NULL));
    free(text);
    return decade_of(start > 0 && isfinite(start) ? start : 1) / (option->repeats ? 10 : 100);
}

static double stepped(double number, int steps, double finest)
{
    const double direction = steps < 0 ? -1 : 1;
    for (int i = 0; i < abs(steps); i++) {
        const double size = fabs(number + direction * finest / 2);
        const double decade = size > 0 ? decade_of(size) : 0;
        const double step = fmax(decade / (size < 2 * decade   ? 10
                                           : size < 5 * decade ? 5
                                                               : 2),
                                 finest);
        number = step * direction * floor(direction * number / step + 1 + 1e-6);
    }
    return number + 0.0;
}

/* Each number of a list moves, and keeps its unit. Text that is no number stays. */
static void step_numbers(struct control *control, int steps)
{
    const gpuimg_option *option = control->option;
    char *value = value_of(control, control->text);
    struct builder builder;
    FILE *stream = builder_begin(&builder);
    const char *item = value;
    do {
        char *unit = NULL;
        double number = strtod(item, &unit);
        const int length = (int)strcspn(unit, ",");
        if (unit > item || !*value) {
            number = stepped(number, steps, finest_step(control, length > 0));
            if (option->min < option->max)
                number = fmin(fmax(number, option->min), option->max);
            fprintf(stream, "%.10g", number);
        }
        fprintf(stream, "%.*s", length + (unit[length] == ','), unit);
        item = unit + length + (unit[length] == ',');
    } while (*item);
    char *text = builder_end(&builder);
    control_type(control, text);
    free(text);
    free(value);
}

static void step_choice(struct control *control, int direction)
{
    const char *const *choices = control->option->choices;
    const char *current = control->text ? control->text : control->option->fallback;
    size_t count = 0;
    size_t index = SIZE_MAX;
    for (; choices[count]; count++)
        if (current && equal(choices[count], current))
            index = count;
    if (direction > 0)
        index = index + 1 == count ? 0 : index + 1;
    else
        index = index == 0 || index == SIZE_MAX ? count - 1 : index - 1;
    control_set(control, choices[index]);
}

void control_step(struct control *control, int steps)
{
    if (control->option->type == GPUIMG_OPTION_FLAG)
        control_set(control, control->text ? NULL : "");
    else if (control->option->choices)
        step_choice(control, steps);
    else
        step_numbers(control, steps);
}

char *control_label(const struct control *control)
{
    const gpuimg_option *option = control->option;
    if (option->repeats)
        return new_text("%s", control->text);
    if (option->type == GPUIMG_OPTION_FLAG)
        return new_text("%s %s", option->name, control->text ? "on" : "off");
    char *value = value_of(control, control->text);
    char *label =
        new_text(control->text ? "%s %s" : "%s (%s)", option->name, *value ? value : "auto");
    free(value);
    return label;
}
