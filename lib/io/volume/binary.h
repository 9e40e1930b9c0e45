/* Helpers for formats with a binary header, after which volumes of one size follow each other. */
#ifndef GI_IO_VOLUME_BINARY_H
#define GI_IO_VOLUME_BINARY_H

#include "io/volume/lattice.h"

/* A number, or a list of them, in a header. */
typedef struct gi_field {
    size_t offset;
    gi_number_kind kind;
    unsigned bits; /* floats have 32 or 64 */
} gi_field;

typedef struct gi_header {
    uint8_t bytes[1024];
    bool is_big_endian;
} gi_header;

double gi_field_get(const gi_header *header, gi_field field, size_t index);

/* The value must fit the field. */
void gi_field_set(gi_header *header, gi_field field, size_t index, double value);

/* Writes a file of the first `size` bytes of a header, and then the samples, little-endian. */
gpuimg_status gi_write_frames(const gpuimg_writer *writer, const gi_header *header, size_t size,
                              const gpuimg_image *frames, size_t count, gpuimg_error *error);

/*
 * Reads the data set that the reader's parameters ask for, from one of `frames` such lattices.
 * The source is at the first. This checks the limits, and warns of data after the last.
 */
gpuimg_status gi_read_frame(gpuimg_reader *reader, gi_lattice *lattice, size_t frames,
                            gi_encoding encoding, gpuimg_host_volume *volume, gpuimg_error *error);

/* The same for the first of the `frames` lattices that are left, each of which is one data set. */
gpuimg_status gi_read_next_frame(gpuimg_reader *reader, gi_lattice *lattice, size_t frames,
                                 gi_encoding encoding, gpuimg_host_volume *volume,
                                 gpuimg_error *error);

#endif
