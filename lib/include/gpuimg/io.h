/*
 * Files of images, volumes and meshes. See gpuimg-formats(5). Messages name the cause; the caller
 * adds the file's name.
 */
#ifndef GPUIMG_IO_H
#define GPUIMG_IO_H

#include <gpuimg/value.h>

/* A row of the library's constant table of formats. */
typedef struct gpuimg_format {
    const char *name;              /* "png", "pgm", "tiff" */
    const char *const *extensions; /* lower case, without the dot; ends with NULL */
    bool available;                /* false if this build left the format out */
    bool is_pnm;                   /* PBM, PGM, PPM, PAM, PFM, or "pnm": whichever fits */
    bool holds_many;               /* one file takes several images, or time points */
    bool holds_integers;
    bool holds_floats;
    bool holds_complex;
    bool holds_meshes; /* and no images */
    bool holds_scenes; /* meshes for viewing, to which a pipeline adds a molecule's atoms */
} gpuimg_format;

/* The formats of images in turn; NULL past the last. */
GPUIMG_API const gpuimg_format *gpuimg_format_at(size_t index);

/* Finds one by its name or an extension, in any letter case; NULL if there is none. */
GPUIMG_API const gpuimg_format *gpuimg_format_find(const char *name);

/* The same two for the formats of meshes. */
GPUIMG_API const gpuimg_format *gpuimg_mesh_format_at(size_t index);
GPUIMG_API const gpuimg_format *gpuimg_mesh_format_find(const char *name);

/* The same two for the formats in which volumes are written, among them NPY and TIFF. */
GPUIMG_API const gpuimg_format *gpuimg_volume_format_at(size_t index);
GPUIMG_API const gpuimg_format *gpuimg_volume_format_find(const char *name);

/* Which files a reader takes as volumes, for gpuimg_reader_next_volume. */
typedef enum gpuimg_read_mode {
    GPUIMG_READ_IMAGES,  /* none */
    GPUIMG_READ_EITHER,  /* those in a format that holds only volumes */
    GPUIMG_READ_VOLUMES, /* all: pages are slices, and a hyperstack has several volumes */
} gpuimg_read_mode;

typedef struct gpuimg_read_params {
    size_t size;
    uint64_t max_pixels; /* refuse a larger image or volume from its header; 0 means 2^32 */
    bool keep_f64;       /* leave float64 samples as they are instead of making them float32 */
    size_t dataset;      /* of a volume with several: which to read, from 1; 0 means the first */
    size_t orbital;      /* or the one that a CUBE file lists under this number, unless it is 0 */
    gpuimg_warning_handler warnings; /* must stay valid until the reader is closed */

    /*
     * Signed integers, and those of more than 16 bits, become GPUIMG_F32, with a warning if that
     * rounds one. With `keep_u32`, those of more than 16 bits become GPUIMG_U32 if they fit. With
     * `keep_wide` too, the rest become GPUIMG_F64 or GPUIMG_U64 if GPUIMG_F32 would round one.
     */
    bool keep_u32, keep_wide;

    bool has_channel; /* take only `channel`, from 0, of a hyperstack or of each pixel */
    size_t channel;
    gpuimg_read_mode mode;

    /* In place of `orbital`: several, which must stay valid until the reader is closed. */
    const size_t *orbitals;
    size_t orbital_count;
    GPUIMG_TAIL_PADDING;
} gpuimg_read_params;

#define GPUIMG_READ_PARAMS(...) GPUIMG_PARAMS(gpuimg_read_params, __VA_ARGS__)

/* The images of one file or stream, in order. The format comes from the content. */
typedef struct gpuimg_reader gpuimg_reader;

/* `params` may be NULL here and below. */
GPUIMG_API gpuimg_status gpuimg_reader_open(const char *path, const gpuimg_read_params *params,
                                            gpuimg_reader **reader, gpuimg_error *error);

/* The descriptor stays the caller's, and may be a pipe. */
GPUIMG_API gpuimg_status gpuimg_reader_open_fd(int fd, const gpuimg_read_params *params,
                                               gpuimg_reader **reader, gpuimg_error *error);

/*
 * Reads the next image, which the caller frees; `image->data` is NULL after the last. It returns as
 * soon as that image is whole, without waiting for what follows it in a stream.
 */
GPUIMG_API gpuimg_status gpuimg_reader_next(gpuimg_reader *reader, gpuimg_image *image,
                                            gpuimg_error *error);

/* Whether the file is read with gpuimg_reader_next_volume instead. */
GPUIMG_API bool gpuimg_reader_has_volumes(const gpuimg_reader *reader);

/*
 * Reads the next volume, which the caller frees; its samples' `data` is NULL after the last. A
 * hyperstack has one for each channel and time point, NIfTI for each time point, and a CUBE file
 * for each of `orbitals`. Other files have one: their chosen data set.
 */
GPUIMG_API gpuimg_status gpuimg_reader_next_volume(gpuimg_reader *reader,
                                                   gpuimg_host_volume *volume, gpuimg_error *error);

/* The format of the image read last, or of the first; NULL while a reader of volumes has none. */
GPUIMG_API const gpuimg_format *gpuimg_reader_format(const gpuimg_reader *reader);

GPUIMG_API void gpuimg_reader_close(gpuimg_reader *reader);

/* Reads a file that holds exactly one image. */
GPUIMG_API gpuimg_status gpuimg_read_image(const char *path, const gpuimg_read_params *params,
                                           gpuimg_image *image, gpuimg_error *error);

/* Reads one image, or else a text grid of 0 and 1, which becomes 8-bit grey with maxval 1. */
GPUIMG_API gpuimg_status gpuimg_read_mask(const char *path, const gpuimg_read_params *params,
                                          gpuimg_image *image, gpuimg_error *error);

/* Reads a text grid of numbers as a grey GPUIMG_F64 image. */
GPUIMG_API gpuimg_status gpuimg_read_grid(const char *path, const gpuimg_read_params *params,
                                          gpuimg_image *image, gpuimg_error *error);

/*
 * Reads a volume: a file in a format of volumes, a file of several images, or a folder of images in
 * the natural order of their names. Any file may be gzipped. The caller frees the volume.
 */
GPUIMG_API gpuimg_status gpuimg_read_volume(const char *path, const gpuimg_read_params *params,
                                            gpuimg_host_volume *volume, gpuimg_error *error);

/* The descriptor stays the caller's, and may be a pipe. */
GPUIMG_API gpuimg_status gpuimg_read_volume_fd(int fd, const gpuimg_read_params *params,
                                               gpuimg_host_volume *volume, gpuimg_error *error);

/* The file of samples of a detached NRRD or NIfTI header, to be freed; NULL for any other path. */
GPUIMG_API char *gpuimg_volume_data_file(const char *path);

/* Reads the images of several files as the slices of a volume. A message names the file at fault.
 */
GPUIMG_API gpuimg_status gpuimg_read_stack(const char *const *paths, size_t count,
                                           const gpuimg_read_params *params,
                                           gpuimg_host_volume *volume, gpuimg_error *error);

typedef struct gpuimg_write_params {
    size_t size;
    const gpuimg_format *format; /* NULL takes it from the path's extension */
    bool keep_values;            /* do not rescale samples for a format that has no maxval */
    unsigned threads;            /* for compressing a PNG; 0 means one for each core */
    unsigned compression;        /* from 1, the fastest, to 9, the smallest PNG or TIFF; 0 is 1 */
    GPUIMG_TAIL_PADDING;
    gpuimg_warning_handler warnings; /* must stay valid until the writer is closed */
    double fps;                      /* the frames that an APNG shows in a second; 0 is 25 */
} gpuimg_write_params;

#define GPUIMG_WRITE_PARAMS(...) GPUIMG_PARAMS(gpuimg_write_params, __VA_ARGS__)

/*
 * Writes a file whole or not at all: the path changes only in gpuimg_writer_commit. A FIFO, a
 * device or a descriptor is written directly, each image as soon as its format allows.
 */
typedef struct gpuimg_writer gpuimg_writer;

GPUIMG_API gpuimg_status gpuimg_writer_open(const char *path, const gpuimg_write_params *params,
                                            gpuimg_writer **writer, gpuimg_error *error);

/* The descriptor stays the caller's. `params` must name a format. */
GPUIMG_API gpuimg_status gpuimg_writer_open_fd(int fd, const gpuimg_write_params *params,
                                               gpuimg_writer **writer, gpuimg_error *error);

/*
 * Adds an image, converted to what the format can hold. An image that is refused for its layout or
 * for being one too many leaves the writer usable; after any other failure it can only be closed.
 */
GPUIMG_API gpuimg_status gpuimg_writer_put(gpuimg_writer *writer, const gpuimg_image *image,
                                           gpuimg_error *error);

/* Adds the one mesh, which may be empty, of a file whose format holds meshes. */
GPUIMG_API gpuimg_status gpuimg_writer_put_mesh(gpuimg_writer *writer, const gpuimg_host_mesh *mesh,
                                                gpuimg_error *error);

/*
 * Adds the one volume of a file, with its values as they are, and any geometry that fits. PNM takes
 * any number, as pages; and so does TIFF, with their axes, if they come from one hyperstack.
 */
GPUIMG_API gpuimg_status gpuimg_writer_put_volume(gpuimg_writer *writer,
                                                  const gpuimg_host_volume *volume,
                                                  gpuimg_error *error);

GPUIMG_API gpuimg_status gpuimg_writer_commit(gpuimg_writer *writer, gpuimg_error *error);

/*
 * The file that a signal handler should unlink, until the writer is committed or closed. Usually
 * NULL: where the file system allows it, the unfinished file has no name and vanishes by itself.
 */
GPUIMG_API const char *gpuimg_writer_temporary_path(const gpuimg_writer *writer);

/* Discards whatever was not committed. */
GPUIMG_API void gpuimg_writer_close(gpuimg_writer *writer);

/* Writes a file of one image. */
GPUIMG_API gpuimg_status gpuimg_write_image(const char *path, const gpuimg_write_params *params,
                                            const gpuimg_image *image, gpuimg_error *error);

#endif
