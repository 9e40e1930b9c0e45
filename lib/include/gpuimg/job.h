/* Jobs: an operation with its options set, run on any number of inputs. */
#ifndef GPUIMG_JOB_H
#define GPUIMG_JOB_H

#include <gpuimg/operation.h>

typedef struct gpuimg_job gpuimg_job;

/* Makes a job with every option at its default. Only running it needs a device. */
GPUIMG_API gpuimg_status gpuimg_job_create(const gpuimg_operation *operation, gpuimg_job **job,
                                           gpuimg_error *error);

GPUIMG_API void gpuimg_job_destroy(gpuimg_job *job);

/* Sets an option from text as a user would type it, in any locale. A flag takes NULL. */
GPUIMG_API gpuimg_status gpuimg_job_set(gpuimg_job *job, const char *name, const char *value,
                                        gpuimg_error *error);

/* Sets an option to a number. A flag is set by any but 0, which clears it. */
GPUIMG_API gpuimg_status gpuimg_job_set_number(gpuimg_job *job, const char *name, double number,
                                               gpuimg_error *error);

/* The same for several: a list, a size {W, H}, an interval or range, or a region {W, H, X, Y}. */
GPUIMG_API gpuimg_status gpuimg_job_set_numbers(gpuimg_job *job, const char *name,
                                                const double *numbers, size_t count,
                                                gpuimg_error *error);

/* Gives an option its default again, and drops all the values of one that repeats. */
GPUIMG_API gpuimg_status gpuimg_job_unset(gpuimg_job *job, const char *name, gpuimg_error *error);

/* Sets a side input to a copy of `image`. */
GPUIMG_API gpuimg_status gpuimg_job_set_image(gpuimg_job *job, const char *name,
                                              const gpuimg_image *image, gpuimg_error *error);

/* The same for an option whose images have names. */
GPUIMG_API gpuimg_status gpuimg_job_set_named_image(gpuimg_job *job, const char *option,
                                                    const char *name, const gpuimg_image *image,
                                                    gpuimg_error *error);

/* Sets a side input to a copy of `volume`. An operation on volumes takes one for an image, too. */
GPUIMG_API gpuimg_status gpuimg_job_set_volume(gpuimg_job *job, const char *name,
                                               const gpuimg_host_volume *volume,
                                               gpuimg_error *error);

/* Asks for one of the operation's further outputs. */
GPUIMG_API gpuimg_status gpuimg_job_want(gpuimg_job *job, const char *output, gpuimg_error *error);

/*
 * Says which sample type the results will end up in. An operation that computes more finely than
 * its input then rounds once, to that type at its full range. Other operations ignore this, and
 * all ignore GPUIMG_U32, which has no full range.
 */
GPUIMG_API void gpuimg_job_prefer_type(gpuimg_job *job, gpuimg_type type);

/*
 * Says which values, as fractions of the input's full scale, the caller shows as black and white.
 * An operation that colours its result spreads the colours over them, and marks that result.
 */
GPUIMG_API void gpuimg_job_prefer_range(gpuimg_job *job, double low, double high);

/* Chooses between the mesh and its picture, for an output that may be either. */
GPUIMG_API void gpuimg_job_prefer_mesh(gpuimg_job *job, bool mesh);

/* What an input's metadata says that its layout cannot. gpuimg/image.h has the questions to ask. */
typedef struct gpuimg_input_info {
    size_t size;
    bool has_data_band; /* which is then filtered and measured as the other channels are */
    bool is_multiband;
    size_t channel, series; /* its indices on those axes */
    size_t depth;           /* for gpuimg_job_needs: the slices that share the layout's height */
    double spacing[3];      /* of an image's pixels along x and y; 0 if that is unknown */
    double unit;            /* of that spacing, in metres; 0 if that is unknown */
} gpuimg_input_info;

#define GPUIMG_INPUT_INFO(...) GPUIMG_PARAMS(gpuimg_input_info, __VA_ARGS__)

/* Describes the inputs of the following runs. NULL stands for plain pictures, as at first. */
GPUIMG_API void gpuimg_job_describe_input(gpuimg_job *job, const gpuimg_input_info *info);

/* Says who receives the warnings of the job's runs. By default they are dropped. */
GPUIMG_API void gpuimg_job_set_warning_handler(gpuimg_job *job, gpuimg_warning_handler handler);

/* Checks the options against each other, and the side inputs. Running does this too. */
GPUIMG_API gpuimg_status gpuimg_job_check(gpuimg_job *job, gpuimg_error *error);

/*
 * After a check that found a fault in an option's text: two lines, of that text and of a caret
 * under the fault. Otherwise NULL. Valid until the job is next set or checked.
 */
GPUIMG_API const char *gpuimg_job_excerpt(const gpuimg_job *job);

/* Whether the job, as set, takes GPUIMG_F64 images at their full precision. */
GPUIMG_API bool gpuimg_job_takes_f64(const gpuimg_job *job);

/* Whether it takes GPUIMG_U32 images, such as labels, and keeps their values exact. */
GPUIMG_API bool gpuimg_job_takes_u32(const gpuimg_job *job);

/* What it does to the samples of a result that shows its input: see gpuimg_metadata_update. */
GPUIMG_API gpuimg_effect gpuimg_job_effect(const gpuimg_job *job);

/* Whether one run of the job, as set, gives a sequence of results rather than one. */
GPUIMG_API bool gpuimg_job_gives_frames(const gpuimg_job *job);

/* Drops what the job keeps of earlier inputs, such as their noise. Call it between files. */
GPUIMG_API void gpuimg_job_rewind(gpuimg_job *job);

typedef struct gpuimg_needs {
    size_t size;
    bool is_local;         /* a pixel of the result depends only on the input within the halo */
    size_t halo_x, halo_y; /* pixels on each side */
    uint64_t memory;       /* bytes on the device, input and result included */
    size_t halo_z;         /* slices on each side, in a volume */
} gpuimg_needs;

#define GPUIMG_NEEDS_INIT (*GPUIMG_PARAMS(gpuimg_needs, .is_local = false))

/* Says what a run on an input of this layout would need. `input` is NULL for a generator. */
GPUIMG_API gpuimg_status gpuimg_job_needs(gpuimg_job *job, const gpuimg_layout *input,
                                          gpuimg_needs *needs, gpuimg_error *error);

/* Lent to a sink for the length of its call; retain an array to keep it. May gain members. */
typedef struct gpuimg_result {
    const gpuimg_output *output;
    gpuimg_value value;
    const gpuimg_record *figures; /* the operation's own, such as its iterations */
    double compute_ms; /* wall time since the start or the last result, without compiling */
    bool shows_range;  /* the preferred range has been applied already */
    const char *part;  /* its name, if the output has parts */
    bool is_blank; /* only keeps a sequence in step: the run will end with GPUIMG_ERROR_NO_RESULT */
    bool is_empty; /* the run will end so too, yet this is its true result, and worth keeping */
    /*
     * From a run on the host's memory: samples that were put together there, in place of the
     * value's array. To keep it, copy the struct and zero this one.
     */
    gpuimg_image *tiled;
    const gpuimg_volume *geometry; /* of an image that was made from a volume, or NULL */
} gpuimg_result;

typedef struct gpuimg_sink {
    size_t size;
    /* Receives each result once it is finished. Any status but GPUIMG_OK ends the run. */
    gpuimg_status (*put)(void *user, const gpuimg_result *result, gpuimg_error *error);
    /* If set, is told how much of a long run is done, from 0 to 1. */
    void (*progress)(void *user, double fraction);
    void *user;
} gpuimg_sink;

#define GPUIMG_SINK(...) GPUIMG_PARAMS(gpuimg_sink, __VA_ARGS__)

/*
 * Runs the job on one input, which is NULL for a generator. Plans and programs are made once and
 * kept while the inputs' layout stays the same.
 */
GPUIMG_API gpuimg_status gpuimg_job_run(gpuimg_job *job, gpuimg_device *device,
                                        const gpuimg_value *input, const gpuimg_sink *sink,
                                        gpuimg_error *error);

/*
 * The same for an image on the host, of any size. If the device cannot hold the work, a local
 * operation goes through it tile by tile and gives the same bytes, or in the case of denoise all
 * but the same; any other says what it needs.
 */
GPUIMG_API gpuimg_status gpuimg_job_run_image(gpuimg_job *job, gpuimg_device *device,
                                              const gpuimg_image *image, const gpuimg_sink *sink,
                                              gpuimg_error *error);

/* The same for a volume, which goes through slabs of whole slices. */
GPUIMG_API gpuimg_status gpuimg_job_run_volume(gpuimg_job *job, gpuimg_device *device,
                                               const gpuimg_host_volume *volume,
                                               const gpuimg_sink *sink, gpuimg_error *error);

/* Runs a job from image to image. The caller releases `result`, the last image it gave. */
GPUIMG_API gpuimg_status gpuimg_job_apply(gpuimg_job *job, gpuimg_array *image,
                                          gpuimg_array **result, gpuimg_error *error);

/* The figures of the last run, even one that failed. Valid until the next. */
GPUIMG_API const gpuimg_record *gpuimg_job_figures(const gpuimg_job *job);

/* The time of the last run that no result's compute_ms holds: all of it, if there was none. */
GPUIMG_API double gpuimg_job_trailing_ms(const gpuimg_job *job);

/*
 * Some of an operation's programs are the same for every input, and so can be compiled into the
 * cache by another process while a first run is under way. They are numbered in the order of use.
 */
GPUIMG_API size_t gpuimg_operation_program_count(const gpuimg_operation *operation);
GPUIMG_API gpuimg_status gpuimg_operation_compile(const gpuimg_operation *operation, size_t index,
                                                  gpuimg_device *device, gpuimg_error *error);

#endif
