#include "io/volume/hyperstack.h"

#include "base/image.h"
#include "base/size.h"
#include "io/volume/calibration.h"
#include "io/volume/slices.h"
#include "io/volume/volume.h"

#include <stdlib.h>
#include <string.h>

typedef struct partial {
    gpuimg_host_volume volume;
    size_t slices; /* read so far */
} partial;

typedef struct hyperstack {
    gi_shared shared;
    gi_stack *stack;
    gi_page_place *places; /* for each page */
    size_t count;          /* of volumes */
    partial *partials;     /* for each of those: what is read, or waits to be written */
    size_t first, end;     /* the pages of the volumes that wait */
} hyperstack;

static void destroy(gi_shared *shared)
{
    hyperstack *h = (hyperstack *)shared;
    for (size_t i = 0; h->partials && i < h->count; i++)
        gpuimg_host_volume_free(&h->partials[i].volume);
    gi_shared_release(&h->stack->shared);
    free(h->partials);
    free(h->places);
    free(h);
}

static gpuimg_status create(const gpuimg_metadata *metadata, const gpuimg_warning_handler *warnings,
                            gi_shared **made, gpuimg_error *error)
{
    hyperstack *h = calloc(1, sizeof *h);
    if (!h)
        return GI_NO_MEMORY(error);
    *made = &h->shared;
    atomic_init(&h->shared.references, 1);
    h->shared.destroy = destroy;
    h->stack = (gi_stack *)gi_shared_retain(metadata->stack);
    h->places = calloc(h->stack->page_count + 1, sizeof *h->places);
    if (!h->places)
        return GI_NO_MEMORY(error);
    GI_TRY(gi_slices_place(h->stack, warnings, h->places, &h->count, error));
    h->partials = calloc(h->count + 1, sizeof *h->partials);
    return h->partials ? GPUIMG_OK : GI_NO_MEMORY(error);
}

static gi_page_place place_of(const hyperstack *h, const gpuimg_image *image)
{
    const gpuimg_metadata *metadata = gi_metadata_of(image);
    return gi_stack_of(metadata) == h->stack && metadata->page < h->stack->page_count
               ? h->places[metadata->page]
               : (gi_page_place){0};
}

static gpuimg_volume geometry_of(const gpuimg_metadata *metadata)
{
    const gi_stack *stack = gi_stack_of(metadata);
    gpuimg_volume geometry = {.axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    gi_calibrate(stack, gi_stack_series_of(stack, metadata->page), metadata->resolution, &geometry);
    return geometry;
}

static gpuimg_status add_slice(const gpuimg_reader *reader, const gpuimg_image *slice,
                               const gpuimg_metadata *metadata, gi_page_place place, partial *p,
                               gpuimg_error *error)
{
    gpuimg_image *samples = &p->volume.samples;
    gpuimg_layout layout = slice->layout;
    GI_TRY(gi_volume_check_limits(reader, (size_t[]){layout.width, layout.height, place.depth, 1},
                                  error));
    layout.height *= place.depth;
    if (!samples->data) {
        GI_TRY(gpuimg_image_alloc(&layout, samples, error));
        GI_TRY(gi_metadata_inherit(samples, metadata, error));
        p->volume.volume = geometry_of(metadata);
        p->volume.volume.slices = place.depth;
    }
    if (!gi_same_storage(&layout, &samples->layout))
        return GI_BAD_FILE(error,
                           "slice %zu differs from the others in size or type; give slices of one "
                           "size and depth",
                           place.slice + 1);
    samples->layout.maxval = (unsigned)gi_max(samples->layout.maxval, layout.maxval);
    for (size_t y = 0; y < slice->layout.height; y++)
        memcpy(gi_row(samples, place.slice * slice->layout.height + y), gi_row(slice, y),
               gi_row_bytes(&layout));
    p->slices++;
    return GPUIMG_OK;
}

/* Moves the page's volume into `volume` if that is now whole. */
static gpuimg_status add_page(const gpuimg_reader *reader, const gpuimg_image *page,
                              gpuimg_host_volume *volume, gpuimg_error *error)
{
    const hyperstack *h = (const hyperstack *)reader->hyperstack;
    const gi_page_place place = place_of(h, page);
    if (place.depth == 0 || (reader->params.dataset && reader->params.dataset != place.volume + 1))
        return GPUIMG_OK;
    gpuimg_layout layout = page->layout;
    gpuimg_image grey = {0};
    layout.channels = 1;
    if (page->layout.channels > 1)
        GI_TRY(gi_slice_of(reader, page, &layout, &grey, error));
    partial *p = &h->partials[place.volume];
    const gpuimg_status status =
        add_slice(reader, grey.data ? &grey : page, page->metadata, place, p, error);
    gpuimg_image_free(&grey);
    if (status == GPUIMG_OK && p->slices == place.depth) {
        *volume = p->volume;
        *p = (partial){0};
    }
    return status;
}

static gpuimg_status read_pages(gpuimg_reader *reader, gpuimg_host_volume *volume,
                                gpuimg_error *error)
{
    const hyperstack *h = (const hyperstack *)reader->hyperstack;
    while (!volume->samples.data) {
        gpuimg_image page;
        GI_TRY(gpuimg_reader_next(reader, &page, error));
        if (!page.data)
            break;
        const gpuimg_status status = add_page(reader, &page, volume, error);
        gpuimg_image_free(&page);
        GI_TRY(status);
    }
    bool is_cut_short = reader->volumes == 0;
    for (size_t i = 0; !volume->samples.data && i < h->count; i++)
        is_cut_short |= h->partials[i].slices > 0;
    if (!volume->samples.data && is_cut_short)
        return GI_BAD_FILE(error, "the pages that were chosen make no whole volume; check the "
                                  "file's axes, and `channel` and `dataset`");
    return GPUIMG_OK;
}

/* Bands that are interleaved in each pixel are data sets, of which gi_stack_read takes one. */
static gpuimg_status begin_reading(gpuimg_reader *reader, gpuimg_error *error)
{
    gpuimg_image first;
    reader->params.keep_wide = false;
    GI_TRY(gi_reader_recognise(reader, error));
    GI_TRY(gpuimg_reader_next(reader, &first, error));
    reader->held = first;
    const gpuimg_metadata *metadata = gi_metadata_of(&first);
    if (!metadata->stack || metadata->bands.count > 0)
        return GPUIMG_OK;
    GI_TRY(create(metadata, &reader->params.warnings, &reader->hyperstack, error));
    const size_t count = ((const hyperstack *)reader->hyperstack)->count;
    if (count > 0 && (reader->params.dataset || reader->params.orbital))
        return gi_volume_choose_set(&reader->params, count, &(size_t){0}, error);
    return GPUIMG_OK;
}

gpuimg_status gi_hyperstack_read(gpuimg_reader *reader, gpuimg_host_volume *volume,
                                 gpuimg_error *error)
{
    if (reader->volumes == 0)
        GI_TRY(begin_reading(reader, error));
    if (reader->hyperstack && ((const hyperstack *)reader->hyperstack)->count > 0)
        return read_pages(reader, volume, error);
    return reader->volumes == 0 ? gi_stack_read(reader, volume, error) : GPUIMG_OK;
}

static bool has_spacing_of_pages(const gpuimg_host_volume *volume)
{
    const gpuimg_volume own = geometry_of(volume->samples.metadata);
    bool is_same = own.unit == volume->volume.unit;
    for (size_t i = 0; i < 3; i++)
        is_same &= own.axes[i][i] == volume->volume.axes[i][i];
    return is_same;
}

bool gi_is_of_hyperstack(const gpuimg_writer *writer, const gpuimg_host_volume *volume)
{
    const gi_stack *stack = gi_stack_of(gi_metadata_of(&volume->samples));
    return stack && &writer->codec->format == gpuimg_format_find("tiff") &&
           (stack->page_count >= 2 * volume->volume.slices || has_spacing_of_pages(volume));
}

static gpuimg_status put_page(gpuimg_writer *writer, const gpuimg_host_volume *volume, size_t page,
                              gpuimg_error *error)
{
    const hyperstack *h = (const hyperstack *)writer->hyperstack;
    gpuimg_metadata metadata = *volume->samples.metadata;
    metadata.page = page;
    gi_stack_place(h->stack, page, metadata.place);
    if (!has_spacing_of_pages(volume))
        metadata.pixel_size = gi_pixel_size_of(&volume->volume);
    gpuimg_image slice = {volume->samples.layout, NULL, volume->samples.stride, &metadata};
    slice.layout.height /= volume->volume.slices;
    slice.data = gi_row(&volume->samples, h->places[page].slice * slice.layout.height);
    return gpuimg_writer_put(writer, &slice, error);
}

gpuimg_status gi_hyperstack_flush(gpuimg_writer *writer, gpuimg_error *error)
{
    hyperstack *h = (hyperstack *)writer->hyperstack;
    for (; h && h->first < h->end; h->first++) {
        const gi_page_place place = h->places[h->first];
        partial *p = &h->partials[place.volume];
        if (place.depth == 0 || !p->volume.samples.data)
            continue;
        GI_TRY(put_page(writer, &p->volume, h->first, error));
        if (++p->slices == place.depth) {
            gpuimg_host_volume_free(&p->volume);
            p->slices = 0;
        }
    }
    return GPUIMG_OK;
}

gpuimg_status gi_hyperstack_write(gpuimg_writer *writer, const gpuimg_host_volume *volume,
                                  gpuimg_error *error)
{
    const gpuimg_metadata *metadata = volume->samples.metadata;
    if (!writer->hyperstack)
        GI_TRY(create(metadata, NULL, &writer->hyperstack, error));
    hyperstack *h = (hyperstack *)writer->hyperstack;
    const gi_page_place place = place_of(h, &volume->samples);
    if (place.depth != volume->volume.slices || h->partials[place.volume].volume.samples.data)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "the volume has no place of its own in the hyperstack; put {frame} in the "
                       "output's name");
    if (metadata->page >= h->end) {
        GI_TRY(gi_hyperstack_flush(writer, error));
        h->first = metadata->page;
    }
    size_t end = metadata->page;
    for (size_t slices = 0; slices < place.depth && end < h->stack->page_count; end++)
        slices += h->places[end].depth > 0 && h->places[end].volume == place.volume;
    if (h->first >= h->end && end - metadata->page == place.depth) {
        for (size_t page = metadata->page; page < end; page++)
            GI_TRY(put_page(writer, volume, page, error));
        return GPUIMG_OK;
    }

    gpuimg_host_volume *copy = &h->partials[place.volume].volume;
    h->first = gi_min(h->first, metadata->page);
    h->end = gi_max(h->end, end);
    copy->volume = volume->volume;
    copy->volume.atoms = NULL;
    copy->volume.atom_count = 0;
    GI_TRY(gi_image_copy(&volume->samples, &copy->samples, error));
    return gi_metadata_inherit(&copy->samples, metadata, error);
}
