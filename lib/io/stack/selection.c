#include "io/stack/selection.h"

#include "base/size.h"
#include "base/status.h"

#include <stdlib.h>

bool gi_pages_match(const gi_written_page *a, const gi_written_page *b)
{
    return a->width == b->width && a->height == b->height && a->samples == b->samples &&
           a->is_planar == b->is_planar && a->encoding.kind == b->encoding.kind &&
           a->encoding.bits == b->encoding.bits;
}

static bool is_of_series(const gi_selection *selection, const gi_written_page *page)
{
    return gi_stack_series_of(page->stack, page->source) == selection->series;
}

static void indices_of(const gi_selection *selection, size_t i, size_t indices[GI_MAX_STACK_AXES])
{
    const size_t plane = selection->stack->pages[selection->pages[i].source].plane;
    gi_series_indices(selection->series, plane, indices);
}

static void include_in_box(gi_selection *selection, size_t i)
{
    size_t indices[GI_MAX_STACK_AXES];
    indices_of(selection, i, indices);
    for (size_t axis = 0; axis < selection->series->rank; axis++) {
        const size_t end = selection->first[axis] + selection->length[axis];
        selection->first[axis] = i ? gi_min(selection->first[axis], indices[axis]) : indices[axis];
        selection->length[axis] = gi_max(end, indices[axis] + 1) - selection->first[axis];
    }
}

size_t gi_selection_plane(const gi_selection *selection, size_t i)
{
    size_t indices[GI_MAX_STACK_AXES];
    indices_of(selection, i, indices);
    size_t plane = 0;
    for (size_t axis = 0; axis < selection->series->rank; axis++)
        plane = plane * selection->length[axis] + indices[axis] - selection->first[axis];
    return plane;
}

static int compare_sizes(const void *a, const void *b)
{
    const size_t x = *(const size_t *)a;
    const size_t y = *(const size_t *)b;
    return (x > y) - (x < y);
}

static size_t pages_in_series(const gi_selection *selection)
{
    size_t count = 0;
    for (size_t i = 0; i < selection->stack->page_count; i++)
        count += gi_stack_series_of(selection->stack, i) == selection->series;
    return count;
}

/* For a selection whose pages are all of its series. */
static gpuimg_status examine_planes(gi_selection *selection, gpuimg_error *error)
{
    size_t *planes = malloc(selection->count * sizeof *planes);
    if (!planes)
        return GI_NO_MEMORY(error);
    bool counts_up = true;
    for (size_t i = 0; i < selection->count; i++) {
        planes[i] = gi_selection_plane(selection, i);
        counts_up &= planes[i] == i;
    }
    qsort(planes, selection->count, sizeof *planes, compare_sizes);
    selection->is_distinct = true;
    for (size_t i = 1; i < selection->count; i++)
        selection->is_distinct &= planes[i] != planes[i - 1];
    free(planes);

    size_t box = 1;
    for (size_t axis = 0; axis < selection->series->rank; axis++)
        box *= selection->length[axis];
    selection->is_full = selection->is_distinct && box == selection->count;
    selection->is_ordered = selection->is_full && selection->is_uniform && counts_up;
    selection->is_whole =
        selection->is_distinct && (selection->count == gi_series_planes(selection->series) ||
                                   selection->count == pages_in_series(selection));
    return GPUIMG_OK;
}

gpuimg_status gi_select(const gi_written_page *pages, size_t count, gi_selection *selection,
                        gpuimg_error *error)
{
    static const gi_series empty;
    const gi_series *series = gi_stack_series_of(pages->stack, pages->source);
    *selection = (gi_selection){
        .pages = pages,
        .count = count,
        .stack = pages->stack,
        .series = series ? series : &empty,
        .is_uniform = true,
    };
    bool is_one_series = true;
    for (size_t i = 0; i < count; i++) {
        selection->is_uniform &= gi_pages_match(pages, &pages[i]);
        if (pages[i].effect > selection->effect)
            selection->effect = pages[i].effect;
        if (is_of_series(selection, &pages[i]))
            include_in_box(selection, i);
        else
            is_one_series = false;
    }
    if (is_one_series)
        return examine_planes(selection, error);
    /* What the first file says of its values need not hold for those of another. */
    selection->effect = GPUIMG_EFFECT_REPLACES;
    return GPUIMG_OK;
}

gi_interval gi_selection_interval(const gi_selection *selection, char name)
{
    const size_t axis = gi_series_find_axis(selection->series, name);
    if (axis == selection->series->rank)
        return (gi_interval){0, 1};
    return (gi_interval){selection->first[axis], selection->length[axis]};
}

bool gi_selection_is_spaced(const gi_selection *selection)
{
    for (size_t axis = 0; axis < selection->series->rank; axis++)
        if (selection->series->axes[axis].name != 'Z' && selection->length[axis] > 1)
            return false;
    return true;
}
