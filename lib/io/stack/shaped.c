/*
 * tifffile's description of a series: a JSON object with the "shape" of the array, maybe the
 * letters of its "axes", and any members of the user's. Early versions wrote "shape=(5,64,64)".
 */
#include "base/size.h"
#include "base/status.h"
#include "io/bytes.h"
#include "io/stack/dialects.h"

#include <stdlib.h>
#include <string.h>

#define SPACE " \t\r\n"

/* A member of the object. Only its extent is found, since a user's value is copied as it is. */
struct member {
    const char *key, *value; /* the key is without its quotes */
    size_t key_length, value_length;
};

/* These return the end of what begins at `text`, or NULL if it has none. */
static const char *skip_string(const char *text)
{
    for (text++; *text != '"'; text += 1 + (*text == '\\' && text[1]))
        if (!*text)
            return NULL;
    return text + 1;
}

static const char *skip_value(const char *text)
{
    for (size_t depth = 0; text && *text; text = *text == '"' ? skip_string(text) : text + 1) {
        if (depth == 0 && strchr(",]}", *text))
            return text;
        depth += *text == '[' || *text == '{';
        depth -= *text == ']' || *text == '}';
    }
    return NULL;
}

/* `*text` is at the brace or the comma before a member, and moves to the mark after it. */
static bool next_member(const char **text, struct member *member)
{
    if (**text != '{' && **text != ',')
        return false;
    const char *key = *text + 1 + strspn(*text + 1, SPACE);
    const char *key_end = *key == '"' ? skip_string(key) : NULL;
    const char *colon = key_end ? key_end + strspn(key_end, SPACE) : "";
    if (*colon != ':')
        return false;
    const char *value = colon + 1 + strspn(colon + 1, SPACE);
    const char *end = skip_value(value);
    if (!end)
        return false;
    *member = (struct member){key + 1, value, (size_t)(key_end - key - 2), (size_t)(end - value)};
    *text = end;
    return true;
}

static bool has_key(const struct member *member, const char *key)
{
    return member->key_length == strlen(key) && memcmp(member->key, key, strlen(key)) == 0;
}

/* The text from a member's value on; empty if there is no such member. */
static const char *value_of(const char *description, const char *key)
{
    for (struct member member; next_member(&description, &member);)
        if (has_key(&member, key))
            return member.value;
    return "";
}

static bool read_shape(const char *description, gi_series *series)
{
    const char *text =
        *description == '{' ? value_of(description, "shape") : description + strlen("shape=");
    if (*text != '[' && *text != '(')
        return false;
    for (text += 1 + strspn(text + 1, SPACE); gi_is_digit(*text); series->rank++) {
        if (series->rank == GI_MAX_STACK_AXES)
            return false;
        char *end = NULL;
        series->axes[series->rank] = (gi_stack_axis){'Q', (size_t)strtoull(text, &end, 10)};
        text = end + strspn(end, "L," SPACE);
    }
    return (*text == ']' || *text == ')') && gi_series_planes(series) > 0;
}

static void read_names(const char *description, gi_series *series)
{
    const char *names = value_of(description, "axes");
    if (*names++ != '"' || strspn(names, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != series->rank ||
        names[series->rank] != '"')
        return;
    for (size_t i = 0; i < series->rank; i++)
        series->axes[i].name = names[i];
}

/* The last axes are those within a page. Returns false if no run of them has a page's size. */
static bool read_axes(const char *description, const gi_stack_page *page, gi_series *series)
{
    if (!read_shape(description, series))
        return false;
    read_names(description, series);
    size_t page_size = 0;
    if (!gi_checked_mul((size_t)page->width * page->height, page->samples, &page_size))
        return false;
    size_t size = 1;
    for (; series->rank > 0 && (size < page_size || series->plane_rank < 2); series->plane_rank++) {
        const gi_stack_axis *axis = &series->axes[series->rank - 1];
        if (size == page_size && axis->length > 1)
            break;
        series->samples_are_channels |= axis->length > 1 && !strchr("YXSQ", axis->name);
        size *= axis->length;
        series->rank--;
    }
    series->samples_are_channels &= page->samples > 1;
    return size == page_size;
}

size_t gi_shaped_declared_pages(const char *description, const gi_stack_page *page)
{
    gi_series series = {0};
    return read_axes(description, page, &series) ? gi_series_planes(&series) : 0;
}

gpuimg_status gi_shaped_read(const char *description, gi_stack *stack, size_t *page,
                             const gpuimg_warning_handler *warnings, gpuimg_error *error)
{
    gi_series *series = gi_stack_add_series(stack);
    if (!series)
        return GI_NO_MEMORY(error);
    const size_t planes = description && read_axes(description, &stack->pages[*page], series)
                              ? gi_series_planes(series)
                              : 0;
    const size_t pages = gi_stack_assign(stack, page, planes ? planes : SIZE_MAX);
    if (pages != planes) {
        if (description)
            gi_warn_of_mismatch(warnings, "tifffile");
        *series = (gi_series){.axes = {{'Q', gi_max(pages, 1)}}, .rank = 1};
    }
    for (struct member member; description && next_member(&description, &member);)
        if (!has_key(&member, "shape") && !has_key(&member, "truncated"))
            GI_TRY(gi_series_add_property(series, member.key, member.key_length, member.value,
                                          member.value_length, error));
    return GPUIMG_OK;
}

static size_t add_plane_axes(const gi_selection *selection, gi_stack_axis *axes)
{
    const gi_series *series = selection->series;
    const gi_written_page *page = selection->pages;
    const gi_stack_page *source = series->plane_rank ? &page->stack->pages[page->source] : NULL;
    if (source && source->width == page->width && source->height == page->height &&
        source->samples == page->samples && source->is_planar == page->is_planar) {
        memcpy(axes, series->axes + series->rank, series->plane_rank * sizeof *axes);
        return series->plane_rank;
    }
    size_t rank = 0;
    if (page->is_planar)
        axes[rank++] = (gi_stack_axis){'S', page->samples};
    axes[rank++] = (gi_stack_axis){'Y', page->height};
    axes[rank++] = (gi_stack_axis){'X', page->width};
    if (!page->is_planar && page->samples > 1)
        axes[rank++] = (gi_stack_axis){'S', page->samples};
    return rank;
}

/* An axis of which one index was chosen goes, as it does when NumPy indexes an array. */
static size_t list_axes(const gi_selection *selection, gi_stack_axis *axes)
{
    const gi_series *series = selection->series;
    size_t rank = 0;
    for (size_t i = 0; selection->is_ordered && i < series->rank; i++)
        if (selection->length[i] > 1 || series->axes[i].length == 1)
            axes[rank++] = (gi_stack_axis){series->axes[i].name, selection->length[i]};
    if (!selection->is_ordered && selection->count > 1)
        axes[rank++] = (gi_stack_axis){'Q', selection->count};
    return rank + add_plane_axes(selection, axes + rank);
}

gpuimg_status gi_shaped_write(const gi_selection *selection, char **description,
                              gpuimg_error *error)
{
    size_t size = 0;
    *description = NULL;
    FILE *stream = open_memstream(description, &size);
    if (!stream)
        return GI_NO_MEMORY(error);
    gi_stack_axis axes[GI_MAX_STACK_AXES + 4];
    char names[GI_COUNT(axes) + 1] = "";
    const size_t rank = list_axes(selection, axes);
    fputs("{\"shape\": [", stream);
    for (size_t i = 0; i < rank; i++) {
        fprintf(stream, "%s%zu", i ? ", " : "", axes[i].length);
        names[i] = axes[i].name;
    }
    fputc(']', stream);

    const bool is_own = selection->stack && selection->stack->dialect == GI_DIALECT_SHAPED;
    for (size_t i = 0; is_own && i < selection->series->property_count; i++) {
        const gi_property *property = &selection->series->properties[i];
        if (strcmp(property->key, "axes") != 0)
            fprintf(stream, ", \"%s\": %s", property->key, property->value);
        else if (strspn(names, "Q") < rank)
            fprintf(stream, ", \"axes\": \"%s\"", names);
    }
    fputc('}', stream);
    return gi_finish_text(stream, description, error);
}
