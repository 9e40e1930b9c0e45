/* The model of a stack: its series, axes and spacing, and the plane that each page holds. */
#ifndef GI_IO_STACK_STACK_H
#define GI_IO_STACK_STACK_H

#include "base/metadata.h"

enum {
    GI_MAX_STACK_AXES = 16,
};

#define GI_NO_SERIES UINT32_MAX

typedef enum gi_stack_dialect {
    GI_DIALECT_NONE,
    GI_DIALECT_SHAPED, /* tifffile's */
    GI_DIALECT_IMAGEJ,
    GI_DIALECT_OME, /* the last is preferred where a page has several descriptions */
} gi_stack_dialect;

typedef struct gi_stack_axis {
    char name; /* C, Z, T, or another of tifffile's letters; Q is an unnamed axis */
    size_t length;
    size_t modulo; /* if above 1, a further axis of this length runs within this one */
} gi_stack_axis;

/* An entry of a description, spelled as its dialect does. */
typedef struct gi_property {
    char *key, *value;
} gi_property;

/* An array of planes of one size. A plane is what one page holds. */
typedef struct gi_series {
    gi_stack_axis axes[GI_MAX_STACK_AXES]; /* the slowest first */
    size_t rank;
    size_t plane_rank;         /* further axes, where the description lists those of a plane too */
    bool samples_are_channels; /* the description counts a pixel's samples as channels */

    double spacing[3]; /* along x, y and z; 0 if not stated */
    double units[3];   /* the metres in the unit of each; 0 if not known */
    double interval;   /* seconds between time points; 0 if not stated */

    gi_property *properties;
    size_t property_count, property_capacity;
} gi_series;

/* A page as its own tags describe it, and the plane that it holds. */
typedef struct gi_stack_page {
    uint32_t width, height;
    uint16_t samples;
    bool is_planar, is_signed;
    bool is_reduced; /* a thumbnail or a level of a pyramid */
    uint32_t series; /* GI_NO_SERIES for a page that the description leaves out */
    size_t plane;    /* counted along the series' axes */
} gi_stack_page;

/* One of the LUTs, labels, display ranges and so on that ImageJ stores in binary. */
typedef struct gi_attachment {
    uint32_t type;
    size_t size;
    const uint8_t *bytes; /* numbers and UTF-16 are in the host's byte order */
} gi_attachment;

typedef struct gi_stack {
    gi_shared shared;
    gi_stack_dialect dialect;
    gi_series *series;
    size_t series_count, series_capacity;
    gi_stack_page *pages;
    size_t page_count, page_capacity;
    bool lacks_pages; /* the description counts on pages that the file does not have */

    char *document; /* OME's, whose Image elements are the series */
    gi_attachment *attachments;
    size_t attachment_count;
    uint8_t *attachment_bytes;
} gi_stack;

/* These return NULL if memory runs out. gi_shared_release frees a stack. */
gi_stack *gi_stack_create(gi_stack_dialect dialect);
gi_series *gi_stack_add_series(gi_stack *stack);

gpuimg_status gi_stack_add_page(gi_stack *stack, gi_stack_page page, gpuimg_error *error);

/* NULL for an image from a file with no such description. */
static inline const gi_stack *gi_stack_of(const gpuimg_metadata *metadata)
{
    return (const gi_stack *)metadata->stack;
}

/* NULL if `stack` is, or if the page belongs to no series. */
const gi_series *gi_stack_series_of(const gi_stack *stack, size_t page);

/* A page's coordinates on each gpuimg_axis before GPUIMG_AXIS_BAND. */
void gi_stack_place(const gi_stack *stack, size_t page, gpuimg_coordinate *place);

/* Gives the last series the pages from `*page` on, up to `count`. Returns how many there were. */
size_t gi_stack_assign(gi_stack *stack, size_t *page, size_t count);

/* The product of the axes' lengths; 0 if it overflows. */
size_t gi_series_planes(const gi_series *series);

/* Turns the number of a plane into an index for each axis. */
void gi_series_indices(const gi_series *series, size_t plane, size_t indices[GI_MAX_STACK_AXES]);

/* The position of the axis of that name; the series' rank if it has none. */
size_t gi_series_find_axis(const gi_series *series, char name);

gpuimg_status gi_series_add_property(gi_series *series, const char *key, size_t key_length,
                                     const char *value, size_t value_length, gpuimg_error *error);

/* NULL if there is no such property. */
const char *gi_series_property(const gi_series *series, const char *key);

#endif
