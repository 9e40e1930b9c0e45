/* Finds which planes of their source's series the pages of an output hold. */
#ifndef GI_IO_STACK_SELECTION_H
#define GI_IO_STACK_SELECTION_H

#include "io/samples.h"
#include "io/stack/stack.h"

typedef struct gi_written_page {
    size_t number;         /* in the output */
    const gi_stack *stack; /* may be NULL */
    size_t source;         /* its number in that stack */
    gpuimg_effect effect;

    size_t width, height;
    unsigned samples;
    bool is_planar;
    gi_encoding encoding;
    gi_resolution resolution;
    gi_pixel_size pixel_size;
} gi_written_page;

/* Some pages of an output, which are to be described as one series. */
typedef struct gi_selection {
    const gi_written_page *pages;
    size_t count;
    const gi_stack *stack;   /* of the first page; may be NULL */
    const gi_series *series; /* of the first page; empty if it has none */
    gpuimg_effect effect;    /* the greatest */

    /* The least box within the series that holds the pages from it. */
    size_t first[GI_MAX_STACK_AXES], length[GI_MAX_STACK_AXES];

    bool is_uniform;  /* all pages have one size and type */
    bool is_distinct; /* each page holds another plane of the series */
    bool is_full;     /* and they fill the box */
    bool is_ordered;  /* and they are uniform, and in the order of its axes */
    bool is_whole;    /* they are distinct, and all that the stack has of the series */
} gi_selection;

/* Consecutive indices, as along an axis. */
typedef struct gi_interval {
    size_t first, length;
} gi_interval;

/* Whether two pages have one size and type. */
bool gi_pages_match(const gi_written_page *a, const gi_written_page *b);

/* `count` is at least 1. */
gpuimg_status gi_select(const gi_written_page *pages, size_t count, gi_selection *selection,
                        gpuimg_error *error);

/* The box along the axis of that name: 0 and 1 if the series has no such axis. */
gi_interval gi_selection_interval(const gi_selection *selection, char name);

/* Whether no axis but Z varies, so that the pages are as far apart as the slices were. */
bool gi_selection_is_spaced(const gi_selection *selection);

/* The number within the box of the plane that page `i` of a distinct selection holds. */
size_t gi_selection_plane(const gi_selection *selection, size_t i);

#endif
