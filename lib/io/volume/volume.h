/* The checks that all readers of volumes make, and the readers of several files. */
#ifndef GI_IO_VOLUME_VOLUME_H
#define GI_IO_VOLUME_VOLUME_H

#include "io/volume/formats.h"

#define GI_ANGSTROM 1e-10
#define GI_BOHR 0.529177210903e-10

/* These stack the images of some files, and of a folder's files. See gi_volume_reader. */
gpuimg_status gi_stack_read_files(const char *const *paths, size_t count,
                                  const gpuimg_read_params *params, gpuimg_host_volume *volume,
                                  gpuimg_error *error);
gpuimg_status gi_stack_read_folder(const char *path, const gpuimg_read_params *params,
                                   gpuimg_host_volume *volume, gpuimg_error *error);

/* Marks a volume as a chemist's grid, with lengths in `unit`. */
static inline void gi_volume_set_molecular(gpuimg_volume *volume, double unit)
{
    volume->unit = unit;
    volume->is_placed = volume->is_molecular = true;
}

/* Refuses a volume of x, y and z points and of data sets if it is empty or too large. */
gpuimg_status gi_volume_check_limits(const gpuimg_reader *reader, const size_t size[4],
                                     gpuimg_error *error);

/* Refuses an origin or axes that are not finite, or that span no volume. */
gpuimg_status gi_volume_check_placement(const gpuimg_volume *volume, gpuimg_error *error);

/* Finds the data set that the parameters ask for, from 0, in a file that lists no orbitals. */
gpuimg_status gi_volume_choose_set(const gpuimg_read_params *params, size_t sets, size_t *set,
                                   gpuimg_error *error);

#endif
