/* Records, tables and meshes as Octave's structs. */
#ifndef OCTAVE_STRUCTS_H
#define OCTAVE_STRUCTS_H

#include "support.h"

mxArray *value_of_field(const gpuimg_field *field);
mxArray *struct_of_record(const gpuimg_record *record);

/* Each column is a column vector of doubles, or a cell array of strings. */
mxArray *struct_of_table(const gpuimg_table *table);

/* The fields are those that patch() takes. */
mxArray *struct_of_mesh(const gpuimg_host_mesh *mesh);

#endif
