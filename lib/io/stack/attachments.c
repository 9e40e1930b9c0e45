#include "io/stack/attachments.h"

#include "base/size.h"
#include "base/status.h"

#include <stdlib.h>
#include <string.h>

/* Four letters each, as a number. */
enum {
    MAGIC = 0x494a494a,      /* IJIJ */
    INFO = 0x696e666f,       /* info: a text */
    LABELS = 0x6c61626c,     /* labl: a text for each plane */
    RANGES = 0x72616e67,     /* rang: one item, with two doubles for each channel */
    LUTS = 0x6c757473,       /* luts: an item for each channel */
    ROI = 0x726f6920,        /* "roi " */
    OVERLAY = 0x6f766572,    /* over: an item for each of its ROIs */
    PROPERTIES = 0x70726f70, /* prop: texts, a key and a value in turn */
};

enum {
    RANGE_SIZE = 2 * sizeof(double),
};

static uint32_t load_word(const uint8_t *bytes, bool is_swapped)
{
    uint32_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return is_swapped ? __builtin_bswap32(word) : word;
}

static void swap_item(uint32_t type, uint8_t *bytes, size_t size)
{
    const bool is_text = type == INFO || type == LABELS || type == PROPERTIES;
    gi_swap_bytes(bytes, size, is_text ? 2 : type == RANGES ? sizeof(double) : 1);
}

static bool unpack(const gi_packed_attachments *packed, gi_stack *stack)
{
    uint8_t *bytes = stack->attachment_bytes;
    const size_t header_size = packed->sizes[0];
    if (header_size < 4 || header_size > packed->size)
        return false;
    const bool is_swapped = load_word(bytes, false) != MAGIC;
    if (load_word(bytes, is_swapped) != MAGIC)
        return false;

    size_t at = header_size;
    for (size_t run = 4; run + 8 <= header_size; run += 8) {
        const uint32_t type = load_word(bytes + run, is_swapped);
        for (uint32_t left = load_word(bytes + run + 4, is_swapped); left > 0; left--) {
            const size_t index = stack->attachment_count + 1;
            if (index == packed->count || packed->sizes[index] > packed->size - at)
                return false;
            const gi_attachment item = {type, packed->sizes[index], bytes + at};
            if (is_swapped)
                swap_item(type, bytes + at, item.size);
            stack->attachments[stack->attachment_count++] = item;
            at += item.size;
        }
    }
    return true;
}

gpuimg_status gi_attachments_read(const gi_packed_attachments *packed, gi_stack *stack,
                                  const gpuimg_warning_handler *warnings, gpuimg_error *error)
{
    if (packed->count > 0 && packed->size > 0) {
        stack->attachments = calloc(packed->count, sizeof *stack->attachments);
        stack->attachment_bytes = malloc(packed->size);
        if (!stack->attachments || !stack->attachment_bytes)
            return GI_NO_MEMORY(error);
        memcpy(stack->attachment_bytes, packed->bytes, packed->size);
        if (unpack(packed, stack))
            return GPUIMG_OK;
    }
    stack->attachment_count = 0;
    gi_warn(warnings, "ImageJ's LUTs, labels and Info are damaged, and were left out; the pixels "
                      "are not affected");
    return GPUIMG_OK;
}

/* The first run of items of a type. */
static gi_interval find_run(const gi_stack *stack, uint32_t type)
{
    gi_interval run = {0};
    while (run.first < stack->attachment_count && stack->attachments[run.first].type != type)
        run.first++;
    while (run.first + run.length < stack->attachment_count &&
           stack->attachments[run.first + run.length].type == type)
        run.length++;
    return run;
}

const uint8_t *gi_channel_lut(const gi_stack *stack, size_t channel)
{
    const gi_interval run = find_run(stack, LUTS);
    const gi_attachment *item =
        channel < run.length ? &stack->attachments[run.first + channel] : NULL;
    return item && item->size == GI_LUT_SIZE ? item->bytes : NULL;
}

bool gi_channel_range(const gi_stack *stack, size_t channel, double range[2])
{
    const gi_interval run = find_run(stack, RANGES);
    if (run.length == 0 || channel >= stack->attachments[run.first].size / RANGE_SIZE)
        return false;
    memcpy(range, stack->attachments[run.first].bytes + channel * RANGE_SIZE, RANGE_SIZE);
    return true;
}

gi_interval gi_imagej_channels(const gi_selection *selection)
{
    const unsigned samples = selection->pages->samples;
    if (selection->series->samples_are_channels)
        return (gi_interval){0, samples == selection->stack->pages->samples ? samples : 0};
    const gi_interval channels = gi_selection_interval(selection, 'C');
    return selection->is_ordered || channels.length == 1 ? channels : (gi_interval){0};
}

/* Returns whether an item other than a label still holds, maybe in part. */
static bool update(const gi_selection *selection, size_t place_in_run, gi_attachment *item)
{
    const gi_interval channels = gi_imagej_channels(selection);
    switch (item->type) {
    case INFO:
    case PROPERTIES:
        return true;
    case LABELS:
        return false;
    case LUTS:
        return place_in_run >= channels.first && place_in_run - channels.first < channels.length &&
               selection->pages->samples == selection->stack->pages->samples;
    case RANGES:
        if (channels.length == 0 || item->size / RANGE_SIZE < channels.first + channels.length)
            return false;
        item->bytes += channels.first * RANGE_SIZE;
        item->size = channels.length * RANGE_SIZE;
        return selection->effect <= GPUIMG_EFFECT_KEEPS_UNITS;
    case ROI:
    case OVERLAY:
        return selection->is_whole;
    default:
        return selection->is_whole && selection->effect == GPUIMG_EFFECT_COPIES;
    }
}

/* Each page has the label of its own plane, from whichever file it came. Returns their number. */
static size_t choose_labels(const gi_selection *selection, gi_attachment *labels)
{
    const gi_stack *stack = NULL;
    gi_interval run = {0};
    bool has_any = false;
    for (size_t i = 0; i < selection->count; i++) {
        const gi_written_page *page = &selection->pages[i];
        labels[i] = (gi_attachment){LABELS, 0, (const uint8_t *)""};
        if (!page->stack || !gi_stack_series_of(page->stack, page->source))
            continue;
        if (page->stack != stack)
            run = find_run(stack = page->stack, LABELS);
        const size_t plane = stack->pages[page->source].plane;
        if (plane < run.length)
            labels[i] = stack->attachments[run.first + plane];
        has_any |= labels[i].size > 0;
    }
    return has_any ? selection->count : 0;
}

static size_t choose(const gi_selection *selection, gi_attachment *items)
{
    const gi_stack *stack = selection->stack;
    size_t count = choose_labels(selection, items);
    for (size_t i = 0, run_start = 0; i < stack->attachment_count; i++) {
        if (stack->attachments[i].type != stack->attachments[run_start].type)
            run_start = i;
        items[count] = stack->attachments[i];
        count += update(selection, i - run_start, &items[count]);
    }
    return count;
}

static gpuimg_status pack(const gi_attachment *items, size_t count, gi_packed_attachments *packed,
                          gpuimg_error *error)
{
    size_t header_size = 4;
    for (size_t i = 0; i < count; i++) {
        header_size += i == 0 || items[i].type != items[i - 1].type ? 8 : 0;
        packed->size += items[i].size;
    }
    packed->size += header_size;
    packed->count = count + 1;
    packed->sizes = malloc(packed->count * sizeof *packed->sizes);
    uint32_t *words = calloc(gi_divide_up(packed->size, 4), 4);
    packed->bytes = (uint8_t *)words;
    if (!packed->sizes || !words)
        return GI_NO_MEMORY(error);

    *words = MAGIC;
    packed->sizes[0] = (uint32_t)header_size;
    uint8_t *next = packed->bytes + header_size;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || items[i].type != items[i - 1].type) {
            words[1] = items[i].type;
            words += 2;
        }
        ++*words;
        packed->sizes[i + 1] = (uint32_t)items[i].size;
        next = mempcpy(next, items[i].bytes, items[i].size);
    }
    return GPUIMG_OK;
}

gpuimg_status gi_attachments_write(const gi_selection *selection, gi_packed_attachments *packed,
                                   gpuimg_error *error)
{
    *packed = (gi_packed_attachments){0};
    gi_attachment *items =
        calloc(selection->count + selection->stack->attachment_count, sizeof *items);
    if (!items)
        return GI_NO_MEMORY(error);
    const size_t count = choose(selection, items);
    const gpuimg_status status = count > 0 ? pack(items, count, packed, error) : GPUIMG_OK;
    free(items);
    return status;
}
