/* The readers of the volume formats, and the checks that they have in common. */
#ifndef GI_IO_VOLUME_VOLUME_H
#define GI_IO_VOLUME_VOLUME_H

#include "io/codec.h"

/*
 * A reader gets a volume with the identity for its axes, and leaves what it allocated to the
 * caller even if it fails.
 */
gpuimg_status gi_cube_read(gpuimg_reader *reader, gpuimg_host_volume *volume, gpuimg_error *error);
gpuimg_status gi_npy_read_volume(gpuimg_reader *reader, gpuimg_host_volume *volume,
                                 gpuimg_error *error);

/* `path` is the header's, or NULL if it has none. */
gpuimg_status gi_nrrd_read(gpuimg_reader *reader, const char *path, gpuimg_host_volume *volume,
                           gpuimg_error *error);

/* These stack the images of an open file, of some files, and of a folder's files. */
gpuimg_status gi_stack_read(gpuimg_reader *reader, gpuimg_host_volume *volume, gpuimg_error *error);
gpuimg_status gi_stack_read_files(const char *const *paths, size_t count,
                                  const gpuimg_read_params *params, gpuimg_host_volume *volume,
                                  gpuimg_error *error);
gpuimg_status gi_stack_read_folder(const char *path, const gpuimg_read_params *params,
                                   gpuimg_host_volume *volume, gpuimg_error *error);

/* Whether such a file begins at the source's position, which stays. */
bool gi_is_cube(gi_source *source);
bool gi_is_nrrd(gi_source *source);

/* Refuses a volume of x, y and z points and of data sets if it is empty or too large. */
gpuimg_status gi_volume_check_limits(const gpuimg_reader *reader, const size_t size[4],
                                     gpuimg_error *error);

/* Finds the data set that the parameters ask for, from 0, in a file that lists no orbitals. */
gpuimg_status gi_volume_choose_set(const gpuimg_read_params *params, size_t sets, size_t *set,
                                   gpuimg_error *error);

#endif
