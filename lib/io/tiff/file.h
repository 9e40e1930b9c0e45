/* Opens libtiff on a descriptor, and turns its messages into statuses. */
#ifndef GI_IO_TIFF_FILE_H
#define GI_IO_TIFF_FILE_H

#include "io/codec.h"

#include <tiffio.h>

typedef struct gi_tiff_file {
    int fd; /* a regular file; its own position is neither used nor moved */
    bool owns_fd;
    uint64_t base; /* where the TIFF begins in it */
    uint64_t position;
    TIFF *tiff;

    /* Set by gi_tiff_read_header. */
    uint64_t size;
    size_t offset_size; /* 4, or 8 in a BigTIFF */
    bool is_big_endian;

    /* The first thing that went wrong. */
    int failure;
    bool hit_end;
    bool is_corrupt; /* a decoder has made up pixels, with only a warning */
    char message[256];
} gi_tiff_file;

/* The bytes of a directory's count of entries, and of each entry. */
static inline size_t gi_tiff_count_size(size_t offset_size)
{
    return offset_size == 8 ? 8 : 2;
}

static inline size_t gi_tiff_entry_size(size_t offset_size)
{
    return 4 + 2 * offset_size;
}

/* A TIFF needs seeking, so that of a stream passes through a temporary file with no name. */
gpuimg_status gi_tiff_use_scratch(gi_tiff_file *file, gpuimg_error *error);

/* `mode` is TIFFOpen's. An earlier handle is closed first. Returns false on failure. */
bool gi_tiff_open(gi_tiff_file *file, const char *mode);

/* Lets go of the handle and of a descriptor that it owns. */
void gi_tiff_close(gi_tiff_file *file);

uint64_t gi_tiff_size(const gi_tiff_file *file);

/* These go past libtiff, and leave its position alone. They return false on failure. */
bool gi_tiff_read_at(gi_tiff_file *file, uint64_t position, void *bytes, size_t size);
bool gi_tiff_write_at(gi_tiff_file *file, uint64_t position, const void *bytes, size_t size);

/* Describe why a call to libtiff failed. */
gpuimg_status gi_tiff_read_failed(const gi_tiff_file *file, gpuimg_error *error);
gpuimg_status gi_tiff_write_failed(const gi_tiff_file *file, gpuimg_error *error);

/* Makes a writer that has no image yet turn to BigTIFF at `size` bytes, as tests need to. */
gpuimg_status gi_tiff_limit_classic(gpuimg_writer *writer, uint64_t size, gpuimg_error *error);

#endif
