/* Reads the pages of a TIFF in turn, and gives each its place in the file's stack. */
#include "base/image.h"
#include "base/size.h"
#include "io/formats.h"
#include "io/orient.h"
#include "io/tiff/extra_tags.h"
#include "io/tiff/page.h"
#include "io/tiff/survey.h"

#include <stdlib.h>
#include <unistd.h>

struct state {
    gi_tiff_file file;
    gi_tiff_survey survey;
    uint64_t first_offset;
    gi_tiff_directory directory;
    size_t page;

    gpuimg_image bands; /* a page of more than 4, until all are given out */
    size_t band;
};

static bool bears_on_pixels(uint16_t tag)
{
    static const uint16_t tags[] = {
        TIFFTAG_BITSPERSAMPLE,       TIFFTAG_STRIPOFFSETS,
        TIFFTAG_STRIPBYTECOUNTS,     TIFFTAG_TILEOFFSETS,
        TIFFTAG_TILEBYTECOUNTS,      TIFFTAG_EXTRASAMPLES,
        TIFFTAG_SAMPLEFORMAT,        TIFFTAG_COLORMAP,
        TIFFTAG_JPEGTABLES,          TIFFTAG_YCBCRCOEFFICIENTS,
        TIFFTAG_REFERENCEBLACKWHITE, GI_TAG_NO_DATA,
    };
    for (size_t i = 0; i < GI_COUNT(tags); i++)
        if (tags[i] == tag)
            return true;
    return false;
}

/* libtiff makes do without any tag that it cannot read. */
static gpuimg_status check_tags(const gpuimg_reader *reader, struct state *state,
                                gpuimg_error *error)
{
    bool is_whole = true;
    for (size_t i = 0; i < state->directory.count; i++) {
        const gi_tiff_entry *entry = &state->directory.entries[i];
        if (gi_tiff_is_whole(&state->file, entry))
            continue;
        is_whole = false;
        state->file.hit_end = bears_on_pixels(entry->tag);
        if (state->file.hit_end)
            return gi_tiff_read_failed(&state->file, error);
    }
    if (!is_whole)
        gi_warn(&reader->params.warnings,
                "the TIFF lacks some of its metadata, but all its pixels are there; copy it again");
    return GPUIMG_OK;
}

static gpuimg_status open_file(gpuimg_reader *reader, gpuimg_error *error)
{
    struct state *state = calloc(1, sizeof *state);
    if (!state)
        return GI_NO_MEMORY(error);
    reader->state = state;
    gi_tiff_file *file = &state->file;
    gi_source *source = &reader->source;
    if (gi_source_remaining(source) == GI_UNKNOWN_SIZE) {
        gi_reader_allow_pixels(reader, reader->params.max_pixels);
        GI_TRY(gi_tiff_use_scratch(file, error));
        GI_TRY(gi_copy_source(source, file->fd, error));
    } else {
        file->fd = source->fd;
        file->base = (uint64_t)lseek(source->fd, 0, SEEK_CUR) - gi_source_buffered(source);
    }
    GI_TRY(gi_tiff_read_header(file, &state->directory, error));
    state->first_offset = state->directory.next;
    GI_TRY(gi_tiff_next_directory(file, &state->directory, error));
    if (!gi_tiff_open(file, "rm"))
        return gi_tiff_read_failed(file, error);
    GI_TRY(check_tags(reader, state, error));
    return gi_tiff_survey_file(file, &state->directory, &reader->params.warnings, &state->survey,
                               error);
}

/* A bad link loses no pixels if it leads back, or if the description misses no page. */
static bool is_last_directory(const gpuimg_reader *reader, struct state *state)
{
    const gi_tiff_directory *directory = &state->directory;
    if (directory->next == 0)
        return true;
    const gi_stack *stack = state->survey.stack;
    const bool has_all =
        gi_stack_series_of(stack, 0) && !stack->lacks_pages && state->page + 1 == stack->page_count;
    if (!has_all && !gi_tiff_loops(directory, state->first_offset))
        return false;
    gi_warn(&reader->params.warnings, "the link after the last page is damaged, and was ignored");
    return true;
}

/* Thumbnails and the levels of a pyramid are not pages. */
static gpuimg_status turn_page(gpuimg_reader *reader, struct state *state, gpuimg_error *error)
{
    gi_tiff_file *file = &state->file;
    if (state->survey.page_step) {
        reader->ended = ++state->page == state->survey.stack->page_count;
        return GPUIMG_OK;
    }
    do {
        reader->ended = is_last_directory(reader, state);
        if (reader->ended)
            return GPUIMG_OK;
        state->page++;
        file->message[0] = '\0';
        GI_TRY(gi_tiff_next_directory(file, &state->directory, error));
        if (!TIFFReadDirectory(file->tiff))
            return gi_tiff_read_failed(file, error);
    } while (gi_tiff_number(file, &state->directory, TIFFTAG_SUBFILETYPE, 0) &
             FILETYPE_REDUCEDIMAGE);
    return check_tags(reader, state, error);
}

static gpuimg_status read_page(const gpuimg_reader *reader, struct state *state,
                               gpuimg_image *image, gpuimg_error *error)
{
    gi_stack *stack = state->survey.stack;
    const gi_series *series = gi_stack_series_of(stack, state->page);
    const gi_stack_dialect dialect = stack ? stack->dialect : GI_DIALECT_NONE;
    const gi_tiff_page page = {
        .file = &state->file,
        .directory = &state->directory,
        .dialect = dialect,
        .has_named_bands = series && dialect == GI_DIALECT_SHAPED && series->samples_are_channels,
        .shift = state->page * state->survey.page_step,
    };
    GI_TRY(gi_tiff_read_page(reader, &page, image, error));

    gpuimg_metadata *metadata = image->metadata;
    metadata->stack = stack ? gi_shared_retain(&stack->shared) : NULL;
    metadata->page = state->page;
    gi_stack_place(stack, state->page, metadata->place);
    GI_TRY(gi_tiff_description(page.file, page.directory, GI_DIALECT_NONE, &metadata->description,
                               error));
    return gi_extra_tags_read(page.file, page.directory, page.dialect, &metadata->tiff_tags, error);
}

static gpuimg_status take_band(struct state *state, gpuimg_image *image, gpuimg_error *error)
{
    const gpuimg_image *bands = &state->bands;
    const size_t count = bands->metadata->bands.count;
    const size_t size = gpuimg_type_size(bands->layout.type);
    gpuimg_layout layout = bands->layout;
    layout.width /= count;
    GI_TRY(gpuimg_image_alloc(&layout, image, error));
    GI_TRY(gi_metadata_inherit(image, bands->metadata, error));
    const gi_walk walk = {
        .origin = (const uint8_t *)bands->data + state->band * size,
        .x_step = (ptrdiff_t)(count * size),
        .y_step = (ptrdiff_t)bands->stride,
    };
    gi_gather(walk, image);
    image->metadata->place[GPUIMG_AXIS_BAND] = (gpuimg_coordinate){state->band, count};
    state->band = (state->band + 1) % count;
    if (state->band == 0)
        gpuimg_image_free(&state->bands);
    return GPUIMG_OK;
}

gpuimg_status gi_tiff_read(gpuimg_reader *reader, gpuimg_image *image, gpuimg_error *error)
{
    const bool is_first = !reader->state;
    if (is_first)
        GI_TRY(open_file(reader, error));
    struct state *state = reader->state;
    if (!state->bands.data) {
        if (!is_first)
            GI_TRY(turn_page(reader, state, error));
        if (state->file.failure)
            return gi_tiff_read_failed(&state->file, error);
        if (reader->ended)
            return GPUIMG_OK;
        GI_TRY(read_page(reader, state, image, error));
        if (image->metadata->bands.count > GI_MAX_CHANNELS) {
            state->bands = *image;
            *image = (gpuimg_image){0};
        }
    }
    if (state->bands.data)
        GI_TRY(take_band(state, image, error));
    const uint64_t orientation =
        gi_tiff_number(&state->file, &state->directory, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
    return gi_orient(image, (unsigned)orientation, error);
}

void gi_tiff_free_read_state(void *state)
{
    struct state *own = state;
    gi_tiff_close(&own->file);
    gi_tiff_directory_free(&own->directory);
    gpuimg_image_free(&own->bands);
    if (own->survey.stack)
        gi_shared_release(&own->survey.stack->shared);
    free(own);
}
