/*
 * The directories of a TIFF as they are stored. libtiff drops what ImageJ and tifffile rely on, a
 * second description and the 8-bit LUT of deeper samples, and it does not say what it dropped.
 */
#ifndef GI_IO_TIFF_DIRECTORY_H
#define GI_IO_TIFF_DIRECTORY_H

#include "io/tiff/file.h"

/* Tags that not every version of libtiff names. */
enum {
    GI_TAG_PIXEL_SCALE = 33550,
    GI_TAG_TIE_POINTS = 33922,
    GI_TAG_TRANSFORMATION = 34264,
    GI_TAG_GEO_KEYS = 34735,
    GI_TAG_GEO_DOUBLES = 34736,
    GI_TAG_GEO_TEXTS = 34737,
    GI_TAG_GDAL_METADATA = 42112,
    GI_TAG_NO_DATA = 42113,
    GI_TAG_IMAGEJ_SIZES = 50838,
    GI_TAG_IMAGEJ_DATA = 50839,
    GI_TAG_RPC = 50844,
};

typedef struct gi_tiff_entry {
    uint16_t tag, type;
    uint64_t count;
    uint64_t position; /* of the values, which may be within the entry */
    uint8_t slot[8];   /* the values or their offset, as stored */
} gi_tiff_entry;

typedef struct gi_tiff_directory {
    uint64_t offset;
    gi_tiff_entry *entries;
    size_t count;
    uint64_t link; /* the position of `next` */
    uint64_t next; /* 0 after the last directory; beyond the file if the link is cut off */
} gi_tiff_directory;

/* A tag with its values, in the host's byte order. */
typedef struct gi_tiff_field {
    uint16_t tag, type;
    uint64_t count;
    void *values;
} gi_tiff_field;

/* Needed before the calls below. The header acts as a directory with nothing but a link. */
gpuimg_status gi_tiff_read_header(gi_tiff_file *file, gi_tiff_directory *header,
                                  gpuimg_error *error);

/* Replaces a directory by the next, which needs gi_tiff_directory_free even after a failure. */
gpuimg_status gi_tiff_next_directory(gi_tiff_file *file, gi_tiff_directory *directory,
                                     gpuimg_error *error);

/* Whether all entries of the next directory lie within the file. */
bool gi_tiff_has_next(gi_tiff_file *file, const gi_tiff_directory *directory);

void gi_tiff_directory_free(gi_tiff_directory *directory);

/* The first entry of a tag; NULL if there is none. */
const gi_tiff_entry *gi_tiff_find(const gi_tiff_directory *directory, uint16_t tag);

/* Whether an entry's values lie within the file. */
bool gi_tiff_is_whole(const gi_tiff_file *file, const gi_tiff_entry *entry);

/* The first value of a tag of unsigned integers. */
uint64_t gi_tiff_number(gi_tiff_file *file, const gi_tiff_directory *directory, uint16_t tag,
                        uint64_t otherwise);

/*
 * Reads an entry's values, with a zero byte after them, for the caller to free. They are NULL if
 * `entry` is, or if it is not whole.
 */
gpuimg_status gi_tiff_load(gi_tiff_file *file, const gi_tiff_entry *entry, gi_tiff_field *field,
                           gpuimg_error *error);

/* One of the values of a field of SHORT, LONG or LONG8. */
uint64_t gi_tiff_value(const gi_tiff_field *field, size_t index);

/* A field that borrows a text. */
gi_tiff_field gi_tiff_text_field(uint16_t tag, char *text);

/* 0 for an unknown type. */
size_t gi_tiff_type_size(uint16_t type);

#endif
