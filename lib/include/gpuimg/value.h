/* The values that jobs take and give: volumes, meshes, records and tables, besides arrays. */
#ifndef GPUIMG_VALUE_H
#define GPUIMG_VALUE_H

#include <gpuimg/array.h>

typedef enum gpuimg_kind {
    GPUIMG_NOTHING, /* the input of a generator */
    GPUIMG_IMAGE,
    GPUIMG_VOLUME,
    GPUIMG_MESH,
    GPUIMG_RECORD,
    GPUIMG_TABLE,
} gpuimg_kind;

typedef struct gpuimg_atom {
    int element; /* the atomic number; 0 marks a place where no atom is */
    double position[3];
} gpuimg_atom;

/* Samples on a lattice: point (x, y, z) lies at origin + x axes[0] + y axes[1] + z axes[2]. */
typedef struct gpuimg_volume {
    gpuimg_array *samples; /* the slices, one below the other: one channel, real or GPUIMG_C64 */
    size_t slices;
    double origin[3];
    double axes[3][3];
    double unit;              /* of all its lengths, in metres; 0 if that is unknown */
    bool is_placed;           /* its file gave the origin or the axes */
    bool is_molecular;        /* a chemist's grid, where negative values mean lobes */
    const gpuimg_atom *atoms; /* in host memory */
    size_t atom_count;
} gpuimg_volume;

/* A volume in host memory. To run a job on it, put an array of `samples` into `volume`. */
typedef struct gpuimg_host_volume {
    gpuimg_image samples;
    gpuimg_volume volume; /* its `samples` is NULL; its atoms are owned */
} gpuimg_host_volume;

/* Frees what a reader allocated, and zeroes the volume. */
GPUIMG_API void gpuimg_host_volume_free(gpuimg_host_volume *volume);

/* Lists with three channels each. All are NULL in an empty mesh. */
typedef struct gpuimg_mesh {
    gpuimg_array *positions; /* GPUIMG_F32 */
    gpuimg_array *normals;   /* GPUIMG_F32, or NULL */
    gpuimg_array *colours;   /* GPUIMG_U8, in sRGB; or NULL */
    gpuimg_array *triangles; /* GPUIMG_U32: indices of vertices, anticlockwise seen from outside */
} gpuimg_mesh;

/* The same in host memory, three numbers for each vertex or triangle. It owns nothing. */
typedef struct gpuimg_host_mesh {
    size_t vertex_count, triangle_count;
    const float *positions;
    const float *normals;   /* of length 1; or NULL */
    const uint8_t *colours; /* or NULL */
    const uint32_t *triangles;
} gpuimg_host_mesh;

/* Shows a mesh to the host, as gpuimg_array_view shows each of its lists. */
GPUIMG_API gpuimg_status gpuimg_mesh_view(const gpuimg_mesh *mesh, gpuimg_host_mesh *view,
                                          gpuimg_error *error);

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

typedef enum gpuimg_column_type {
    GPUIMG_COLUMN_INTEGER, /* int64_t */
    GPUIMG_COLUMN_NUMBER,  /* double; NaN where there is none */
    GPUIMG_COLUMN_TEXT,    /* characters, with a NUL within each value's bytes */
} gpuimg_column_type;

typedef struct gpuimg_column {
    const char *name;
    gpuimg_column_type type;
    size_t stride; /* bytes from one row's value to the next */
    const void *values;
} gpuimg_column;

/* Any number of rows with the same typed columns, in host memory. It owns nothing. */
typedef struct gpuimg_table {
    size_t row_count, column_count;
    const gpuimg_column *columns;
} gpuimg_table;

static inline const void *gpuimg_column_at(const gpuimg_column *column, size_t row)
{
    return (const char *)column->values + row * column->stride;
}

typedef struct gpuimg_value {
    gpuimg_kind kind;
    union {
        gpuimg_array *image;
        const gpuimg_volume *volume;
        const gpuimg_mesh *mesh;
        const gpuimg_record *record;
        const gpuimg_table *table;
    };
} gpuimg_value;

#endif
