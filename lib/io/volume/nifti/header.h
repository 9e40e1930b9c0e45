/* The header of NIfTI-1 and NIfTI-2. Any extensions follow it, and then samples with x fastest. */
#ifndef GI_IO_VOLUME_NIFTI_HEADER_H
#define GI_IO_VOLUME_NIFTI_HEADER_H

#include "io/volume/binary.h"

enum {
    GI_NIFTI_EXTENSION_FLAG_SIZE = 4, /* between the header and the earliest samples */
    GI_NIFTI_MAX_RANK = 7,
    GI_NIFTI_TIME_AXIS = 4, /* as an index of `dims` and `spacings` */
};

/* Both versions have the same fields, in other places and types. */
typedef struct gi_nifti_version {
    size_t size;
    size_t magic_offset;
    char magic[9];
    char pair_magic[4]; /* of a header whose samples are in another file */
    gi_field dims, type, bits, spacings, data_offset;
    gi_field scaling;    /* the slope and the intercept */
    gi_field units;      /* the low three bits are for space, and the next three for time */
    gi_field codes;      /* of the qform and the sform; 0 if it is absent */
    gi_field quaternion; /* b, c and d, and then the qform's origin */
    gi_field rows;       /* of the sform, with four numbers each */
} gi_nifti_version;

typedef struct gi_nifti_type {
    int code;
    gi_encoding encoding;
    unsigned parts; /* 2 for complex values, and 3 or 4 for colours */
} gi_nifti_type;

extern const gi_nifti_version gi_nifti_versions[2];
extern const gi_nifti_type gi_nifti_types[14];
extern const double gi_nifti_units[8]; /* in metres, by their codes */

typedef struct gi_nifti {
    gi_header header;
    const gi_nifti_version *version;
} gi_nifti;

#define GI_NIFTI_SIZE_FIELD ((gi_field){0, GI_SIGNED, 32})

#define GI_NIFTI_GET(nifti, field, index) \
    gi_field_get(&(nifti)->header, (nifti)->version->field, index)
#define GI_NIFTI_SET(nifti, field, index, value) \
    gi_field_set(&(nifti)->header, (nifti)->version->field, index, value)

#endif
