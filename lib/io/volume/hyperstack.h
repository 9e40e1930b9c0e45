/* Reads and writes a hyperstack volume by volume, though their pages may be interleaved. */
#ifndef GI_IO_VOLUME_HYPERSTACK_H
#define GI_IO_VOLUME_HYPERSTACK_H

#include "io/codec.h"

/* The next volume of a file of images. It has the metadata of its first page. */
gpuimg_status gi_hyperstack_read(gpuimg_reader *reader, gpuimg_host_volume *volume,
                                 gpuimg_error *error);

/* Whether a volume is to be written by gi_hyperstack_write, as the pages that it came from. */
bool gi_is_of_hyperstack(const gpuimg_writer *writer, const gpuimg_host_volume *volume);

/* Keeps pages back until those between them have come, or until gi_hyperstack_flush. */
gpuimg_status gi_hyperstack_write(gpuimg_writer *writer, const gpuimg_host_volume *volume,
                                  gpuimg_error *error);
gpuimg_status gi_hyperstack_flush(gpuimg_writer *writer, gpuimg_error *error);

#endif
