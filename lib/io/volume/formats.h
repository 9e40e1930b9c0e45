/* The tables of volume formats, and the functions behind them. */
#ifndef GI_IO_VOLUME_FORMATS_H
#define GI_IO_VOLUME_FORMATS_H

#include "io/codec.h"

/* Gets a volume whose axes are the identity. What it allocates is the caller's, even on failure. */
typedef gpuimg_status gi_volume_reader(gpuimg_reader *reader, gpuimg_host_volume *volume,
                                       gpuimg_error *error);

/* Gets a checked volume without metadata, in a type that the format has. */
typedef gpuimg_status gi_volume_writer(gpuimg_writer *writer, const gpuimg_host_volume *volume,
                                       gpuimg_error *error);

/* Whether a file of the format begins at the source's position, which stays. */
typedef bool gi_volume_recogniser(gi_source *source);

/* The reader for the file at the source's position, which stays; NULL if there is none. */
gi_volume_reader *gi_volume_recognise(gi_source *source);

gi_volume_recogniser gi_is_cube, gi_is_mrc, gi_is_nifti, gi_is_nrrd, gi_is_opendx, gi_is_vasp,
    gi_is_xsf;

gi_volume_reader gi_cube_read, gi_mrc_read, gi_nifti_read, gi_npy_read_volume, gi_nrrd_read,
    gi_opendx_read, gi_stack_read, gi_vasp_read, gi_xsf_read;

gi_volume_writer gi_cube_write, gi_mrc_write, gi_nifti_write, gi_npy_write_volume, gi_nrrd_write,
    gi_tiff_write_volume;

gpuimg_status gi_nifti_finish(gpuimg_writer *writer, gpuimg_error *error);
void gi_nifti_free_write_state(void *state);

/* The file that holds the samples of the reader's header, to be freed; NULL if there is none. */
char *gi_nifti_data_file(gpuimg_reader *reader);
char *gi_nrrd_data_file(gpuimg_reader *reader);

#endif
