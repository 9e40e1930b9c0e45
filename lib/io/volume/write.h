/* The checks before a volume is written, and helpers for the writers of its formats. */
#ifndef GI_IO_VOLUME_WRITE_H
#define GI_IO_VOLUME_WRITE_H

#include "io/sink.h"
#include "io/volume/volume.h"

/* Refuses a volume that the format cannot hold, or that no format could. */
gpuimg_status gi_volume_check(const gi_codec *codec, const gpuimg_host_volume *volume,
                              gpuimg_error *error);

/* Refuses a second volume, unless it is a later time point and the format holds those. */
gpuimg_status gi_volume_add_time(gpuimg_writer *writer, const gpuimg_host_volume *volume,
                                 gpuimg_error *error);

/* Writes a volume that passed those checks, in a type that the format has. */
gpuimg_status gi_volume_write(gpuimg_writer *writer, const gpuimg_host_volume *volume,
                              gpuimg_error *error);

/* The points along x, y or z. */
size_t gi_volume_size(const gpuimg_host_volume *volume, size_t axis);

/* Whether there is any geometry to write, beyond an origin of 0 and steps of 1. */
bool gi_volume_has_placement(const gpuimg_volume *volume);

/* Expresses the origin and the axes in `unit`, unless the volume's own is unknown. */
gpuimg_volume gi_volume_in_unit(const gpuimg_volume *volume, double unit);

/* Warns unless the axes that a format stores are the volume's. */
void gi_warn_of_lost_axes(const gpuimg_writer *writer, const gpuimg_volume *volume,
                          const gpuimg_volume *stored);

/* Opens a sink on the writer's file, which compresses if the file's name ends in .gz. */
gpuimg_status gi_volume_open_sink(const gpuimg_writer *writer, gi_sink *sink, gpuimg_error *error);

/* Adds all samples, little-endian. */
void gi_sink_samples(gi_sink *sink, const gpuimg_image *samples);

#endif
