#include "io/stack/xml.h"

#include "base/size.h"
#include "base/status.h"
#include "io/stack/dialects.h"

#include <expat.h>
#include <limits.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum {
    BLOCK_SIZE = 16 << 10,
};

struct gi_xml_block {
    struct gi_xml_block *next;
    size_t used, capacity;
    alignas(void *) char bytes[];
};

/* Gives zeroed memory that lasts as long as the document. */
static void *allocate(gi_xml *xml, size_t size)
{
    size = gi_round_up(size, alignof(void *));
    struct gi_xml_block *block = xml->blocks;
    if (!block || size > block->capacity - block->used) {
        const size_t capacity = gi_max(size, BLOCK_SIZE);
        block = calloc(1, sizeof *block + capacity);
        if (!block) {
            xml->lacks_memory = true;
            return NULL;
        }
        block->next = xml->blocks;
        block->capacity = capacity;
        xml->blocks = block;
    }
    block->used += size;
    return block->bytes + block->used - size;
}

static const char *join(gi_xml *xml, const char *start, size_t length, const char *rest)
{
    char *text = allocate(xml, length + strlen(rest) + 1);
    if (text)
        memcpy(mempcpy(text, start, length), rest, strlen(rest) + 1);
    return text;
}

static const char *copy(gi_xml *xml, const char *text)
{
    return join(xml, "", 0, text);
}

void gi_xml_free(gi_xml *xml)
{
    for (struct gi_xml_block *next = NULL; xml->blocks; xml->blocks = next) {
        next = xml->blocks->next;
        free(xml->blocks);
    }
}

static gi_xml_node *add_node(gi_xml *xml, gi_xml_node *parent, gi_xml_node *next)
{
    gi_xml_node *node = allocate(xml, sizeof *node);
    if (!node || !parent)
        return node;
    node->parent = parent;
    node->next = next;
    node->previous = next ? next->previous : parent->last;
    *(node->previous ? &node->previous->next : &parent->first) = node;
    *(next ? &next->previous : &parent->last) = node;
    return node;
}

struct parser {
    XML_Parser expat;
    gi_xml *xml;
    gi_xml_node *open; /* the element whose end has not come yet */
};

static void on_start(void *user, const char *name, const char **attributes)
{
    struct parser *parser = user;
    gi_xml *xml = parser->xml;
    gi_xml_node *node = xml->lacks_memory ? NULL : add_node(xml, parser->open, NULL);
    if (!node)
        return;
    if (!parser->open)
        xml->root = node;
    parser->open = node;
    node->name = copy(xml, name);
    for (gi_xml_attribute **link = &node->attributes; *attributes; attributes += 2) {
        *link = allocate(xml, sizeof **link);
        if (!*link)
            return;
        (*link)->name = copy(xml, attributes[0]);
        (*link)->value = copy(xml, attributes[1]);
        link = &(*link)->next;
    }
}

static void on_end(void *user, const char *name)
{
    (void)name;
    struct parser *parser = user;
    if (!parser->xml->lacks_memory)
        parser->open = parser->open->parent;
}

static void on_text(void *user, const char *text, int length)
{
    const struct parser *parser = user;
    gi_xml_node *node = add_node(parser->xml, parser->open, NULL);
    if (node)
        node->text = join(parser->xml, text, (size_t)length, "");
}

/* No description needs entities of its own, and they can expand a small text enormously. */
static void on_doctype(void *user, const char *name, const char *system_id, const char *public_id,
                       int has_subset)
{
    (void)name, (void)system_id, (void)public_id;
    const struct parser *parser = user;
    if (has_subset)
        XML_StopParser(parser->expat, XML_FALSE);
}

gpuimg_status gi_xml_parse(const char *text, gi_xml *xml, gpuimg_error *error)
{
    *xml = (gi_xml){0};
    struct parser parser = {XML_ParserCreate(NULL), xml};
    if (!parser.expat)
        return GI_NO_MEMORY(error);
    XML_SetUserData(parser.expat, &parser);
    XML_SetElementHandler(parser.expat, on_start, on_end);
    XML_SetCharacterDataHandler(parser.expat, on_text);
    XML_SetStartDoctypeDeclHandler(parser.expat, on_doctype);
    XML_Parse(parser.expat, text, (int)gi_min(strlen(text), INT_MAX), XML_TRUE);
    const enum XML_Error code = XML_GetErrorCode(parser.expat);
    XML_ParserFree(parser.expat);
    if (code != XML_ERROR_NONE) {
        xml->root = NULL;
        xml->fault = code == XML_ERROR_ABORTED ? "it has a DTD" : XML_ErrorString(code);
    }
    return xml->lacks_memory || code == XML_ERROR_NO_MEMORY ? GI_NO_MEMORY(error) : GPUIMG_OK;
}

static void write_escaped(FILE *stream, const char *text, bool is_attribute)
{
    while (*text) {
        const size_t plain = strcspn(text, is_attribute ? "&<>\r\"\n\t" : "&<>\r");
        fwrite(text, 1, plain, stream);
        text += plain;
        if (*text == '&' || *text == '<' || *text == '>')
            fputs(*text == '&' ? "&amp;" : *text == '<' ? "&lt;" : "&gt;", stream);
        else if (*text)
            fprintf(stream, "&#%d;", *text);
        text += *text != '\0';
    }
}

static void write_start(FILE *stream, const gi_xml_node *node)
{
    if (!node->name) {
        write_escaped(stream, node->text, false);
        return;
    }
    fprintf(stream, "<%s", node->name);
    for (const gi_xml_attribute *a = node->attributes; a; a = a->next) {
        if (!a->value)
            continue;
        fprintf(stream, " %s=\"", a->name);
        write_escaped(stream, a->value, true);
        fputc('"', stream);
    }
    fputs(node->first ? ">" : "/>", stream);
}

gpuimg_status gi_xml_write(const gi_xml *xml, const char *prologue, char **text,
                           gpuimg_error *error)
{
    size_t size = 0;
    *text = NULL;
    FILE *stream = xml->lacks_memory ? NULL : open_memstream(text, &size);
    if (!stream)
        return GI_NO_MEMORY(error);
    fputs(prologue, stream);
    for (const gi_xml_node *node = xml->root; node; node = gi_xml_following(node)) {
        write_start(stream, node);
        for (const gi_xml_node *ended = node; !node->first && !ended->next && ended->parent;) {
            ended = ended->parent;
            fprintf(stream, "</%s>", ended->name);
        }
    }
    return gi_finish_text(stream, text, error);
}

static const char *local_name(const gi_xml_node *node)
{
    const char *colon = strchr(node->name, ':');
    return colon ? colon + 1 : node->name;
}

bool gi_xml_is(const gi_xml_node *node, const char *name)
{
    return node && node->name && strcmp(local_name(node), name) == 0;
}

static gi_xml_node *first_from(gi_xml_node *node, const char *name)
{
    while (node && !gi_xml_is(node, name))
        node = node->next;
    return node;
}

gi_xml_node *gi_xml_child(const gi_xml_node *node, const char *name)
{
    return node ? first_from(node->first, name) : NULL;
}

gi_xml_node *gi_xml_sibling(const gi_xml_node *node, const char *name)
{
    return node ? first_from(node->next, name) : NULL;
}

gi_xml_node *gi_xml_following(const gi_xml_node *node)
{
    if (node && node->first)
        return node->first;
    while (node && !node->next)
        node = node->parent;
    return node ? node->next : NULL;
}

const char *gi_xml_get(const gi_xml_node *node, const char *attribute)
{
    for (const gi_xml_attribute *a = node ? node->attributes : NULL; a; a = a->next)
        if (strcmp(a->name, attribute) == 0)
            return a->value;
    return NULL;
}

const char *gi_xml_text(const gi_xml_node *node)
{
    /* Expat gives each line as a piece of its own. */
    for (const gi_xml_node *piece = node ? node->first : NULL; piece; piece = piece->next)
        if (piece->text && piece->text[strspn(piece->text, " \t\r\n")])
            return piece->text + strspn(piece->text, " \t\r\n");
    return NULL;
}

void gi_xml_set(gi_xml *xml, gi_xml_node *node, const char *attribute, const char *value)
{
    if (!node)
        return;
    gi_xml_attribute **link = &node->attributes;
    while (*link && strcmp((*link)->name, attribute) != 0)
        link = &(*link)->next;
    if (!*link)
        *link = allocate(xml, sizeof **link);
    if (*link) {
        (*link)->name = attribute;
        (*link)->value = value ? copy(xml, value) : NULL;
    }
}

void gi_xml_set_count(gi_xml *xml, gi_xml_node *node, const char *attribute, size_t count)
{
    char text[24];
    snprintf(text, sizeof text, "%zu", count);
    gi_xml_set(xml, node, attribute, text);
}

gi_xml_node *gi_xml_insert(gi_xml *xml, gi_xml_node *parent, gi_xml_node *next, const char *name)
{
    if (!parent)
        return NULL;
    const char *full = join(xml, parent->name, (size_t)(local_name(parent) - parent->name), name);
    gi_xml_node *node = full ? add_node(xml, parent, next) : NULL;
    if (node)
        node->name = full;
    return node;
}

void gi_xml_remove(gi_xml_node *node)
{
    *(node->previous ? &node->previous->next : &node->parent->first) = node->next;
    *(node->next ? &node->next->previous : &node->parent->last) = node->previous;
}

void gi_xml_remove_children(const gi_xml_node *node, const char *name)
{
    GI_XML_EACH (child, node, name)
        gi_xml_remove(child);
}
