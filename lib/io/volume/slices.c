#include "io/volume/slices.h"

#include "base/convert.h"
#include "base/size.h"
#include "io/volume/volume.h"

#include <stdlib.h>
#include <string.h>

/* A page, with its place in terms of data sets. */
struct plane {
    size_t series;
    size_t set;   /* within the series */
    size_t depth; /* the index along the axis of the slices */
    size_t page;
    gpuimg_axis axis;
};

/* Slices are often saved as a series in time. Returns GPUIMG_AXIS_DEPTH if no axis will do. */
static gpuimg_axis slice_axis(const gpuimg_coordinate *place, bool is_alone)
{
    static const gpuimg_axis axes[] = {GPUIMG_AXIS_DEPTH, GPUIMG_AXIS_TIME, GPUIMG_AXIS_OTHER,
                                       GPUIMG_AXIS_CHANNEL};
    for (size_t i = 0; i < GI_COUNT(axes); i++)
        if (place[axes[i]].length > 1 && (is_alone || axes[i] != GPUIMG_AXIS_CHANNEL))
            return axes[i];
    return GPUIMG_AXIS_DEPTH;
}

static struct plane plane_of(const gi_stack *stack, size_t page, bool is_alone)
{
    gpuimg_coordinate place[GPUIMG_AXIS_BAND];
    gi_stack_place(stack, page, place);
    const gpuimg_axis along = slice_axis(place, is_alone);
    struct plane plane = {place[GPUIMG_AXIS_SERIES].index, 0, place[along].index, page, along};
    for (gpuimg_axis axis = GPUIMG_AXIS_CHANNEL; axis < GPUIMG_AXIS_BAND; axis++)
        if (axis != along)
            plane.set = plane.set * place[axis].length + place[axis].index;
    return plane;
}

static int compare(size_t a, size_t b)
{
    return (a > b) - (a < b);
}

static int compare_sets(const struct plane *a, const struct plane *b)
{
    return a->series != b->series ? compare(a->series, b->series) : compare(a->set, b->set);
}

static int compare_planes(const void *a, const void *b)
{
    const struct plane *x = a;
    const struct plane *y = b;
    if (compare_sets(x, y))
        return compare_sets(x, y);
    return x->depth != y->depth ? compare(x->depth, y->depth) : compare(x->page, y->page);
}

/* Numbers the data sets in the order of their first pages. Returns how many there are. */
static size_t renumber_sets(struct plane *planes, size_t count)
{
    qsort(planes, count, sizeof *planes, compare_planes);
    size_t sets = 0;
    for (size_t start = 0, end = 0; start < count; start = end, sets++) {
        size_t first_page = SIZE_MAX;
        for (; end < count && compare_sets(&planes[start], &planes[end]) == 0; end++)
            first_page = gi_min(first_page, planes[end].page);
        for (size_t i = start; i < end; i++) {
            planes[i].series = 0;
            planes[i].set = first_page;
        }
    }
    qsort(planes, count, sizeof *planes, compare_planes);
    return sets;
}

/* The bands of a pixel that are data sets of their own. */
static size_t count_bands(const gpuimg_metadata *metadata)
{
    return gi_max(metadata->bands.count, 1);
}

static gpuimg_status choose_set(const gpuimg_metadata *first, const gpuimg_read_params *params,
                                size_t sets, size_t *set, gi_slices *slices, gpuimg_error *error)
{
    GI_TRY(gi_volume_choose_set(params, sets * count_bands(first), set, error));
    slices->band = *set % count_bands(first);
    *set /= count_bands(first);
    return GPUIMG_OK;
}

/* Notes the slice of each page in `slices`, or else its volume and slice in `places`. */
static void place_pages(const struct plane *planes, size_t count, size_t set,
                        const gpuimg_warning_handler *warnings, gi_slices *slices,
                        gi_page_place *places)
{
    bool is_even = true;
    bool has_channels = false;
    for (size_t start = 0, end = 0, current = 0; start < count; start = end, current++) {
        while (end < count && planes[end].set == planes[start].set)
            end++;
        for (size_t i = start; i < end && (places || current == set); i++) {
            is_even &= i == start || planes[i].depth == planes[i - 1].depth + 1;
            has_channels |= planes[i].axis == GPUIMG_AXIS_CHANNEL;
            if (places)
                places[planes[i].page] = (gi_page_place){current, i - start, end - start};
            else
                slices->pages[planes[i].page] = slices->count++;
        }
    }
    if (!is_even)
        gi_warn(warnings, "slices are missing between those of this file, so the volume is "
                          "distorted; export the data set as one file");
    if (has_channels)
        gi_warn(warnings, "the file calls its pages channels, and they were taken as slices; if "
                          "they are slices, save it with the axes ZYX");
}

/* Returns how many there are; 0 if there are no axes, as when each slice was saved as a series. */
static size_t list_planes(const gi_stack *stack, bool is_alone, struct plane *planes)
{
    size_t count = 0;
    bool has_axes = false;
    for (size_t page = 0; page < stack->page_count; page++) {
        const gi_series *series = gi_stack_series_of(stack, page);
        if (series) {
            planes[count++] = plane_of(stack, page, is_alone);
            has_axes |= gi_series_planes(series) > 1;
        }
    }
    return has_axes ? count : 0;
}

gpuimg_status gi_slices_place(const gi_stack *stack, const gpuimg_warning_handler *warnings,
                              gi_page_place *places, size_t *volumes, gpuimg_error *error)
{
    struct plane *planes = calloc(stack->page_count + 1, sizeof *planes);
    if (!planes)
        return GI_NO_MEMORY(error);
    const size_t count = list_planes(stack, true, planes);
    *volumes = renumber_sets(planes, count);
    place_pages(planes, count, 0, warnings, NULL, places);
    free(planes);
    return GPUIMG_OK;
}

gpuimg_status gi_slice_of(const gpuimg_reader *reader, const gpuimg_image *page,
                          const gpuimg_layout *grey, gpuimg_image *slice, gpuimg_error *error)
{
    if (page->layout.channels > 1 && reader->params.mode == GPUIMG_READ_VOLUMES)
        gi_warn(&reader->params.warnings, "a volume has one channel, so its slices were made grey; "
                                          "choose one with `channel`");
    return gi_image_convert_to(page, grey, false, slice, error);
}

/* `planes` has space for every page. */
static gpuimg_status choose_planes(const gpuimg_metadata *first, const gpuimg_read_params *params,
                                   bool is_alone, struct plane *planes, gi_slices *slices,
                                   gpuimg_error *error)
{
    const gi_stack *stack = gi_stack_of(first);
    const size_t count = list_planes(stack, is_alone, planes);
    size_t set = 0;
    if (count == 0)
        return choose_set(first, params, 1, &set, slices, error);

    GI_TRY(choose_set(first, params, renumber_sets(planes, count), &set, slices, error));
    slices->page_count = stack->page_count;
    slices->pages = malloc(stack->page_count * sizeof *slices->pages);
    if (!slices->pages)
        return GI_NO_MEMORY(error);
    memset(slices->pages, 0xff, slices->page_count * sizeof *slices->pages);
    place_pages(planes, count, set, &params->warnings, slices, NULL);
    return GPUIMG_OK;
}

gpuimg_status gi_slices_choose(const gpuimg_metadata *first, const gpuimg_read_params *params,
                               bool is_alone, gi_slices *slices, gpuimg_error *error)
{
    gi_slices_free(slices);
    const gi_stack *stack = gi_stack_of(first);
    if (!stack)
        return choose_set(first, params, 1, &(size_t){0}, slices, error);
    struct plane *planes = calloc(stack->page_count, sizeof *planes);
    if (!planes)
        return GI_NO_MEMORY(error);
    const gpuimg_status status = choose_planes(first, params, is_alone, planes, slices, error);
    free(planes);
    return status;
}

bool gi_slices_find(const gi_slices *slices, const gpuimg_metadata *metadata, size_t *number)
{
    const gpuimg_coordinate band = gpuimg_metadata_coordinate(metadata, GPUIMG_AXIS_BAND);
    if (band.length > 1 && band.index != slices->band)
        return false;
    if (!slices->pages)
        return true;
    *number = metadata->page < slices->page_count ? slices->pages[metadata->page] : SIZE_MAX;
    return *number != SIZE_MAX;
}

void gi_slices_free(gi_slices *slices)
{
    free(slices->pages);
    *slices = (gi_slices){0};
}
