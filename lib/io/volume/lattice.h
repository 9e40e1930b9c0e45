/* Reads the samples of a volume in any order of axes, and puts them in the order x, y, z. */
#ifndef GI_IO_VOLUME_LATTICE_H
#define GI_IO_VOLUME_LATTICE_H

#include "io/samples.h"
#include "io/volume/volume.h"

enum {
    GI_X,
    GI_Y,
    GI_Z,
    GI_SET,
    GI_AXES,
};

typedef struct gi_lattice {
    size_t size[GI_AXES];
    unsigned order[GI_AXES];         /* the axes as the file runs through them, the fastest first */
    bool is_complex;                 /* there are two sets: the real part and the imaginary */
    size_t set;                      /* otherwise, the one to take */
    gpuimg_warning_handler warnings; /* these two are set by gi_lattice_check_limits */
    bool keep_u32;
} gi_lattice;

/* Checks the size, and chooses the set that the reader's parameters ask for. */
gpuimg_status gi_lattice_check_limits(const gpuimg_reader *reader, gi_lattice *lattice,
                                      gpuimg_error *error);

/* Whether a number is whole, not negative, and exact in a size_t. */
bool gi_is_count(double number);

/* Sets the points along x, y and z. Returns false unless all three numbers are counts. */
bool gi_lattice_set_size(gi_lattice *lattice, const double counts[3]);

/* The samples of all sets, and their bytes in a file. */
size_t gi_lattice_count(const gi_lattice *lattice);
size_t gi_lattice_bytes(const gi_lattice *lattice, gi_encoding encoding);

/*
 * These give the volume its samples, from binary data or from a list in the file's order. Samples
 * of 4 bits are packed as in MRC: the low half of a byte comes first, and rows are whole bytes.
 */
gpuimg_status gi_lattice_read(const gi_lattice *lattice, gi_source *source, gi_encoding encoding,
                              gpuimg_host_volume *volume, gpuimg_error *error);
gpuimg_status gi_lattice_arrange(const gi_lattice *lattice, const float *values,
                                 gpuimg_host_volume *volume, gpuimg_error *error);

/* Refuses whatever follows binary data, as the sign of a header that is wrong. */
gpuimg_status gi_lattice_check_end(const gi_lattice *lattice, gi_source *source,
                                   gpuimg_error *error);

#endif
