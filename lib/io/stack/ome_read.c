/* OME-XML: each Image is a series, whose TiffData elements say which page holds which plane. */
#include "base/size.h"
#include "base/status.h"
#include "io/stack/dialects.h"
#include "io/stack/xml.h"
#include "io/volume/calibration.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MICROMETRE 1e-6

struct document {
    gi_stack *stack;
    const gi_xml_node *root;
    const char *own_id; /* of this file among those of a set; NULL if it is alone */
    size_t visits;      /* to pages, by all TiffData elements so far */
    bool is_unsound;
};

/* A file is named by its UUID, or failing that by its name. */
static const char *file_id(const gi_xml_node *tiff_data)
{
    const gi_xml_node *uuid = gi_xml_child(tiff_data, "UUID");
    return gi_xml_text(uuid) ? gi_xml_text(uuid) : gi_xml_get(uuid, "FileName");
}

static bool is_same_id(const char *a, const char *b)
{
    size_t common = 0;
    while (a[common] && a[common] == b[common])
        common++;
    return strchr(" \t", a[common]) && strchr(" \t", b[common]);
}

/* A document that refers to only one file is about this one, whatever it was once called. */
static void find_own_id(struct document *document)
{
    const char *first = NULL;
    for (const gi_xml_node *node = document->root; node; node = gi_xml_following(node)) {
        const char *id = gi_xml_is(node, "TiffData") ? file_id(node) : NULL;
        if (id && first && !is_same_id(id, first)) {
            const char *own = gi_xml_get(document->root, "UUID");
            document->own_id = own ? own : "";
            return;
        }
        first = first ? first : id;
    }
}

static bool is_in_this_file(const struct document *document, const gi_xml_node *tiff_data)
{
    const char *id = file_id(tiff_data);
    return !id || !document->own_id || is_same_id(id, document->own_id);
}

/* SizeC counts samples, of which a page may hold several. */
static size_t samples_per_plane(const struct document *document, const gi_xml_node *pixels)
{
    const gi_xml_node *channel = gi_xml_child(pixels, "Channel");
    const size_t stated = gi_count_in(gi_xml_get(channel, "SamplesPerPixel"), 1);
    const gi_xml_node *data = gi_xml_child(pixels, "TiffData");
    const size_t page = gi_count_in(gi_xml_get(data, "IFD"), 0);
    const gi_stack *stack = document->stack;
    return stated > 1 || page >= stack->page_count ? stated : stack->pages[page].samples;
}

static size_t count_along(const gi_xml_node *node, const char *prefix, char axis, size_t otherwise)
{
    char attribute[16];
    snprintf(attribute, sizeof attribute, "%s%c", prefix, axis);
    return gi_count_in(gi_xml_get(node, attribute), otherwise);
}

static bool read_axes(const struct document *document, const gi_xml_node *pixels, gi_series *series)
{
    const char *order = gi_xml_get(pixels, "DimensionOrder");
    order = order ? order : "XYCZT";
    if (strlen(order) != 5 || !strchr(order + 2, 'C') || !strchr(order + 2, 'Z') ||
        !strchr(order + 2, 'T'))
        return false;
    series->rank = 3;
    for (size_t i = 0; i < series->rank; i++) {
        const char name = order[4 - i];
        const size_t length = count_along(pixels, "Size", name, 1);
        const size_t samples = name == 'C' ? samples_per_plane(document, pixels) : 1;
        series->axes[i] =
            (gi_stack_axis){name, samples && length % samples == 0 ? length / samples : length};
    }
    return gi_series_planes(series) > 0;
}

static void read_spacing(const gi_xml_node *pixels, gi_series *series)
{
    static const char *const attributes[3][2] = {{"PhysicalSizeX", "PhysicalSizeXUnit"},
                                                 {"PhysicalSizeY", "PhysicalSizeYUnit"},
                                                 {"PhysicalSizeZ", "PhysicalSizeZUnit"}};
    for (size_t i = 0; i < 3; i++) {
        const char *unit = gi_xml_get(pixels, attributes[i][1]);
        series->spacing[i] = gi_length_in(gi_xml_get(pixels, attributes[i][0]));
        series->units[i] = unit ? gi_metres_in(unit, strlen(unit)) : MICROMETRE;
    }
}

/* The length of a ModuloAlong element's axis: its labels, or the steps from start to end. */
static size_t modulo_length(const gi_xml_node *along)
{
    size_t labels = 0;
    GI_XML_EACH (label, along, "Label")
        labels++;
    double ends[2] = {0};
    for (size_t i = 0; i < 2; i++) {
        const char *text = gi_xml_get(along, i ? "End" : "Start");
        if (!text)
            return labels;
        ends[i] = *text == '-' ? -gi_length_in(text + 1) : gi_length_in(text);
    }
    const double step = gi_length_in(gi_xml_get(along, "Step"));
    const double steps = round((ends[1] - ends[0]) / (step > 0 ? step : 1));
    return steps >= 0 && steps < UINT32_MAX ? (size_t)steps + 1 : 0;
}

/* A Modulo annotation folds angles, lifetimes, tiles or the like into Z, C or T. */
static void read_modulo(const gi_xml_node *modulo, gi_series *series)
{
    for (size_t i = 0; i < series->rank; i++) {
        char name[16];
        snprintf(name, sizeof name, "ModuloAlong%c", series->axes[i].name);
        const size_t length = modulo_length(gi_xml_child(modulo, name));
        if (length > 0 && series->axes[i].length % length == 0)
            series->axes[i].modulo = length;
    }
}

static void read_annotations(const struct document *document, const gi_xml_node *image,
                             gi_series *series)
{
    if (!gi_xml_child(image, "AnnotationRef"))
        return;
    GI_XML_EACH (annotation, gi_xml_child(document->root, "StructuredAnnotations"),
                 "XMLAnnotation") {
        const gi_xml_node *modulo = gi_xml_child(gi_xml_child(annotation, "Value"), "Modulo");
        const char *id = gi_xml_get(annotation, "ID");
        if (!modulo || !id)
            continue;
        GI_XML_EACH (reference, image, "AnnotationRef")
            if (gi_xml_get(reference, "ID") && strcmp(gi_xml_get(reference, "ID"), id) == 0)
                read_modulo(modulo, series);
    }
}

/* `data` is NULL where there is no TiffData, which is read as one with no attributes. */
static void assign_pages(struct document *document, const gi_xml_node *data,
                         const gi_series *series)
{
    gi_stack *stack = document->stack;
    size_t plane = 0;
    for (size_t i = 0; i < series->rank; i++) {
        const size_t first = count_along(data, "First", series->axes[i].name, 0);
        if (first >= series->axes[i].length) {
            document->is_unsound = true;
            return;
        }
        plane = plane * series->axes[i].length + first;
    }
    /* NumPlanes is the name of PlaneCount before 2009. */
    size_t count =
        gi_count_in(gi_xml_get(data, "NumPlanes"), gi_xml_get(data, "IFD") ? 1 : SIZE_MAX);
    count = gi_count_in(gi_xml_get(data, "PlaneCount"), count);
    count = gi_min(count, gi_series_planes(series) - plane);

    size_t page = gi_count_in(gi_xml_get(data, "IFD"), 0);
    for (; count > 0 && page < stack->page_count; count--, page++, plane++) {
        /* A page seldom holds two planes, and the limit keeps the time linear in the file. */
        if (++document->visits > 16 * stack->page_count) {
            document->is_unsound = true;
            return;
        }
        if (stack->pages[page].series == GI_NO_SERIES) {
            stack->pages[page].series = (uint32_t)stack->series_count - 1;
            stack->pages[page].plane = plane;
        }
    }
    stack->lacks_pages |= count > 0;
}

static gpuimg_status read_image(struct document *document, const gi_xml_node *image,
                                gpuimg_error *error)
{
    gi_series *series = gi_stack_add_series(document->stack);
    if (!series)
        return GI_NO_MEMORY(error);
    const gi_xml_node *pixels = gi_xml_child(image, "Pixels");
    if (!pixels || !read_axes(document, pixels, series)) {
        document->is_unsound = true;
        return GPUIMG_OK;
    }
    read_spacing(pixels, series);
    GI_XML_EACH (data, pixels, "TiffData")
        if (is_in_this_file(document, data))
            assign_pages(document, data, series);
    if (!gi_xml_child(pixels, "TiffData") && document->stack->series_count == 1)
        assign_pages(document, NULL, series);
    if (gi_series_planes(series) > 1)
        read_annotations(document, image, series);
    return GPUIMG_OK;
}

static gpuimg_status read_document(const gi_xml *xml, gi_stack *stack,
                                   const gpuimg_warning_handler *warnings, gpuimg_error *error)
{
    if (!gi_xml_is(xml->root, "OME")) {
        gi_warn(warnings,
                "the OME-XML is damaged (%s), so the pages are taken as a plain sequence with no "
                "spacing; correct it with a tool such as tiffcomment",
                xml->fault ? xml->fault : "its root is not OME");
        return GPUIMG_OK;
    }
    struct document document = {stack, xml->root};
    find_own_id(&document);
    GI_XML_EACH (image, xml->root, "Image")
        GI_TRY(read_image(&document, image, error));

    if (document.is_unsound || stack->lacks_pages)
        gi_warn(warnings, "the OME-XML describes planes that the file does not have; check that "
                          "the file is whole");
    else if (document.visits == 0 && stack->page_count > 1)
        gi_warn(warnings, "the OME-XML does not say which planes this file holds, so its pages are "
                          "taken as a plain sequence; export the data set as one file");
    return GPUIMG_OK;
}

gpuimg_status gi_ome_read(const char *description, gi_stack *stack,
                          const gpuimg_warning_handler *warnings, gpuimg_error *error)
{
    gi_xml xml;
    gpuimg_status status = gi_xml_parse(description, &xml, error);
    if (status == GPUIMG_OK)
        status = read_document(&xml, stack, warnings, error);
    gi_xml_free(&xml);
    GI_TRY(status);
    stack->document = strdup(description);
    return stack->document ? GPUIMG_OK : GI_NO_MEMORY(error);
}
