#include "io/tiff/extra_tags.h"

#include "base/size.h"
#include "io/stack/attachments.h"
#include "io/stack/xml.h"

#include <stdlib.h>
#include <string.h>

static const uint16_t geo_tags[] = {GI_TAG_PIXEL_SCALE, GI_TAG_TIE_POINTS,  GI_TAG_TRANSFORMATION,
                                    GI_TAG_GEO_KEYS,    GI_TAG_GEO_DOUBLES, GI_TAG_GEO_TEXTS,
                                    GI_TAG_RPC};

struct extra_tags {
    gi_shared shared;
    uint64_t width, height, samples; /* of the source */
    gi_tiff_field geo[GI_COUNT(geo_tags)];
    gi_tiff_field items, lut;
    bool is_inverted; /* 0 is shown as white */
};

static void destroy(gi_shared *shared)
{
    struct extra_tags *extra_tags = (struct extra_tags *)shared;
    for (size_t i = 0; i < GI_COUNT(geo_tags); i++)
        free(extra_tags->geo[i].values);
    free(extra_tags->items.values);
    free(extra_tags->lut.values);
    free(extra_tags);
}

gpuimg_status gi_extra_tags_read(gi_tiff_file *file, const gi_tiff_directory *directory,
                                 gi_stack_dialect dialect, gi_shared **extra_tags,
                                 gpuimg_error *error)
{
    const gi_tiff_entry *items = gi_tiff_find(directory, GI_TAG_GDAL_METADATA);
    const gi_tiff_entry *lut =
        dialect >= GI_DIALECT_IMAGEJ ? gi_tiff_find(directory, TIFFTAG_COLORMAP) : NULL;
    const bool is_inverted =
        dialect == GI_DIALECT_IMAGEJ &&
        gi_tiff_number(file, directory, TIFFTAG_PHOTOMETRIC, 1) == PHOTOMETRIC_MINISWHITE;
    bool is_placed = false;
    for (size_t i = 0; i < GI_COUNT(geo_tags); i++)
        is_placed |= gi_tiff_find(directory, geo_tags[i]) != NULL;
    /* The georeferencing is of the pixels as they are stored, and the reader turns them. */
    is_placed &= gi_tiff_number(file, directory, TIFFTAG_ORIENTATION, 1) <= ORIENTATION_TOPLEFT;
    if (!items && !lut && !is_inverted && !is_placed)
        return GPUIMG_OK;

    struct extra_tags *made = malloc(sizeof *made);
    if (!made)
        return GI_NO_MEMORY(error);
    *made = (struct extra_tags){
        .shared = {1, destroy},
        .width = gi_tiff_number(file, directory, TIFFTAG_IMAGEWIDTH, 0),
        .height = gi_tiff_number(file, directory, TIFFTAG_IMAGELENGTH, 0),
        .samples = gi_tiff_number(file, directory, TIFFTAG_SAMPLESPERPIXEL, 1),
        .is_inverted = is_inverted,
    };
    *extra_tags = &made->shared;
    for (size_t i = 0; is_placed && i < GI_COUNT(geo_tags); i++)
        GI_TRY(gi_tiff_load(file, gi_tiff_find(directory, geo_tags[i]), &made->geo[i], error));
    GI_TRY(gi_tiff_load(file, items, &made->items, error));
    return gi_tiff_load(file, lut && lut->type == TIFF_SHORT ? lut : NULL, &made->lut, error);
}

size_t gi_extra_tags_size(const gi_shared *extra_tags)
{
    const struct extra_tags *own = (const struct extra_tags *)extra_tags;
    if (!own)
        return 0;
    /* An escape in XML has up to five bytes. */
    size_t size = 5 * own->items.count + sizeof(uint16_t) * own->lut.count;
    for (size_t i = 0; i < GI_COUNT(geo_tags); i++)
        size += sizeof(double) * own->geo[i].count;
    return size;
}

static bool has_role(const gi_xml_node *item, const char *role)
{
    return gi_xml_get(item, "role") && strcmp(gi_xml_get(item, "role"), role) == 0;
}

static bool item_holds(const gi_xml_node *item, const struct extra_tags *extra_tags,
                       const gi_written_page *page)
{
    const char *name = gi_xml_get(item, "name");
    if (gi_xml_get(item, "sample") && page->samples != extra_tags->samples)
        return false;
    if (name && strncmp(name, "STATISTICS_", strlen("STATISTICS_")) == 0)
        return page->effect == GPUIMG_EFFECT_COPIES;
    if (has_role(item, "offset"))
        return page->effect <= GPUIMG_EFFECT_KEEPS_UNITS;
    if (has_role(item, "scale") || has_role(item, "unittype"))
        return page->effect <= GPUIMG_EFFECT_SUBTRACTS;
    /* This domain says how the source was stored. */
    const char *domain = gi_xml_get(item, "domain");
    return !domain || strcmp(domain, "IMAGE_STRUCTURE") != 0;
}

static gpuimg_status add_items(const struct extra_tags *extra_tags, const gi_written_page *page,
                               gi_tiff_additions *additions, gpuimg_error *error)
{
    gi_xml xml;
    gpuimg_status status = gi_xml_parse(extra_tags->items.values, &xml, error);
    char *text = NULL;
    if (status == GPUIMG_OK) {
        GI_XML_EACH (item, xml.root, "Item")
            if (!item_holds(item, extra_tags, page))
                gi_xml_remove(item);
        if (gi_xml_child(xml.root, "Item"))
            status = gi_xml_write(&xml, "", &text, error);
    }
    gi_xml_free(&xml);
    if (text)
        gi_tiff_add_owned(additions, gi_tiff_text_field(GI_TAG_GDAL_METADATA, text));
    return status;
}

gpuimg_status gi_extra_tags_add(const gi_shared *extra_tags, const gi_written_page *page,
                                gi_tiff_additions *additions, gpuimg_error *error)
{
    const struct extra_tags *own = (const struct extra_tags *)extra_tags;
    if (!own)
        return GPUIMG_OK;
    for (size_t i = 0; i < GI_COUNT(geo_tags); i++)
        if (own->geo[i].values && own->width == page->width && own->height == page->height)
            gi_tiff_add(additions, own->geo[i]);
    return own->items.values ? add_items(own, page, additions, error) : GPUIMG_OK;
}

static void add_photometric(gi_tiff_additions *additions, const uint16_t *kind)
{
    gi_tiff_add(additions, (gi_tiff_field){TIFFTAG_PHOTOMETRIC, TIFF_SHORT, 1, (void *)kind});
}

gpuimg_status gi_extra_tags_add_lut(const gi_shared *extra_tags, const uint8_t *channel_lut,
                                    const gi_written_page *page, gi_stack_dialect dialect,
                                    gi_tiff_additions *additions, gpuimg_error *error)
{
    static const uint16_t palette = PHOTOMETRIC_PALETTE;
    static const uint16_t inverted = PHOTOMETRIC_MINISWHITE;
    const struct extra_tags *own = (const struct extra_tags *)extra_tags;
    /* In a file of any other dialect, the colours would be read in place of the samples. */
    if (page->samples != 1 || dialect < GI_DIALECT_IMAGEJ || (!own && !channel_lut))
        return GPUIMG_OK;

    const gi_encoding encoding = page->encoding;
    const uint64_t entries = channel_lut ? GI_LUT_SIZE : own->lut.count;
    const bool is_palette = encoding.kind == GI_UNSIGNED && encoding.bits <= 16 &&
                            entries == (uint64_t)3 << encoding.bits;
    /* ImageJ spreads a LUT of 256 colours over the display range of deeper samples. */
    if (!is_palette && (entries != GI_LUT_SIZE || dialect != GI_DIALECT_IMAGEJ)) {
        if (own && own->is_inverted && dialect == GI_DIALECT_IMAGEJ)
            add_photometric(additions, &inverted);
        return GPUIMG_OK;
    }
    if (is_palette)
        add_photometric(additions, &palette);
    if (!channel_lut) {
        gi_tiff_add(additions, own->lut);
        return GPUIMG_OK;
    }
    uint16_t *map = malloc(GI_LUT_SIZE * sizeof *map);
    if (!map)
        return GI_NO_MEMORY(error);
    for (size_t i = 0; i < GI_LUT_SIZE; i++)
        map[i] = (uint16_t)(channel_lut[i] << 8);
    gi_tiff_add_owned(additions, (gi_tiff_field){TIFFTAG_COLORMAP, TIFF_SHORT, GI_LUT_SIZE, map});
    return GPUIMG_OK;
}
