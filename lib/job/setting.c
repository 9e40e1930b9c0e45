#include "job/setting.h"

#include "base/number.h"
#include "base/status.h"
#include "io/volume/calibration.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static gpuimg_status refuse(const gpuimg_option *option, const char *kind, const char *text,
                            gpuimg_error *error)
{
    char range[96] = "";
    if (isfinite(option->min) && isfinite(option->max))
        snprintf(range, sizeof range, " from %.15g to %.15g", option->min, option->max);
    else if (isfinite(option->min))
        snprintf(range, sizeof range, " of at least %.15g", option->min);
    return GI_FAIL(error, GPUIMG_ERROR_USAGE, "`%s` takes %s%s, not '%s'", option->name, kind,
                   range, text);
}

/* Returns the end of a number that lies in the option's range, or NULL. */
static const char *read_number(const gpuimg_option *option, const char *text, bool whole,
                               double *number)
{
    const char *end = gi_parse_number(text, number);
    if (!end || *number < option->min || *number > option->max)
        return NULL;
    return whole && *number != floor(*number) ? NULL : end;
}

static gpuimg_status parse_number(const gpuimg_option *option, const char *text,
                                  gi_setting *setting, gpuimg_error *error)
{
    const bool whole = option->type == GPUIMG_OPTION_INTEGER;
    const char *end = read_number(option, text, whole, &setting->number);
    if (!end || *end)
        return refuse(option, whole ? "a whole number" : "a number", text, error);
    return GPUIMG_OK;
}

double gi_parse_unit(const char *text)
{
    text += *text == ' ';
    return *text && !strchr(text, ' ') ? gi_metres_in(text, strlen(text)) : 0;
}

static gpuimg_status parse_length(const gpuimg_option *option, const char *text,
                                  gi_setting *setting, gpuimg_error *error)
{
    const char *end = gi_parse_number(text, &setting->length);
    setting->unit = end ? gi_parse_unit(end) : 0;
    setting->number = setting->length;
    if (setting->unit > 0 && (setting->length >= 0 || option->min < 0))
        return GPUIMG_OK;
    if (end && *end && setting->unit == 0)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "`%s` takes a number of pixels, or a length such as 1.5um, not '%s'",
                       option->name, text);
    return parse_number(option, text, setting, error);
}

static gpuimg_status parse_intensity(const gpuimg_option *option, const char *text,
                                     gi_setting *setting, gpuimg_error *error)
{
    const char *end = read_number(option, text, false, &setting->number);
    setting->is_percent = end && strcmp(end, "%") == 0;
    if (!end || (*end && !setting->is_percent))
        return refuse(option, "a sample value or a percentage", text, error);
    return GPUIMG_OK;
}

/* Digits alone: to a general reader of numbers, the start of "0x3" is hexadecimal. */
static const char *read_pixels(const char *text, double min, double max, size_t *pixels)
{
    const size_t digits = strspn(text, "0123456789");
    *pixels = strtoull(text, NULL, 10);
    return digits > 0 && (double)*pixels >= min && (double)*pixels <= max ? text + digits : NULL;
}

static const char *read_size(const gpuimg_option *option, const char *text, gi_setting *setting)
{
    const char *end = read_pixels(text, option->min, option->max, &setting->width);
    if (!end || (*end != 'x' && *end != 'X'))
        return NULL;
    return read_pixels(end + 1, option->min, option->max, &setting->height);
}

static gpuimg_status parse_size(const gpuimg_option *option, const char *text, gi_setting *setting,
                                gpuimg_error *error)
{
    const char *end = read_size(option, text, setting);
    const bool is_extent = option->type == GPUIMG_OPTION_EXTENT;
    if (is_extent && end && (*end == 'x' || *end == 'X'))
        end = read_pixels(end + 1, fmax(option->min, 1), option->max, &setting->depth);
    if (!end || *end)
        return refuse(option,
                      is_extent ? "WIDTHxHEIGHT or WIDTHxHEIGHTxDEPTH, each a whole number"
                                : "WIDTHxHEIGHT, each a whole number",
                      text, error);
    return GPUIMG_OK;
}

static gpuimg_status parse_region(const gpuimg_option *option, const char *text,
                                  gi_setting *setting, gpuimg_error *error)
{
    const char *end = read_size(option, text, setting);
    end = end && *end == '+' ? read_pixels(end + 1, 0, option->max, &setting->left) : NULL;
    end = end && *end == '+' ? read_pixels(end + 1, 0, option->max, &setting->top) : NULL;
    if (!end || *end)
        return refuse(option, "WIDTHxHEIGHT+LEFT+TOP in whole pixels, with sides", text, error);
    return GPUIMG_OK;
}

static gpuimg_status parse_interval(const gpuimg_option *option, const char *text,
                                    gi_setting *setting, gpuimg_error *error)
{
    const char *end = read_number(option, text, false, &setting->low);
    end = end && *end == ':' ? read_number(option, end + 1, false, &setting->high) : NULL;
    if (!end || *end || setting->low > setting->high)
        return refuse(option, "MIN:MAX, in that order, each a number", text, error);
    return GPUIMG_OK;
}

static const char *read_level(const char *text, double *number, bool *is_percent)
{
    const char *end = gi_parse_number(text, number);
    *is_percent = end && *end == '%';
    return *is_percent ? end + 1 : end;
}

static gpuimg_status parse_range(const gpuimg_option *option, const char *text, gi_setting *setting,
                                 gpuimg_error *error)
{
    const char *end = read_level(text, &setting->low, &setting->is_percent);
    end =
        end && *end == ':' ? read_level(end + 1, &setting->high, &setting->high_is_percent) : NULL;
    if (!end || *end)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "`%s` takes LO:HI, such as 0:4095 or 5%%:95%%, not '%s'", option->name,
                       text);
    if (setting->low == setting->high && setting->is_percent == setting->high_is_percent)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "`%s` %s is empty; give two different values",
                       option->name, text);
    return GPUIMG_OK;
}

static gpuimg_status parse_numbers(const gpuimg_option *option, const char *text,
                                   gi_setting *setting, gpuimg_error *error)
{
    setting->numbers = calloc(strlen(text) / 2 + 1, sizeof *setting->numbers);
    if (!setting->numbers)
        return GI_NO_MEMORY(error);
    size_t percentages = 0;
    size_t sigmas = 0;
    const char *end = text;
    do {
        end += setting->count > 0;
        end = read_number(option, end + strspn(end, " "), false, &setting->numbers[setting->count]);
        if (end && *end == '%') {
            percentages++;
            end++;
        } else if (end && option->takes_sigma && strncmp(end, "sigma", strlen("sigma")) == 0) {
            sigmas++;
            end += strlen("sigma");
        }
        setting->count++;
    } while (end && *end == ',' && end[1]);
    setting->is_percent = percentages > 0;
    setting->is_sigma = sigmas > 0;
    if (end && !*end && percentages % setting->count == 0 && sigmas % setting->count == 0)
        return GPUIMG_OK;
    gi_setting_clear(setting);
    if (end && !*end && sigmas > 0)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "`%s` takes sigma after every number or none, as in 1sigma,3sigma, not '%s'",
                       option->name, text);
    return GI_FAIL(error, GPUIMG_ERROR_USAGE, "`%s` takes numbers, as in %s, not '%s'",
                   option->name, option->placeholder, text);
}

static gpuimg_status parse_choice(const gpuimg_option *option, const char *text,
                                  gi_setting *setting, gpuimg_error *error)
{
    char list[512] = "";
    for (int i = 0; option->choices[i]; i++) {
        if (strcmp(option->choices[i], text) == 0) {
            setting->choice = i;
            return GPUIMG_OK;
        }
        const char *comma = option->choices[i + 1] ? ", " : " or ";
        const size_t used = strlen(list);
        snprintf(list + used, sizeof list - used, "%s%s", i ? comma : "", option->choices[i]);
    }
    return GI_FAIL(error, GPUIMG_ERROR_USAGE, "`%s` takes %s, not '%s'", option->name, list, text);
}

gpuimg_status gi_setting_parse(const gpuimg_option *option, const char *text, gi_setting *setting,
                               gpuimg_error *error)
{
    if (option->type == GPUIMG_OPTION_FLAG)
        return text ? GI_FAIL(error, GPUIMG_ERROR_USAGE, "`%s` takes no value", option->name)
                    : GPUIMG_OK;
    if (!text)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "`%s` needs a value", option->name);

    switch (option->type) {
    case GPUIMG_OPTION_INTEGER:
    case GPUIMG_OPTION_NUMBER:
        return parse_number(option, text, setting, error);
    case GPUIMG_OPTION_INTENSITY:
        return parse_intensity(option, text, setting, error);
    case GPUIMG_OPTION_LENGTH:
        return parse_length(option, text, setting, error);
    case GPUIMG_OPTION_SIZE:
    case GPUIMG_OPTION_EXTENT:
        return parse_size(option, text, setting, error);
    case GPUIMG_OPTION_REGION:
        return parse_region(option, text, setting, error);
    case GPUIMG_OPTION_INTERVAL:
        return parse_interval(option, text, setting, error);
    case GPUIMG_OPTION_RANGE:
        return parse_range(option, text, setting, error);
    case GPUIMG_OPTION_NUMBERS:
        return parse_numbers(option, text, setting, error);
    case GPUIMG_OPTION_VOLUME:
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "`%s` takes a volume, not text", option->name);
    case GPUIMG_OPTION_CHOICE:
        return parse_choice(option, text, setting, error);
    case GPUIMG_OPTION_TEXT:
        setting->text = strdup(text);
        return setting->text ? GPUIMG_OK : GI_NO_MEMORY(error);
    default:
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "`%s` takes an image, not text", option->name);
    }
}

static const char *separator_before(size_t index, gpuimg_option_type type)
{
    if (index == 0)
        return "";
    if (type == GPUIMG_OPTION_SIZE || type == GPUIMG_OPTION_EXTENT || type == GPUIMG_OPTION_REGION)
        return index > 1 && type == GPUIMG_OPTION_REGION ? "+" : "x";
    return type == GPUIMG_OPTION_INTERVAL || type == GPUIMG_OPTION_RANGE ? ":" : ",";
}

char *gi_setting_format(gpuimg_option_type type, const double *numbers, size_t count)
{
    const size_t longest = 32;
    locale_t plain = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0);
    if (!plain)
        return NULL;
    locale_t previous = uselocale(plain);
    char *text = calloc(count + 1, longest);
    char *end = text;
    for (size_t i = 0; text && i < count; i++) {
        end = stpcpy(end, separator_before(i, type));
        /* The number is exact, yet 0.1 is "0.1" where a message quotes it. */
        snprintf(end, longest, "%.15g", numbers[i]);
        if (strtod(end, NULL) != numbers[i])
            snprintf(end, longest, "%.17g", numbers[i]);
        end += strlen(end);
    }
    uselocale(previous);
    freelocale(plain);
    return text;
}

size_t gi_times_given(const gi_setting *setting)
{
    size_t count = 0;
    FOR_EACH_GIVEN (value, setting)
        count++;
    return count;
}

static void free_value(gi_setting *setting)
{
    free(setting->text);
    free(setting->numbers);
    gpuimg_image_free(&setting->image);
}

void gi_setting_clear(gi_setting *setting)
{
    while (setting->next) {
        gi_setting *later = setting->next;
        setting->next = later->next;
        free_value(later);
        free(later);
    }
    free_value(setting);
    *setting = (gi_setting){0};
}

double gi_intensity(const gi_setting *setting, const gpuimg_layout *layout)
{
    return setting->is_percent ? setting->number * gpuimg_full_scale(layout) / 100
                               : setting->number;
}

double gi_intensity_at(const gi_setting *setting, size_t index, const gpuimg_layout *layout)
{
    const gi_setting one = {.number = setting->numbers[index], .is_percent = setting->is_percent};
    return gi_intensity(&one, layout);
}
