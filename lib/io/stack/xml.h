/* An XML document as a tree that can be edited and written again. Expat parses it. */
#ifndef GI_IO_STACK_XML_H
#define GI_IO_STACK_XML_H

#include <gpuimg/status.h>

#include <stdbool.h>
#include <stddef.h>

typedef struct gi_xml_attribute {
    struct gi_xml_attribute *next;
    const char *name;
    const char *value; /* NULL once it is unset */
} gi_xml_attribute;

/* An element, or a piece of the text within one. */
typedef struct gi_xml_node {
    struct gi_xml_node *parent, *first, *last, *previous, *next;
    const char *name; /* with its prefix; NULL for text */
    const char *text;
    gi_xml_attribute *attributes;
} gi_xml_node;

/* Owns all nodes and texts. An edit that runs out of memory is lost, and gi_xml_write fails. */
typedef struct gi_xml {
    gi_xml_node *root;
    const char *fault; /* why there is no root */
    struct gi_xml_block *blocks;
    bool lacks_memory;
} gi_xml;

/* Fails only if memory runs out. Needs gi_xml_free in any case. */
gpuimg_status gi_xml_parse(const char *text, gi_xml *xml, gpuimg_error *error);

/* Makes UTF-8, which the caller frees. `prologue` goes before the root. */
gpuimg_status gi_xml_write(const gi_xml *xml, const char *prologue, char **text,
                           gpuimg_error *error);

void gi_xml_free(gi_xml *xml);

/* Below, a name is without its prefix, a node may be NULL, and NULL stands for "none". */
bool gi_xml_is(const gi_xml_node *node, const char *name);
gi_xml_node *gi_xml_child(const gi_xml_node *node, const char *name);
gi_xml_node *gi_xml_sibling(const gi_xml_node *node, const char *name);

/* The next node in the order of the document. */
gi_xml_node *gi_xml_following(const gi_xml_node *node);

/* Visits the children of that name. The body may remove the one that it is given. */
#define GI_XML_EACH(child, node, name)                              \
    for (gi_xml_node * (child) = gi_xml_child(node, name); (child); \
         (child) = gi_xml_sibling(child, name))

const char *gi_xml_get(const gi_xml_node *node, const char *attribute);

/* The first line of an element's text that is not blank, without its indentation. */
const char *gi_xml_text(const gi_xml_node *node);

/* A `value` of NULL unsets the attribute. `attribute` must outlive the document. */
void gi_xml_set(gi_xml *xml, gi_xml_node *node, const char *attribute, const char *value);
void gi_xml_set_count(gi_xml *xml, gi_xml_node *node, const char *attribute, size_t count);

/* Adds an element in its parent's namespace, before `next` or else at the end. */
gi_xml_node *gi_xml_insert(gi_xml *xml, gi_xml_node *parent, gi_xml_node *next, const char *name);

/* The node keeps its own links, so a walk can go on from it. */
void gi_xml_remove(gi_xml_node *node);
void gi_xml_remove_children(const gi_xml_node *node, const char *name);

#endif
