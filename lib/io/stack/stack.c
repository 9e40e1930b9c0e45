#include "io/stack/stack.h"

#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"

#include <stdlib.h>
#include <string.h>

static void destroy(gi_shared *shared)
{
    gi_stack *stack = (gi_stack *)shared;
    for (size_t i = 0; i < stack->series_count; i++) {
        const gi_series *series = &stack->series[i];
        for (size_t k = 0; k < series->property_count; k++) {
            free(series->properties[k].key);
            free(series->properties[k].value);
        }
        free(series->properties);
    }
    free(stack->series);
    free(stack->pages);
    free(stack->document);
    free(stack->attachments);
    free(stack->attachment_bytes);
    free(stack);
}

gi_stack *gi_stack_create(gi_stack_dialect dialect)
{
    gi_stack *stack = malloc(sizeof *stack);
    if (stack)
        *stack = (gi_stack){.shared = {1, destroy}, .dialect = dialect};
    return stack;
}

gi_series *gi_stack_add_series(gi_stack *stack)
{
    gi_series *series =
        gi_grow(stack->series, &stack->series_capacity, stack->series_count + 1, sizeof *series);
    if (!series)
        return NULL;
    stack->series = series;
    series[stack->series_count] = (gi_series){0};
    return &series[stack->series_count++];
}

gpuimg_status gi_stack_add_page(gi_stack *stack, gi_stack_page page, gpuimg_error *error)
{
    gi_stack_page *pages =
        gi_grow(stack->pages, &stack->page_capacity, stack->page_count + 1, sizeof *pages);
    if (!pages)
        return GI_NO_MEMORY(error);
    stack->pages = pages;
    page.series = GI_NO_SERIES;
    pages[stack->page_count++] = page;
    return GPUIMG_OK;
}

size_t gi_stack_assign(gi_stack *stack, size_t *page, size_t count)
{
    size_t assigned = 0;
    for (; *page < stack->page_count && assigned < count; ++*page) {
        if (stack->pages[*page].is_reduced)
            continue;
        stack->pages[*page].series = (uint32_t)stack->series_count - 1;
        stack->pages[*page].plane = assigned++;
    }
    return assigned;
}

const gi_series *gi_stack_series_of(const gi_stack *stack, size_t page)
{
    if (!stack || page >= stack->page_count || stack->pages[page].series == GI_NO_SERIES)
        return NULL;
    return &stack->series[stack->pages[page].series];
}

size_t gi_series_planes(const gi_series *series)
{
    size_t planes = 1;
    for (size_t i = 0; i < series->rank; i++)
        if (!gi_checked_mul(planes, series->axes[i].length, &planes))
            return 0;
    return planes;
}

void gi_series_indices(const gi_series *series, size_t plane, size_t indices[GI_MAX_STACK_AXES])
{
    for (size_t i = series->rank; i-- > 0; plane /= series->axes[i].length)
        indices[i] = plane % series->axes[i].length;
}

size_t gi_series_find_axis(const gi_series *series, char name)
{
    size_t i = 0;
    while (i < series->rank && series->axes[i].name != name)
        i++;
    return i;
}

/* In a series with no Z, the fastest unnamed axis stands for depth, as in a (Z, Y, X) array. */
static size_t depth_axis(const gi_series *series)
{
    const size_t named = gi_series_find_axis(series, 'Z');
    for (size_t i = series->rank; named == series->rank && i-- > 0;)
        if (strchr("QI", series->axes[i].name) && series->axes[i].length > 1)
            return i;
    return named;
}

static void extend(gpuimg_coordinate *coordinate, size_t index, size_t length)
{
    coordinate->index = coordinate->index * length + index;
    coordinate->length *= length;
}

void gi_stack_place(const gi_stack *stack, size_t page, gpuimg_coordinate *place)
{
    for (size_t axis = 0; axis < GPUIMG_AXIS_BAND; axis++)
        place[axis] = (gpuimg_coordinate){0, 1};
    const gi_series *series = gi_stack_series_of(stack, page);
    if (!series)
        return;
    place[GPUIMG_AXIS_SERIES] = (gpuimg_coordinate){stack->pages[page].series, stack->series_count};

    size_t indices[GI_MAX_STACK_AXES];
    gi_series_indices(series, stack->pages[page].plane, indices);
    const size_t depth = depth_axis(series);
    for (size_t i = 0; i < series->rank; i++) {
        const gi_stack_axis axis = series->axes[i];
        const size_t modulo = gi_max(axis.modulo, 1);
        const gpuimg_axis role = i == depth         ? GPUIMG_AXIS_DEPTH
                                 : axis.name == 'C' ? GPUIMG_AXIS_CHANNEL
                                 : axis.name == 'T' ? GPUIMG_AXIS_TIME
                                                    : GPUIMG_AXIS_OTHER;
        extend(&place[role], indices[i] / modulo, axis.length / modulo);
        extend(&place[GPUIMG_AXIS_OTHER], indices[i] % modulo, modulo);
    }
}

gpuimg_status gi_series_add_property(gi_series *series, const char *key, size_t key_length,
                                     const char *value, size_t value_length, gpuimg_error *error)
{
    gi_property *properties = gi_grow(series->properties, &series->property_capacity,
                                      series->property_count + 1, sizeof *properties);
    if (!properties)
        return GI_NO_MEMORY(error);
    series->properties = properties;
    const gi_property added = {strndup(key, key_length), strndup(value, value_length)};
    properties[series->property_count++] = added;
    return added.key && added.value ? GPUIMG_OK : GI_NO_MEMORY(error);
}

const char *gi_series_property(const gi_series *series, const char *key)
{
    for (size_t i = 0; i < series->property_count; i++)
        if (strcmp(series->properties[i].key, key) == 0)
            return series->properties[i].value;
    return NULL;
}
