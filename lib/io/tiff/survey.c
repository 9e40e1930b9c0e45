#include "io/tiff/survey.h"

#include "base/size.h"
#include "io/stack/attachments.h"
#include "io/stack/dialects.h"

#include <stdlib.h>

enum {
    MAX_DESCRIPTIONS = 4, /* of one page that are looked at */
    MAX_IMPLIED_PAGES = 1 << 24,
    SHORTEST_PLANE_PART = 16, /* fewer bytes after a plane are padding */
};

struct surveyor {
    gi_tiff_file *file;
    const gi_tiff_directory *first;
    const gpuimg_warning_handler *warnings;
    gi_stack *stack;
    bool is_cut; /* the chain of directories leads out of the file */
    gpuimg_error *error;
};

gpuimg_status gi_tiff_description(gi_tiff_file *file, const gi_tiff_directory *directory,
                                  gi_stack_dialect dialect, char **text, gpuimg_error *error)
{
    *text = NULL;
    for (size_t i = 0, seen = 0; i < directory->count && seen < MAX_DESCRIPTIONS && !*text; i++) {
        const gi_tiff_entry *entry = &directory->entries[i];
        if (entry->tag != TIFFTAG_IMAGEDESCRIPTION || gi_tiff_type_size(entry->type) != 1)
            continue;
        gi_tiff_field field;
        GI_TRY(gi_tiff_load(file, entry, &field, error));
        char *found = field.values;
        if (found && *found && gi_dialect_of(found) == dialect)
            *text = found;
        else
            free(found);
        seen++;
    }
    return GPUIMG_OK;
}

bool gi_tiff_loops(const gi_tiff_directory *directory, uint64_t first_offset)
{
    return directory->next == directory->offset || directory->next == first_offset;
}

static gi_stack_page page_of(const struct surveyor *s, const gi_tiff_directory *directory)
{
    gi_tiff_file *file = s->file;
    const uint64_t samples = gi_tiff_number(file, directory, TIFFTAG_SAMPLESPERPIXEL, 1);
    const uint64_t planes = gi_tiff_number(file, directory, TIFFTAG_PLANARCONFIG, 0);
    const uint64_t kind = gi_tiff_number(file, directory, TIFFTAG_SUBFILETYPE, 0);
    return (gi_stack_page){
        .width = (uint32_t)gi_tiff_number(file, directory, TIFFTAG_IMAGEWIDTH, 0),
        .height = (uint32_t)gi_tiff_number(file, directory, TIFFTAG_IMAGELENGTH, 0),
        .samples = (uint16_t)samples,
        .is_planar = samples > 1 && planes == PLANARCONFIG_SEPARATE,
        .is_signed = gi_tiff_number(file, directory, TIFFTAG_SAMPLEFORMAT, 0) == SAMPLEFORMAT_INT,
        .is_reduced = (kind & FILETYPE_REDUCEDIMAGE) && directory->offset != s->first->offset,
    };
}

/* Directories that together are larger than the file overlap, as they do in a loop. */
static gpuimg_status list_pages(struct surveyor *s, gi_tiff_directory *directory)
{
    for (uint64_t bytes = 0; gi_tiff_has_next(s->file, directory);) {
        GI_TRY(gi_tiff_next_directory(s->file, directory, s->error));
        bytes += directory->link - directory->offset;
        if (bytes > s->file->size)
            return GI_BAD_FILE(s->error, "the TIFF is damaged: its pages form a loop");
        GI_TRY(gi_stack_add_page(s->stack, page_of(s, directory), s->error));
        if (gi_tiff_loops(directory, s->first->offset))
            return GPUIMG_OK;
    }
    s->is_cut = directory->next != 0;
    return GPUIMG_OK;
}

/* The bytes of the first page, if they are stored as they are and in one piece; otherwise 0. */
static gpuimg_status measure_first_page(const struct surveyor *s, uint64_t start, size_t *size)
{
    const gi_stack_page *page = s->stack->pages;
    const uint64_t bits = gi_tiff_number(s->file, s->first, TIFFTAG_BITSPERSAMPLE, 1);
    if (gi_tiff_number(s->file, s->first, TIFFTAG_COMPRESSION, 1) != COMPRESSION_NONE ||
        gi_tiff_find(s->first, TIFFTAG_TILEWIDTH) || bits % 8 != 0 || bits > 64 || start == 0 ||
        !gi_checked_mul((size_t)page->width * page->height, page->samples * bits / 8, size))
        *size = 0;

    gi_tiff_field strips;
    GI_TRY(gi_tiff_load(s->file, gi_tiff_find(s->first, TIFFTAG_STRIPOFFSETS), &strips, s->error));
    for (size_t i = 0; i < strips.count; i++)
        if (gi_tiff_value(&strips, i) - start >= *size)
            *size = 0;
    free(strips.values);
    return GPUIMG_OK;
}

/* The bytes from `start` to the end of the file, or to the first tags that lie after it. */
static uint64_t bytes_for_planes(const struct surveyor *s, uint64_t start)
{
    uint64_t end = s->file->size;
    if (s->first->offset > start)
        end = s->first->offset;
    if (s->first->next > start && s->first->next < end)
        end = s->first->next;
    for (size_t i = 0; i < s->first->count; i++)
        if (s->first->entries[i].position > start && s->first->entries[i].position < end)
            end = s->first->entries[i].position;
    return end > start ? end - start : 0;
}

/*
 * ImageJ and tifffile store all planes in one piece behind the first directory. The other
 * directories come last, and are left out of a file above 4 GiB.
 */
static gpuimg_status imply_pages(const struct surveyor *s, size_t declared, uint64_t *page_step)
{
    gi_stack *stack = s->stack;
    if (declared <= stack->page_count || (stack->page_count > 1 && !s->is_cut))
        return GPUIMG_OK;
    const uint64_t start = gi_tiff_number(s->file, s->first, TIFFTAG_STRIPOFFSETS, 0);
    size_t size = 0;
    GI_TRY(measure_first_page(s, start, &size));
    const uint64_t capacity = bytes_for_planes(s, start);
    if (size == 0 || capacity / size < declared) {
        const bool ends_in_planes = size > 0 && start + capacity == s->file->size &&
                                    capacity > size &&
                                    capacity - size >= gi_min(size, SHORTEST_PLANE_PART);
        return ends_in_planes
                   ? GI_BAD_FILE(s->error, "the file is truncated: it ends in image %zu of %zu",
                                 (size_t)(capacity / size + 1), declared)
                   : GPUIMG_OK;
    }
    if (declared > MAX_IMPLIED_PAGES)
        return GI_BAD_FILE(s->error, "the stack has %zu images; at most %d are supported", declared,
                           MAX_IMPLIED_PAGES);
    if (s->is_cut)
        gi_warn(s->warnings, "the TIFF is cut short, but all its pixels are there; copy it again");
    for (stack->page_count = 1; stack->page_count < declared;)
        GI_TRY(gi_stack_add_page(stack, stack->pages[0], s->error));
    *page_step = size;
    return GPUIMG_OK;
}

static gpuimg_status read_attachments(const struct surveyor *s)
{
    gi_tiff_field sizes;
    gi_tiff_field data;
    GI_TRY(gi_tiff_load(s->file, gi_tiff_find(s->first, GI_TAG_IMAGEJ_SIZES), &sizes, s->error));
    gpuimg_status status =
        gi_tiff_load(s->file, gi_tiff_find(s->first, GI_TAG_IMAGEJ_DATA), &data, s->error);
    if (sizes.values && data.values) {
        const gi_packed_attachments packed = {
            sizes.values, sizes.type == TIFF_LONG ? sizes.count : 0, data.values, data.count};
        status = gi_attachments_read(&packed, s->stack, s->warnings, s->error);
    }
    free(sizes.values);
    free(data.values);
    return status;
}

/* Each series has its description on its first page. Pages with none join a plain series. */
static gpuimg_status read_shaped_series(const struct surveyor *s, const char *first_description,
                                        gi_tiff_directory *directory)
{
    gi_stack *stack = s->stack;
    size_t page = 0;
    GI_TRY(gi_shaped_read(first_description, stack, &page, s->warnings, s->error));
    directory->next = s->first->offset;
    uint64_t bytes = 0;
    for (size_t i = 0; page < stack->page_count; i++) {
        GI_TRY(gi_tiff_next_directory(s->file, directory, s->error));
        page += i == page && stack->pages[page].is_reduced;
        if (i < page)
            continue;
        /* Pages may share one description, which must not make the model larger than the file. */
        const gi_tiff_entry *entry = gi_tiff_find(directory, TIFFTAG_IMAGEDESCRIPTION);
        bytes += entry ? gi_min(entry->count, s->file->size) : 0;
        char *text = NULL;
        if (bytes / 16 <= s->file->size)
            GI_TRY(gi_tiff_description(s->file, directory, GI_DIALECT_SHAPED, &text, s->error));
        const gpuimg_status status = gi_shaped_read(text, stack, &page, s->warnings, s->error);
        free(text);
        GI_TRY(status);
    }
    return GPUIMG_OK;
}

/* `directory` is for this function's use. */
static gpuimg_status read_stack(struct surveyor *s, const char *text, gi_tiff_directory *directory,
                                uint64_t *page_step)
{
    gi_stack *stack = s->stack;
    directory->next = s->first->offset;
    GI_TRY(list_pages(s, directory));
    if (stack->page_count == 0)
        return gi_tiff_read_failed(s->file, s->error);
    /* Where the chain is cut, the reader will tell of that, and the rest would only confuse. */
    const gpuimg_warning_handler *warnings = s->is_cut ? NULL : s->warnings;
    switch (stack->dialect) {
    case GI_DIALECT_OME:
        return gi_ome_read(text, stack, warnings, s->error);
    case GI_DIALECT_IMAGEJ:
        GI_TRY(imply_pages(s, gi_imagej_declared_pages(text, stack->pages), page_step));
        GI_TRY(gi_imagej_read(text, stack, warnings, s->error));
        return read_attachments(s);
    default:
        /* Nothing says whether more series followed a cut. */
        stack->lacks_pages = s->is_cut;
        s->warnings = warnings;
        if (!s->is_cut)
            GI_TRY(imply_pages(s, gi_shaped_declared_pages(text, stack->pages), page_step));
        return read_shaped_series(s, text, directory);
    }
}

gpuimg_status gi_tiff_survey_file(gi_tiff_file *file, const gi_tiff_directory *first,
                                  const gpuimg_warning_handler *warnings, gi_tiff_survey *survey,
                                  gpuimg_error *error)
{
    *survey = (gi_tiff_survey){0};
    for (gi_stack_dialect dialect = GI_DIALECT_OME; dialect > GI_DIALECT_NONE; dialect--) {
        char *text = NULL;
        GI_TRY(gi_tiff_description(file, first, dialect, &text, error));
        if (!text)
            continue;
        survey->stack = gi_stack_create(dialect);
        struct surveyor surveyor = {file, first, warnings, survey->stack, .error = error};
        gi_tiff_directory directory = {0};
        const gpuimg_status status =
            survey->stack ? read_stack(&surveyor, text, &directory, &survey->page_step)
                          : GI_NO_MEMORY(error);
        gi_tiff_directory_free(&directory);
        free(text);
        return status;
    }
    return GPUIMG_OK;
}
