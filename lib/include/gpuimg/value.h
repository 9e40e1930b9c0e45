/* What operations take and give. */
#ifndef GPUIMG_VALUE_H
#define GPUIMG_VALUE_H

#include <gpuimg/array.h>

typedef enum gpuimg_kind {
    GPUIMG_NOTHING, /* the input of a generator */
    GPUIMG_IMAGE,
    GPUIMG_VOLUME,
    GPUIMG_MESH,
    GPUIMG_RECORD,
} gpuimg_kind;

/* Samples on a lattice: point (x, y, z) lies at origin + x axes[0] + y axes[1] + z axes[2]. */
typedef struct gpuimg_volume {
    gpuimg_array *samples; /* the slices, one below the other */
    size_t slices;
    double origin[3];
    double axes[3][3];
} gpuimg_volume;

/* Lists with three channels each. All are NULL in an empty mesh. */
typedef struct gpuimg_mesh {
    gpuimg_array *positions; /* GPUIMG_F32 */
    gpuimg_array *normals;   /* GPUIMG_F32, or NULL */
    gpuimg_array *colours;   /* GPUIMG_U8, or NULL */
    gpuimg_array *triangles; /* GPUIMG_U32: indices of vertices */
} gpuimg_mesh;

typedef enum gpuimg_field_type {
    GPUIMG_FIELD_NUMBER,
    GPUIMG_FIELD_TEXT,
    GPUIMG_FIELD_LIST,
    GPUIMG_FIELD_RECORD,
} gpuimg_field_type;

/* Named figures in a fixed order, in host memory. */
typedef struct gpuimg_record gpuimg_record;

/* Allocated by the library, which may add members at the end. */
typedef struct gpuimg_field {
    const char *name;
    gpuimg_field_type type;
    double number; /* may be NaN or infinite */
    const char *text;
    const double *list; /* `rows` times `columns` numbers, row by row */
    size_t rows;
    size_t columns;              /* 1 for a flat list */
    const gpuimg_record *record; /* holds only numbers, all NaN if it describes nothing */
} gpuimg_field;

/* NULL past the last field. A NULL record has no fields. */
GPUIMG_API const gpuimg_field *gpuimg_record_at(const gpuimg_record *record, size_t index);

/* NULL if there is no such field. */
GPUIMG_API const gpuimg_field *gpuimg_record_find(const gpuimg_record *record, const char *name);

typedef struct gpuimg_value {
    gpuimg_kind kind;
    union {
        gpuimg_array *image;
        const gpuimg_volume *volume;
        const gpuimg_mesh *mesh;
        const gpuimg_record *record;
    };
} gpuimg_value;

#endif
