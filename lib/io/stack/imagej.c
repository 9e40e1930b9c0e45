/* ImageJ's description: lines of key=value, which leave out whatever is 1. */
#include "base/decimal.h"
#include "base/size.h"
#include "base/status.h"
#include "io/bytes.h"
#include "io/stack/attachments.h"
#include "io/stack/dialects.h"
#include "io/volume/calibration.h"

#include <stdlib.h>
#include <string.h>

static const struct axis_key {
    char name;
    const char *key;
} axis_keys[] = {{'C', "channels"}, {'Z', "slices"}, {'T', "frames"}};

/* The count on the line with that key; 1 if there is none. */
static size_t count_of(const char *description, const char *key)
{
    for (const char *c = description; (c = strstr(c + 1, key));)
        if ((c[-1] == '\n' || c[-1] == '\r') && c[strlen(key)] == '=')
            return (size_t)strtoull(c + strlen(key) + 1, NULL, 10);
    return 1;
}

/* Bio-Formats, and ImageJ for 16-bit RGB, declare the samples of a pixel as channels. */
static bool counts_samples(const char *description, const gi_stack_page *page)
{
    const size_t planes = count_of(description, "slices") * count_of(description, "frames");
    const size_t images = count_of(description, "images");
    return page->samples > 1 && count_of(description, "channels") == page->samples &&
           (page->is_planar || images == planes || images == 1);
}

/* `order` names the axes from the fastest. ImageJ's own is "czt"; Micro-Manager has others. */
static void set_axes(const char *description, const char *order, const gi_stack_page *page,
                     gi_series *series)
{
    if (!order || strlen(order) != 3 || !strchr(order, 'c') || !strchr(order, 'z') ||
        !strchr(order, 't'))
        order = "czt";
    series->samples_are_channels = counts_samples(description, page);
    series->rank = GI_COUNT(axis_keys);
    for (size_t i = 0; i < GI_COUNT(axis_keys); i++) {
        const struct axis_key *axis = &axis_keys[i];
        const size_t position = (size_t)(strchr(order, gi_to_lower(axis->name)) - order);
        const bool is_in_page = axis->name == 'C' && series->samples_are_channels;
        series->axes[series->rank - 1 - position] =
            (gi_stack_axis){axis->name, is_in_page ? 1 : count_of(description, axis->key)};
    }
}

size_t gi_imagej_declared_pages(const char *description, const gi_stack_page *page)
{
    gi_series series = {0};
    set_axes(description, NULL, page, &series);
    const size_t planes = gi_series_planes(&series);
    const size_t images = count_of(description, "images");
    return series.samples_are_channels || images == 1 ? planes : images;
}

static bool is_among(const char *key, const char *const *keys)
{
    while (*keys && strcmp(*keys, key) != 0)
        keys++;
    return *keys != NULL;
}

#define IS_AMONG(key, ...) is_among(key, (const char *const[]){__VA_ARGS__, NULL})

/* These keys give the function from samples to calibrated values. */
static bool is_calibration(const char *key)
{
    return IS_AMONG(key, "cf", "vunit", "zeroclip") ||
           (key[0] == 'c' && gi_is_digit(key[1]) && !key[2]);
}

static gpuimg_status read_properties(const char *description, const gi_stack_page *page,
                                     gi_series *series, gpuimg_error *error)
{
    /* ImageJ holds signed samples raised by 32768, and these keys are then about the sums. */
    const bool is_raised = page->is_signed && strstr(description, "\nc0=-32768");
    for (const char *line = description; *line; line += strspn(line, "\r\n")) {
        const size_t length = strcspn(line, "\r\n");
        const size_t key_length = strcspn(line, "=\r\n");
        char key[16];
        snprintf(key, sizeof key, "%.*s", (int)gi_min(key_length, sizeof key), line);
        const bool is_void = is_raised && (is_calibration(key) || IS_AMONG(key, "min", "max"));
        if (key_length < length && !is_void)
            GI_TRY(gi_series_add_property(series, line, key_length, line + key_length + 1,
                                          length - key_length - 1, error));
        line += length;
    }
    return GPUIMG_OK;
}

/* The size of a pixel is in the resolution tags. */
static void read_calibration(gi_series *series)
{
    static const char *const keys[] = {"unit", "yunit", "zunit"};
    for (size_t i = 0; i < GI_COUNT(keys); i++) {
        const char *unit = gi_series_property(series, keys[i]);
        series->units[i] = unit ? gi_metres_in(unit, strlen(unit)) : 0;
    }
    series->spacing[2] = gi_length_in(gi_series_property(series, "spacing"));

    const char *unit = gi_series_property(series, "tunit");
    const double seconds = !unit || IS_AMONG(unit, "s", "sec") ? 1
                           : IS_AMONG(unit, "ms", "msec")      ? 1e-3
                           : IS_AMONG(unit, "min")             ? 60
                                                               : 0;
    series->interval = seconds * gi_length_in(gi_series_property(series, "finterval"));
}

gpuimg_status gi_imagej_read(const char *description, gi_stack *stack,
                             const gpuimg_warning_handler *warnings, gpuimg_error *error)
{
    gi_series *series = gi_stack_add_series(stack);
    if (!series)
        return GI_NO_MEMORY(error);
    GI_TRY(read_properties(description, stack->pages, series, error));
    read_calibration(series);
    set_axes(description, gi_series_property(series, "order"), stack->pages, series);

    const size_t pages = gi_stack_assign(stack, &(size_t){0}, SIZE_MAX);
    const size_t planes = gi_series_planes(series);
    const size_t declared = gi_imagej_declared_pages(description, stack->pages);
    stack->lacks_pages = pages < declared;
    if (planes == pages)
        return GPUIMG_OK;
    if (planes != 1 || stack->lacks_pages)
        gi_warn_of_mismatch(warnings, "ImageJ");
    series->rank = 1;
    series->axes[0] = (gi_stack_axis){'I', gi_max(pages, 1)};
    return GPUIMG_OK;
}

static void write_number(FILE *stream, const char *key, double number)
{
    char text[GI_FLOAT_TEXT_SIZE];
    gi_print_float(text, (float)number);
    fprintf(stream, "%s=%s\n", key, text);
}

static size_t length_of(const gi_selection *selection, char name)
{
    if (!selection->is_ordered)
        return 1;
    return (name == 'C' ? gi_imagej_channels(selection) : gi_selection_interval(selection, name))
        .length;
}

static bool has_all_channels(const gi_selection *selection)
{
    const gi_series *series = selection->series;
    const size_t axis = gi_series_find_axis(series, 'C');
    const size_t channels = gi_imagej_channels(selection).length;
    return channels > 0 && (axis == series->rank || channels >= series->axes[axis].length);
}

/* Whether a property of the source can be copied as it is. */
static bool still_holds(const gi_selection *selection, const char *key)
{
    const bool keeps_values = selection->effect <= GPUIMG_EFFECT_KEEPS_UNITS;
    const size_t channels = length_of(selection, 'C');
    if (IS_AMONG(key, "ImageJ", "SCIFIO", "images", "channels", "slices", "frames"))
        return false;
    if (selection->pages->pixel_size.steps[0] > 0 &&
        IS_AMONG(key, "unit", "yunit", "zunit", "spacing"))
        return false;
    if (IS_AMONG(key, "hyperstack", "order"))
        return selection->is_ordered && selection->count > 1 && selection->series->rank > 1;
    if (IS_AMONG(key, "mode"))
        return channels > 1 || (selection->is_whole && has_all_channels(selection));
    if (IS_AMONG(key, "spacing", "zunit"))
        return selection->is_ordered || gi_selection_is_spaced(selection);
    if (IS_AMONG(key, "zorigin"))
        return selection->is_ordered && gi_selection_interval(selection, 'Z').first == 0;
    if (IS_AMONG(key, "min", "max"))
        return keeps_values && has_all_channels(selection);
    return keeps_values || !is_calibration(key);
}

static void write_pixel_size(FILE *stream, const gi_selection *selection)
{
    const gi_pixel_size size = selection->pages->pixel_size;
    if (size.steps[0] > 0)
        fprintf(stream, "unit=%s\n", size.unit > 0 ? gi_common_unit(size.unit).name : "pixel");
    if (size.steps[2] > 0 && (selection->is_ordered || gi_selection_is_spaced(selection)))
        write_number(stream, "spacing", size.steps[2]);
}

/* Writes the properties that have another value for a part of the stack. */
static void write_updated(FILE *stream, const gi_selection *selection)
{
    const gi_interval channels = gi_imagej_channels(selection);
    double range[2];
    if (selection->effect <= GPUIMG_EFFECT_KEEPS_UNITS && channels.length > 0 &&
        !has_all_channels(selection) && gi_channel_range(selection->stack, channels.first, range)) {
        write_number(stream, "min", range[0]);
        write_number(stream, "max", range[1]);
    }

    /* The origin is the index of the slice at which z is 0. */
    const size_t first_slice = gi_selection_interval(selection, 'Z').first;
    const char *text = gi_series_property(selection->series, "zorigin");
    double origin = 0;
    if (selection->is_ordered && first_slice > 0 && text &&
        gi_scan_double(text, &origin, &(bool){false}))
        write_number(stream, "zorigin", origin - (double)first_slice);
}

gpuimg_status gi_imagej_write(const gi_selection *selection, char **description,
                              gpuimg_error *error)
{
    size_t size = 0;
    *description = NULL;
    FILE *stream = open_memstream(description, &size);
    if (!stream)
        return GI_NO_MEMORY(error);
    const gi_series *series = selection->series;
    const char *version = gi_series_property(series, "ImageJ");
    fprintf(stream, "ImageJ=%s\n", version ? version : "1.11a");
    if (selection->count > 1 && selection->is_uniform)
        fprintf(stream, "images=%zu\n", selection->count);
    for (size_t i = 0; i < GI_COUNT(axis_keys); i++)
        if (length_of(selection, axis_keys[i].name) > 1)
            fprintf(stream, "%s=%zu\n", axis_keys[i].key, length_of(selection, axis_keys[i].name));
    for (size_t i = 0; i < series->property_count; i++)
        if (still_holds(selection, series->properties[i].key))
            fprintf(stream, "%s=%s\n", series->properties[i].key, series->properties[i].value);
    write_pixel_size(stream, selection);
    write_updated(stream, selection);
    return gi_finish_text(stream, description, error);
}
