/*
 * Writes OME-XML by editing the source's document, so that what it says of instruments, channels
 * and planes is kept. Pages from any other source start from an empty document.
 */
#include "base/decimal.h"
#include "base/size.h"
#include "base/status.h"
#include "io/stack/dialects.h"
#include "io/stack/xml.h"
#include "io/volume/calibration.h"

#include <stdlib.h>
#include <string.h>

#define PROLOGUE "<?xml version=\"1.0\" encoding=\"UTF-8\"?>"

#define EMPTY_DOCUMENT                                                                     \
    "<OME xmlns=\"http://www.openmicroscopy.org/Schemas/OME/2016-06\" Creator=\"gpuimg\">" \
    "<Image ID=\"Image:0\"><Pixels ID=\"Pixels:0\"/></Image></OME>"

/* An Image element, and the pages that it is to describe. */
struct image {
    gi_xml *xml;
    gi_xml_node *element, *pixels;
    size_t number;
    gi_selection selection;
    bool keeps_axes;       /* otherwise the pages are described as a plain run of slices */
    gi_stack_axis axes[3]; /* the slowest first */
};

static bool can_keep_axes(const gi_selection *selection)
{
    const gi_series *series = selection->series;
    for (size_t i = 0; i < series->rank; i++) {
        const char name = series->axes[i].name;
        if (selection->length[i] > 1 &&
            (!strchr("CZT", name) || gi_series_find_axis(series, name) != i))
            return false;
    }
    /* Planes that the source lacked may stay missing. */
    return selection->is_full || selection->is_whole;
}

static void choose_axes(struct image *image)
{
    const gi_selection *selection = &image->selection;
    const gi_series *series = selection->series;
    image->keeps_axes = can_keep_axes(selection);
    if (!image->keeps_axes) {
        const gi_stack_axis plain[] = {{'T', 1}, {'C', 1}, {'Z', selection->count}};
        memcpy(image->axes, plain, sizeof plain);
        return;
    }
    size_t rank = 0;
    for (const char *name = "TZC"; *name; name++)
        if (gi_series_find_axis(series, *name) == series->rank)
            image->axes[rank++] = (gi_stack_axis){*name, 1};
    for (size_t i = 0; i < series->rank; i++) {
        const char name = series->axes[i].name;
        if (strchr("CZT", name) && gi_series_find_axis(series, name) == i)
            image->axes[rank++] = (gi_stack_axis){name, selection->length[i]};
    }
}

static void set_along(const struct image *image, gi_xml_node *node, const char *const names[3],
                      char axis, size_t count)
{
    gi_xml_set_count(image->xml, node, names[axis == 'C' ? 0 : axis == 'Z' ? 1 : 2], count);
}

static void set_type(const struct image *image)
{
    gi_xml_node *pixels = image->pixels;
    const gi_encoding encoding = image->selection.pages->encoding;
    char type[16];
    snprintf(type, sizeof type, "%sint%u", encoding.kind == GI_UNSIGNED ? "u" : "", encoding.bits);
    const char *name = encoding.kind == GI_FLOAT ? (encoding.bits == 64 ? "double" : "float")
                       : encoding.bits == 1      ? "bit"
                                                 : type;
    /* PixelType is the name of Type before 2009. */
    const char *attribute = gi_xml_get(pixels, "PixelType") ? "PixelType" : "Type";
    const char *old = gi_xml_get(pixels, attribute);
    if (!old || strcmp(old, name) != 0 || image->selection.effect > GPUIMG_EFFECT_SELECTS)
        gi_xml_set(image->xml, pixels, "SignificantBits", NULL);
    gi_xml_set(image->xml, pixels, attribute, name);
    if (gi_xml_get(pixels, "BigEndian"))
        gi_xml_set(image->xml, pixels, "BigEndian", encoding.big_endian ? "true" : "false");
}

static void set_sizes(const struct image *image)
{
    static const char *const sizes[] = {"SizeC", "SizeZ", "SizeT"};
    const gi_written_page *page = image->selection.pages;
    char order[] = "XY???";
    for (size_t i = 0; i < 3; i++) {
        const gi_stack_axis axis = image->axes[i];
        order[4 - i] = axis.name;
        set_along(image, image->pixels, sizes, axis.name,
                  axis.length * (axis.name == 'C' ? page->samples : 1));
    }
    gi_xml_set(image->xml, image->pixels, "DimensionOrder", order);
    gi_xml_set_count(image->xml, image->pixels, "SizeX", page->width);
    gi_xml_set_count(image->xml, image->pixels, "SizeY", page->height);
    if (gi_xml_get(image->pixels, "Interleaved"))
        gi_xml_set(image->xml, image->pixels, "Interleaved",
                   page->samples > 1 && !page->is_planar ? "true" : "false");
    if (!image->keeps_axes && !gi_selection_is_spaced(&image->selection)) {
        gi_xml_set(image->xml, image->pixels, "PhysicalSizeZ", NULL);
        gi_xml_set(image->xml, image->pixels, "PhysicalSizeZUnit", NULL);
    }
}

static void set_positive(const struct image *image, const char *attribute, double number)
{
    char text[GI_FLOAT_TEXT_SIZE];
    gi_print_float(text, (float)number);
    if (gi_length_in(text) > 0)
        gi_xml_set(image->xml, image->pixels, attribute, text);
}

/* OME's lengths are in micrometres by default. */
static void set_pixel_size(const struct image *image, gi_pixel_size size)
{
    static const char *const names[][2] = {{"PhysicalSizeX", "PhysicalSizeXUnit"},
                                           {"PhysicalSizeY", "PhysicalSizeYUnit"},
                                           {"PhysicalSizeZ", "PhysicalSizeZUnit"}};
    for (size_t i = 0; i < GI_COUNT(names); i++) {
        if (!(size.steps[i] > 0) || (i == 2 && image->selection.count == 1))
            continue;
        set_positive(image, names[i][0], size.steps[i] * (size.unit > 0 ? size.unit * 1e6 : 1));
        gi_xml_set(image->xml, image->pixels, names[i][1], size.unit > 0 ? NULL : "pixel");
    }
}

/* For a source in ImageJ's dialect. OME's times are in seconds by default. */
static void translate_calibration(const struct image *image)
{
    const gi_selection *selection = &image->selection;
    gpuimg_volume volume = {0};
    gi_calibrate(selection->stack, selection->series, selection->pages->resolution, &volume);
    if (gi_selection_interval(selection, 'Z').length == 1)
        volume.axes[2][2] = 0;
    if (volume.unit > 0)
        set_pixel_size(image, gi_pixel_size_of(&volume));
    set_positive(image, "TimeIncrement", selection->series->interval);
}

/* The Channel elements stay if they are one to a plane, and the pages' channels are among them. */
static void update_channels(const struct image *image)
{
    const gi_selection *selection = &image->selection;
    const gi_series *series = selection->series;
    const size_t axis = gi_series_find_axis(series, 'C');
    const gi_interval span = gi_selection_interval(selection, 'C');
    size_t count = 0;
    GI_XML_EACH (channel, image->pixels, "Channel")
        count++;
    const bool are_kept = axis < series->rank && count == series->axes[axis].length &&
                          (image->keeps_axes || span.length == 1);
    size_t index = 0;
    GI_XML_EACH (channel, image->pixels, "Channel") {
        if (!are_kept || index < span.first || index >= span.first + span.length)
            gi_xml_remove(channel);
        index++;
    }

    /* Readers learn the samples of a pixel from these elements, so there must be some. */
    const size_t wanted = image->keeps_axes ? gi_min(span.length, selection->count) : 1;
    for (size_t i = are_kept ? 0 : wanted; i-- > 0;) {
        char id[64];
        snprintf(id, sizeof id, "Channel:%zu:%zu", image->number, i);
        gi_xml_set(image->xml,
                   gi_xml_insert(image->xml, image->pixels, image->pixels->first, "Channel"), "ID",
                   id);
    }
    GI_XML_EACH (channel, image->pixels, "Channel")
        gi_xml_set_count(image->xml, channel, "SamplesPerPixel", selection->pages->samples);
}

static void update_planes(const struct image *image)
{
    static const char *const indices[] = {"TheC", "TheZ", "TheT"};
    GI_XML_EACH (plane, image->pixels, "Plane") {
        bool is_kept = image->keeps_axes;
        for (size_t i = 0; i < 3; i++) {
            const gi_interval span = gi_selection_interval(&image->selection, "CZT"[i]);
            const size_t index = gi_count_in(gi_xml_get(plane, indices[i]), 0);
            is_kept &= index >= span.first && index - span.first < span.length;
            gi_xml_set_count(image->xml, plane, indices[i], index - span.first);
        }
        gi_xml_remove_children(plane, "HashSHA1");
        if (!is_kept)
            gi_xml_remove(plane);
    }
}

static size_t plane_of(const struct image *image, size_t i)
{
    return image->keeps_axes ? gi_selection_plane(&image->selection, i) : i;
}

/* One TiffData for each run of pages and planes. None names a file, so it may be renamed. */
static void list_pages(const struct image *image)
{
    static const char *const firsts[] = {"FirstC", "FirstZ", "FirstT"};
    const gi_selection *selection = &image->selection;
    gi_xml_remove_children(image->pixels, "TiffData");
    gi_xml_remove_children(image->pixels, "BinData");
    gi_xml_remove_children(image->pixels, "MetadataOnly");
    gi_xml_node *next = gi_xml_child(image->pixels, "Plane");
    for (size_t i = 0, count = 0; i < selection->count; i += count) {
        size_t plane = plane_of(image, i);
        for (count = 1; i + count < selection->count; count++)
            if (plane_of(image, i + count) != plane + count ||
                selection->pages[i + count].number != selection->pages[i].number + count)
                break;
        gi_xml_node *data = gi_xml_insert(image->xml, image->pixels, next, "TiffData");
        gi_xml_set_count(image->xml, data, "IFD", selection->pages[i].number);
        gi_xml_set_count(image->xml, data, "PlaneCount", count);
        for (size_t axis = 3; axis-- > 0; plane /= image->axes[axis].length)
            set_along(image, data, firsts, image->axes[axis].name,
                      plane % image->axes[axis].length);
    }
}

/* The changes to the Image elements that affect the rest of the document. */
struct outcome {
    bool is_impossible;
    bool merges_axes;   /* some that OME has no name for */
    bool is_cut;        /* the planes of some series are numbered anew */
    bool breaks_modulo; /* an axis that is folded into another is no longer whole */
};

static gpuimg_status update_image(struct image *image, const gi_written_page *pages, size_t count,
                                  struct outcome *outcome, gpuimg_error *error)
{
    gi_selection *selection = &image->selection;
    GI_TRY(gi_select(pages, count, selection, error));
    outcome->is_impossible |= !selection->is_uniform;
    image->pixels = gi_xml_child(image->element, "Pixels");
    choose_axes(image);
    for (size_t i = 0; i < selection->series->rank; i++) {
        const gi_stack_axis axis = selection->series->axes[i];
        outcome->merges_axes |= selection->is_full && !image->keeps_axes &&
                                selection->length[i] > 1 && selection->length[i] < count;
        const bool is_cut = !image->keeps_axes || selection->length[i] < axis.length;
        outcome->is_cut |= is_cut;
        outcome->breaks_modulo |= is_cut && axis.modulo > 1;
    }
    if (selection->stack && selection->stack->dialect == GI_DIALECT_IMAGEJ)
        translate_calibration(image);
    set_pixel_size(image, pages->pixel_size);
    set_type(image);
    set_sizes(image);
    update_channels(image);
    update_planes(image);
    list_pages(image);
    return GPUIMG_OK;
}

static uint32_t series_of(const gi_written_page *page)
{
    return gi_stack_series_of(page->stack, page->source) ? page->stack->pages[page->source].series
                                                         : GI_NO_SERIES;
}

static int compare_pages(const void *a, const void *b)
{
    const gi_written_page *x = a;
    const gi_written_page *y = b;
    if (series_of(x) != series_of(y))
        return series_of(x) < series_of(y) ? -1 : 1;
    return (x->number > y->number) - (x->number < y->number);
}

/* Gives each Image the pages of its series, or one Image all pages if they are of several files. */
static gpuimg_status update_images(gi_xml *xml, bool is_own, gi_written_page *pages, size_t count,
                                   struct outcome *outcome, gpuimg_error *error)
{
    bool is_one_file = is_own;
    for (size_t i = 0; i < count; i++)
        is_one_file &= pages[i].stack == pages->stack;
    if (is_one_file)
        qsort(pages, count, sizeof *pages, compare_pages);

    size_t number = 0;
    GI_XML_EACH (element, xml->root, "Image") {
        size_t own = 0;
        if (count > 0 && (!is_own || series_of(pages) == number))
            while (own < count && (!is_one_file || series_of(&pages[own]) == number))
                own++;
        struct image image = {.xml = xml, .element = element, .number = number++};
        if (own > 0)
            GI_TRY(update_image(&image, pages, own, outcome, error));
        else
            gi_xml_remove(element);
        pages += own;
        count -= own;
    }
    return GPUIMG_OK;
}

static void remove_void_annotations(const gi_xml *xml, const struct outcome *outcome)
{
    const gi_xml_node *annotations = gi_xml_child(xml->root, "StructuredAnnotations");
    for (gi_xml_node *node = annotations ? annotations->first : NULL; node; node = node->next) {
        const char *kind = gi_xml_get(node, "Namespace");
        const bool is_modulo = gi_xml_child(gi_xml_child(node, "Value"), "Modulo") != NULL;
        if ((kind && strstr(kind, "PyramidResolution")) || (is_modulo && outcome->breaks_modulo))
            gi_xml_remove(node);
    }
    /* Shapes name the planes that they lie in by number. */
    if (outcome->is_cut)
        gi_xml_remove_children(xml->root, "ROI");
}

static bool is_reference(const gi_xml_node *node)
{
    return gi_xml_is(node, "ImageRef") || gi_xml_is(node, "AnnotationRef") ||
           gi_xml_is(node, "ROIRef");
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static gpuimg_status remove_dangling_references(const gi_xml *xml, gpuimg_error *error)
{
    size_t count = 0;
    for (const gi_xml_node *node = xml->root; node; node = gi_xml_following(node))
        count += gi_xml_get(node, "ID") != NULL;
    const char **ids = calloc(count + 1, sizeof *ids);
    if (!ids)
        return GI_NO_MEMORY(error);
    count = 0;
    for (const gi_xml_node *node = xml->root; node; node = gi_xml_following(node))
        if (gi_xml_get(node, "ID") && !is_reference(node))
            ids[count++] = gi_xml_get(node, "ID");
    qsort(ids, count, sizeof *ids, compare_texts);
    for (gi_xml_node *node = xml->root; node; node = gi_xml_following(node)) {
        const char *id = is_reference(node) ? gi_xml_get(node, "ID") : NULL;
        if (id && !bsearch(&id, ids, count, sizeof *ids, compare_texts))
            gi_xml_remove(node);
    }
    free(ids);
    return GPUIMG_OK;
}

/* `pages` is a copy, which this reorders. */
static gpuimg_status write_document(gi_xml *xml, gi_written_page *pages, size_t count,
                                    const gpuimg_warning_handler *warnings, char **description,
                                    gpuimg_error *error)
{
    /* Pages that no series has, such as previews, may come first. */
    size_t first = 0;
    while (first < count && pages[first].stack == pages->stack &&
           series_of(&pages[first]) == GI_NO_SERIES)
        first++;
    const bool is_own = first < count && pages->stack && pages[first].stack == pages->stack &&
                        pages->stack->document;
    first = is_own ? first : 0;
    GI_TRY(gi_xml_parse(is_own ? pages->stack->document : EMPTY_DOCUMENT, xml, error));

    struct outcome outcome = {0};
    GI_TRY(update_images(xml, is_own, pages + first, count - first, &outcome, error));
    if (outcome.is_impossible) {
        gi_warn(warnings, "the pages differ in size or type, so the file has no OME-XML; put "
                          "{frame} in its name to write them apart");
        return GPUIMG_OK;
    }
    if (outcome.merges_axes)
        gi_warn(warnings, "OME has only the axes C, Z and T, so all planes became slices; name the "
                          "axes so, or drop .ome from the output's name");
    gi_xml_set(xml, xml->root, "UUID", NULL);
    remove_void_annotations(xml, &outcome);
    GI_TRY(remove_dangling_references(xml, error));
    return gi_xml_write(xml, PROLOGUE, description, error);
}

gpuimg_status gi_ome_write(const gi_written_page *pages, size_t count,
                           const gpuimg_warning_handler *warnings, char **description,
                           gpuimg_error *error)
{
    *description = NULL;
    gi_written_page *copy = malloc(count * sizeof *copy);
    if (!copy)
        return GI_NO_MEMORY(error);
    memcpy(copy, pages, count * sizeof *copy);
    gi_xml xml = {0};
    const gpuimg_status status = write_document(&xml, copy, count, warnings, description, error);
    gi_xml_free(&xml);
    free(copy);
    return status;
}
