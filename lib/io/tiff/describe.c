#include "io/tiff/describe.h"

#include "base/memory.h"
#include "base/size.h"
#include "io/bytes.h"
#include "io/stack/attachments.h"
#include "io/stack/dialects.h"
#include "io/tiff/extra_tags.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    DIRECTORY_SIZE = 4096, /* generously, with a channel's LUT */
};

struct gi_page_extras {
    gi_shared *stack, *extra_tags;
    bool has_no_data;
    double no_data;
};

struct describer {
    const gi_tiff_contents *contents;
    gi_tiff_file *file;
    const gpuimg_warning_handler *warnings;
    gi_stack_dialect dialect;   /* none once it turns out that the pages cannot be described */
    size_t next_series;         /* the page that begins it, in tifffile's dialect */
    const uint8_t *channel_lut; /* of the one channel that was taken from an ImageJ stack */
    uint64_t pixels_end;        /* of the pages so far, in ImageJ's dialect */
};

gi_stack_dialect gi_tiff_choose_dialect(const char *path, const gpuimg_metadata *first)
{
    static const char *const endings[] = {".ome.tif", ".ome.tiff"};
    for (size_t i = 0; path && i < GI_COUNT(endings); i++)
        if (strlen(path) >= strlen(endings[i]) &&
            gi_is_spelling_of(path + strlen(path) - strlen(endings[i]), endings[i]))
            return GI_DIALECT_OME;
    return gi_stack_of(first) ? gi_stack_of(first)->dialect : GI_DIALECT_NONE;
}

gpuimg_status gi_tiff_note_page(gi_tiff_contents *contents, gi_written_page page,
                                const gpuimg_metadata *metadata, const double *no_data,
                                gpuimg_error *error)
{
    const size_t count = contents->count + 1;
    gi_written_page *pages = gi_grow(contents->pages, &contents->capacity, count, sizeof *pages);
    if (!pages)
        return GI_NO_MEMORY(error);
    contents->pages = pages;
    struct gi_page_extras *extras =
        gi_grow(contents->extras, &contents->extras_capacity, count, sizeof *extras);
    if (!extras)
        return GI_NO_MEMORY(error);
    contents->extras = extras;

    page.number = contents->count++;
    page.stack = gi_stack_of(metadata);
    page.source = metadata->page;
    page.resolution = metadata->resolution;
    page.pixel_size = metadata->pixel_size;
    pages[page.number] = page;
    extras[page.number] = (struct gi_page_extras){
        .stack = gi_shared_retain(metadata->stack),
        .extra_tags = gi_shared_retain(metadata->tiff_tags),
        .has_no_data = no_data != NULL,
        .no_data = no_data ? *no_data : 0,
    };
    if (contents->dialect || metadata->tiff_tags || no_data)
        contents->pending_bytes += DIRECTORY_SIZE + gi_extra_tags_size(metadata->tiff_tags);
    return GPUIMG_OK;
}

static void add_description(gi_tiff_additions *additions, char *text)
{
    if (text)
        gi_tiff_add_owned(additions, gi_tiff_text_field(TIFFTAG_IMAGEDESCRIPTION, text));
}

static gpuimg_status describe_imagej(struct describer *describer, gi_tiff_additions *additions,
                                     gpuimg_error *error)
{
    gi_selection selection;
    GI_TRY(gi_select(describer->contents->pages, describer->contents->count, &selection, error));
    char *text = NULL;
    GI_TRY(gi_imagej_write(&selection, &text, error));
    add_description(additions, text);

    /* ImageJ takes the LUT of a single channel from the palette. */
    const gi_interval channels = gi_imagej_channels(&selection);
    if (channels.length == 1 && !selection.is_whole)
        describer->channel_lut = gi_channel_lut(selection.stack, channels.first);

    gi_packed_attachments packed;
    const gpuimg_status status = gi_attachments_write(&selection, &packed, error);
    gi_tiff_add_owned(additions,
                      (gi_tiff_field){GI_TAG_IMAGEJ_SIZES, TIFF_LONG, packed.count, packed.sizes});
    gi_tiff_add_owned(additions,
                      (gi_tiff_field){GI_TAG_IMAGEJ_DATA, TIFF_BYTE, packed.size, packed.bytes});
    return status;
}

/* Matching pages of several files make one series. */
static bool continues_series(const gi_written_page *page)
{
    const gi_written_page *previous = page - 1;
    return gi_pages_match(previous, page) &&
           (previous->stack != page->stack ||
            gi_stack_series_of(page->stack, page->source) ==
                gi_stack_series_of(page->stack, previous->source));
}

static gpuimg_status describe_shaped(struct describer *describer, gi_tiff_additions *additions,
                                     gpuimg_error *error)
{
    const gi_tiff_contents *contents = describer->contents;
    const size_t first = describer->next_series;
    size_t end = first + 1;
    while (end < contents->count && continues_series(&contents->pages[end]))
        end++;
    describer->next_series = end;

    gi_selection selection;
    GI_TRY(gi_select(contents->pages + first, end - first, &selection, error));
    const double *steps = selection.pages->pixel_size.steps;
    if (selection.count > 1 && steps[2] > 0 && steps[2] != steps[0])
        gi_warn(describer->warnings, "tifffile's description holds no spacing along z; end the "
                                     "output's name in .ome.tif to store it");
    char *text = NULL;
    GI_TRY(gi_shaped_write(&selection, &text, error));
    add_description(additions, text);
    return GPUIMG_OK;
}

static gpuimg_status add_no_data(double no_data, gi_tiff_additions *additions, gpuimg_error *error)
{
    locale_t plain = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0);
    if (!plain)
        return GI_NO_MEMORY(error);
    locale_t previous = uselocale(plain);
    char *text = NULL;
    const int length = asprintf(&text, "%.17g", isnan(no_data) ? NAN : no_data);
    uselocale(previous);
    freelocale(plain);
    if (length < 0)
        return GI_NO_MEMORY(error);
    gi_tiff_add_owned(additions, gi_tiff_text_field(GI_TAG_NO_DATA, text));
    return GPUIMG_OK;
}

static gpuimg_status describe_stack(struct describer *describer, size_t page,
                                    gi_tiff_additions *additions, gpuimg_error *error)
{
    const gi_tiff_contents *contents = describer->contents;
    if (describer->dialect == GI_DIALECT_SHAPED && page == describer->next_series)
        return describe_shaped(describer, additions, error);
    if (describer->dialect == GI_DIALECT_IMAGEJ && page == 0)
        return describe_imagej(describer, additions, error);
    if (describer->dialect == GI_DIALECT_OME && page == 0) {
        char *text = NULL;
        GI_TRY(gi_ome_write(contents->pages, contents->count, describer->warnings, &text, error));
        add_description(additions, text);
        if (!text)
            describer->dialect = GI_DIALECT_NONE;
    }
    return GPUIMG_OK;
}

static gpuimg_status amend_page(void *user, size_t number, const gi_tiff_directory *directory,
                                gi_tiff_additions *additions, gpuimg_error *error)
{
    struct describer *describer = user;
    const gi_written_page *page = &describer->contents->pages[number];
    const struct gi_page_extras *extras = &describer->contents->extras[number];
    GI_TRY(describe_stack(describer, number, additions, error));
    /* ImageJ takes uncompressed pages to follow each other, and libtiff puts tags between them. */
    if (describer->dialect == GI_DIALECT_IMAGEJ &&
        gi_tiff_number(describer->file, directory, TIFFTAG_COMPRESSION, 0) == COMPRESSION_NONE)
        GI_TRY(gi_tiff_move_strips(describer->file, directory, &describer->pixels_end, additions,
                                   error));
    if (extras->has_no_data)
        GI_TRY(add_no_data(extras->no_data, additions, error));
    GI_TRY(gi_extra_tags_add(extras->extra_tags, page, additions, error));
    return gi_extra_tags_add_lut(extras->extra_tags, describer->channel_lut, page,
                                 describer->dialect, additions, error);
}

gpuimg_status gi_tiff_describe(const gi_tiff_contents *contents, gi_tiff_file *file,
                               const gpuimg_warning_handler *warnings, gpuimg_error *error)
{
    if (contents->pending_bytes == 0)
        return GPUIMG_OK;
    struct describer describer = {contents, file, warnings, contents->dialect};
    return gi_tiff_amend(file, amend_page, &describer, error);
}

void gi_tiff_contents_free(gi_tiff_contents *contents)
{
    for (size_t i = 0; i < contents->count; i++) {
        gi_shared_release(contents->extras[i].stack);
        gi_shared_release(contents->extras[i].extra_tags);
    }
    free(contents->pages);
    free(contents->extras);
}
