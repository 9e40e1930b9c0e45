/* The read and write functions of the image formats. codec.h says what each must do. */
#ifndef GI_IO_FORMATS_H
#define GI_IO_FORMATS_H

#include "io/codec.h"

gpuimg_status gi_png_read(gpuimg_reader *reader, gpuimg_image *image, gpuimg_error *error);
gpuimg_status gi_png_write(gpuimg_writer *writer, const gpuimg_image *image, gpuimg_error *error);

gpuimg_status gi_apng_write(gpuimg_writer *writer, const gpuimg_image *image, gpuimg_error *error);
gpuimg_status gi_apng_finish(gpuimg_writer *writer, gpuimg_error *error);
void gi_apng_free_write_state(void *state);

gpuimg_status gi_pnm_read(gpuimg_reader *reader, gpuimg_image *image, gpuimg_error *error);
gpuimg_status gi_pbm_write(gpuimg_writer *writer, const gpuimg_image *image, gpuimg_error *error);
gpuimg_status gi_pnm_write(gpuimg_writer *writer, const gpuimg_image *image, gpuimg_error *error);
gpuimg_status gi_pam_write(gpuimg_writer *writer, const gpuimg_image *image, gpuimg_error *error);
gpuimg_status gi_pfm_write(gpuimg_writer *writer, const gpuimg_image *image, gpuimg_error *error);

gpuimg_status gi_npy_read(gpuimg_reader *reader, gpuimg_image *image, gpuimg_error *error);
gpuimg_status gi_npy_write(gpuimg_writer *writer, const gpuimg_image *image, gpuimg_error *error);

gpuimg_status gi_tiff_read(gpuimg_reader *reader, gpuimg_image *image, gpuimg_error *error);
gpuimg_status gi_tiff_write(gpuimg_writer *writer, const gpuimg_image *image, gpuimg_error *error);
gpuimg_status gi_tiff_finish(gpuimg_writer *writer, gpuimg_error *error);
void gi_tiff_free_read_state(void *state);
void gi_tiff_free_write_state(void *state);

gpuimg_status gi_jpeg_read(gpuimg_reader *reader, gpuimg_image *image, gpuimg_error *error);
gpuimg_status gi_jpeg_write(gpuimg_writer *writer, const gpuimg_image *image, gpuimg_error *error);

gpuimg_status gi_bmp_read(gpuimg_reader *reader, gpuimg_image *image, gpuimg_error *error);
gpuimg_status gi_bmp_write(gpuimg_writer *writer, const gpuimg_image *image, gpuimg_error *error);

/* Consumes white space and comments. */
void gi_pnm_skip_space(gi_source *source);

#endif
