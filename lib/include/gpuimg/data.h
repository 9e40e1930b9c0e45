/* Data: an image, volume, mesh, record or table, in host memory or on a device. */
#ifndef GPUIMG_DATA_H
#define GPUIMG_DATA_H

#include <gpuimg/io.h>
#include <gpuimg/job.h>

/*
 * Counted by reference, and never changed once made. Threads may share data that is on the host.
 * Data on a device is part of that device, and is released before the device is closed.
 */
typedef struct gpuimg_data gpuimg_data;

/* What data holds. Members that are not for its kind, or for where it lies, are zero. */
typedef struct gpuimg_content {
    size_t size;
    gpuimg_kind kind;

    gpuimg_image image;     /* or a volume's first slice; on a device, `data` is NULL */
    size_t depth;           /* slices, each right after the last row of the one before; else 1 */
    gpuimg_volume geometry; /* its `samples` and `slices` are ignored; axes of 0 are unknown */
    gpuimg_array *array;    /* the samples of all slices, on a device */
    gpuimg_host_mesh mesh;
    gpuimg_mesh device_mesh;
    const gpuimg_record *record;
    gpuimg_table table;

    /* What is known of the samples. The image's metadata, if it has any, adds to this. */
    const gpuimg_format *format;                      /* of the file that they came from, or NULL */
    size_t channel, series;                           /* as in gpuimg_input_info */
    gpuimg_effect effect;                             /* of all that has been done to them since */
    bool holds_integers, has_data_band, is_multiband; /* see gpuimg/image.h */
    bool has_new_spacing; /* an image's metadata takes the spacing of `geometry` */

    /* If set, is called once the pixels or the mesh are no longer needed, even after a failure. */
    void (*release)(void *user);
    void *user;
} gpuimg_content;

#define GPUIMG_CONTENT(...) GPUIMG_PARAMS(gpuimg_content, __VA_ARGS__)

/*
 * Borrows the pixels or the mesh in host memory, which must stay as they are until the data's last
 * release. It retains arrays, and copies all else.
 */
GPUIMG_API gpuimg_status gpuimg_data_create(const gpuimg_content *content, gpuimg_data **data,
                                            gpuimg_error *error);

/* These two take over what a reader gave, and zero it even if they fail. `format` may be NULL. */
GPUIMG_API gpuimg_status gpuimg_data_take_image(gpuimg_image *image, const gpuimg_format *format,
                                                gpuimg_data **data, gpuimg_error *error);
GPUIMG_API gpuimg_status gpuimg_data_take_volume(gpuimg_host_volume *volume, gpuimg_data **data,
                                                 gpuimg_error *error);

/* Reads the next image or volume, whichever the reader has. `data` becomes NULL after the last. */
GPUIMG_API gpuimg_status gpuimg_reader_next_data(gpuimg_reader *reader, gpuimg_data **data,
                                                 gpuimg_error *error);

/* Valid as long as the data, which owns all of it. NULL data has the kind GPUIMG_NOTHING. */
GPUIMG_API const gpuimg_content *gpuimg_data_content(const gpuimg_data *data);

/* Takes another reference, and returns `data`, which may be NULL. */
GPUIMG_API gpuimg_data *gpuimg_data_retain(gpuimg_data *data);

GPUIMG_API void gpuimg_data_release(gpuimg_data *data);

/*
 * Each of these three replaces the caller's reference in `*data` by one to new data, unless there
 * is nothing to do or it fails. Only images and volumes are uploaded or converted. A conversion
 * stays on the device, unless that lacks the memory or the image has metadata.
 */
GPUIMG_API gpuimg_status gpuimg_data_upload(gpuimg_data **data, gpuimg_device *device,
                                            gpuimg_error *error);
GPUIMG_API gpuimg_status gpuimg_data_download(gpuimg_data **data, gpuimg_error *error);
GPUIMG_API gpuimg_status gpuimg_data_convert(gpuimg_data **data,
                                             const gpuimg_convert_params *params,
                                             gpuimg_error *error);

/* Copies the samples into the caller's image, which has their layout, or that of all slices. */
GPUIMG_API gpuimg_status gpuimg_data_copy_to(const gpuimg_data *data, const gpuimg_image *image,
                                             gpuimg_error *error);

/* Sets a side input to a copy of the data. `name` is NULL unless the option's images have names. */
GPUIMG_API gpuimg_status gpuimg_job_set_data(gpuimg_job *job, const char *option, const char *name,
                                             const gpuimg_data *data, gpuimg_error *error);

#endif
