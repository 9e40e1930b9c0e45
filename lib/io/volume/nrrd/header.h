/* The header of a NRRD file, split into the fields that matter here. */
#ifndef GI_IO_VOLUME_NRRD_HEADER_H
#define GI_IO_VOLUME_NRRD_HEADER_H

#include "io/volume/scan.h"

typedef enum gi_nrrd_field {
    GI_NRRD_DIMENSION,
    GI_NRRD_SIZES,
    GI_NRRD_TYPE,
    GI_NRRD_ENCODING,
    GI_NRRD_ENDIAN,
    GI_NRRD_KINDS,
    GI_NRRD_SPACINGS,
    GI_NRRD_AXIS_MINS,
    GI_NRRD_AXIS_MAXS,
    GI_NRRD_CENTERS,
    GI_NRRD_UNITS,
    GI_NRRD_SPACE,
    GI_NRRD_SPACE_DIMENSION,
    GI_NRRD_SPACE_DIRECTIONS,
    GI_NRRD_SPACE_ORIGIN,
    GI_NRRD_SPACE_UNITS,
    GI_NRRD_DATA_FILE,
    GI_NRRD_LINE_SKIP,
    GI_NRRD_BYTE_SKIP,
    GI_NRRD_FIELDS,
} gi_nrrd_field;

#define GI_NRRD_MAX_AXES 16

/* Holds a vector of four doubles, written out in full. */
typedef char gi_nrrd_word[256];

typedef struct gi_nrrd {
    char values[GI_NRRD_FIELDS][GI_LINE_SIZE];
    size_t lines[GI_NRRD_FIELDS]; /* 0 for a field that is absent */
    gpuimg_error *error;
    const gpuimg_warning_handler *warnings;
} gi_nrrd;

/* Leaves the scanner where attached data begin. */
gpuimg_status gi_nrrd_read_header(gi_nrrd *nrrd, gi_scanner *scanner);

/* Explains that a field is missing or wrong, and what it `must` be. */
gpuimg_status gi_nrrd_refuse(const gi_nrrd *nrrd, gi_nrrd_field field, const char *must);

/* Splits a field into `count` words, quoted strings or vectors. An absent one gives empty words. */
gpuimg_status gi_nrrd_split(const gi_nrrd *nrrd, gi_nrrd_field field, size_t count,
                            gi_nrrd_word *words);

/* Reads `count` numbers, which stay as they are if the field is absent. */
gpuimg_status gi_nrrd_numbers(const gi_nrrd *nrrd, gi_nrrd_field field, size_t count,
                              double *numbers);

/* Reads `count` vectors of a dimension, and pads them with zero. An absent one is all NaN. */
gpuimg_status gi_nrrd_vectors(const gi_nrrd *nrrd, gi_nrrd_field field, size_t count,
                              size_t dimension, double (*vectors)[4]);

/* Ignores case and spaces. `choices` has a bar on both sides of each. */
bool gi_nrrd_is_one_of(const char *text, const char *choices);

#endif
