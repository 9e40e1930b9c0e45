/* A field: a volume on the device, as the kernels of kernels/mesh/field.cl read it. */
#ifndef GI_MESH_FIELD_H
#define GI_MESH_FIELD_H

#include "base/vector.h"
#include "device/work.h"

#include <gpuimg/value.h>

typedef enum gi_field_form {
    GI_REAL,
    GI_INTERLEAVED, /* the samples are complex */
    GI_CARTESIAN,   /* `second` holds the imaginary parts */
    GI_POLAR,       /* `second` holds the phases */
} gi_field_form;

/* Point (x, y, z) lies at origin + x axes[0] + y axes[1] + z axes[2]. */
typedef struct gi_lattice {
    gi_vector origin, axes[3];
} gi_lattice;

typedef struct gi_grid {
    _Alignas(16) int32_t size[4];
    int64_t stride, second_stride;
} gi_grid;

typedef struct gi_field {
    const gpuimg_array *samples, *second;
    gi_field_form form;
    gi_grid grid;
    gi_lattice lattice;
} gi_field;

#define GI_FIELD_ARGUMENTS(f) GI_ARRAY((f)->samples), GI_ARRAY((f)->second), GI_STRUCT((f)->grid)

/* Refuses slices that make no cells, or too many. `role` begins the message. */
gpuimg_status gi_grid_check(const gpuimg_layout *layout, size_t slices, const char *role,
                            gpuimg_error *error);

/* A field with no lattice. */
gi_field gi_field_of_slices(const gpuimg_array *samples, size_t slices);

/* Refuses a volume as that does, or if its axes span no space. */
gpuimg_status gi_field_of(const gpuimg_volume *volume, const char *role, gi_field *field,
                          gpuimg_error *error);

/* The same for samples on the host, which must outlive the work. Integers become floats. */
gpuimg_status gi_field_upload(gi_work *work, const gpuimg_image *samples, gpuimg_volume volume,
                              const char *role, gi_field *field);

/* Makes a field of floats, not initialised, on the model's lattice. It is complex if that is. */
gpuimg_status gi_field_like(gi_work *work, const gi_field *model, const size_t size[3],
                            const char *role, gi_field *field);

/* Refuses coordinates that are too large or too small for floats. */
gpuimg_status gi_field_check_lengths(const gi_field *field, gpuimg_error *error);

/* Makes a real field complex, with `second` of floats on a grid of the same size. */
void gi_field_join(gi_field *field, gi_field_form form, const gi_field *second);

bool gi_same_grid(const gi_field *a, const gi_field *b);

/* How many pieces of so many points the rows make, each row beginning a new one. */
size_t gi_field_pieces(const gi_field *field, size_t points);

/* Builds a program that includes field.cl. Each line of `macros` begins with a newline. */
gpuimg_status gi_field_program_with(gi_work *work, const gi_field *field, const gi_source *source,
                                    const char *macros, gi_program **program);

static inline gpuimg_status gi_field_program(gi_work *work, const gi_field *field,
                                             const gi_source *source, gi_program **program)
{
    return gi_field_program_with(work, field, source, "", program);
}

/* The volume of a cell; negative for left-handed axes. */
double gi_lattice_volume(const gi_lattice *lattice);

void gi_lattice_scale(gi_lattice *lattice, double factor);

/* The gradients of the three indices, which are the rows of the inverse of the axes. */
void gi_lattice_duals(const gi_lattice *lattice, gi_vector duals[3]);

/* The largest coordinate, in size, of any point of the field. */
double gi_field_extent(const gi_field *field);

#endif
