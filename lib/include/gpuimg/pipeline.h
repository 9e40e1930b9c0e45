/*
 * Pipelines: operations in a chain, as gpuimg(1) runs them. Data stays on the device from step to
 * step, and goes through tiles or host memory where it does not fit.
 */
#ifndef GPUIMG_PIPELINE_H
#define GPUIMG_PIPELINE_H

#include <gpuimg/data.h>

/* The value of an option: `text` as for gpuimg_job_set, or if that is NULL, `number`. */
typedef struct gpuimg_setting {
    const char *name;
    const char *text;
    double number;
} gpuimg_setting;

/* A list of settings, as in GPUIMG_SETTINGS(GPUIMG_NUMBER("radius", 3), GPUIMG_FLAG("grey")). */
/* clang-format off */
#define GPUIMG_NUMBER(name, number) {(name), NULL, (double)(number)}
#define GPUIMG_TEXT(name, text) {(name), (text), 0}
#define GPUIMG_FLAG(name) {(name), NULL, 1}
#ifdef __cplusplus
extern "C++" template <size_t N>
inline const gpuimg_setting *gpuimg_first_of(const gpuimg_setting (&list)[N]) { return list; }
#define GPUIMG_SETTINGS(...) gpuimg_first_of({__VA_ARGS__, {NULL, NULL, 0}})
#else
#define GPUIMG_SETTINGS(...) ((const gpuimg_setting[]){__VA_ARGS__, {NULL, NULL, 0}})
#endif
/* clang-format on */

/*
 * Runs one operation on an image in host memory. `settings` ends with a NULL name, and may be NULL,
 * as `image` is for a generator. If `result` has pixels, they receive the result, and must have its
 * layout; they may be those of `image`. Otherwise it becomes a new image, which the caller frees.
 */
GPUIMG_API gpuimg_status gpuimg_apply(gpuimg_device *device, const char *operation,
                                      const gpuimg_setting *settings, const gpuimg_image *image,
                                      gpuimg_image *result, gpuimg_error *error);

/* Each step is an operation, followed by the conversion that its options ask for. */
typedef struct gpuimg_pipeline gpuimg_pipeline;

/*
 * The descriptor of that conversion: depth, range, keep-values and grey for the result, and spacing
 * for the input. It can also be a step of its own, and then needs no device.
 */
GPUIMG_API const gpuimg_operation *gpuimg_conversion(void);

/* Makes a pipeline with no steps. Only running it needs a device. */
GPUIMG_API gpuimg_status gpuimg_pipeline_create(gpuimg_pipeline **pipeline, gpuimg_error *error);

/* Destroy it before closing a device that it ran on. */
GPUIMG_API void gpuimg_pipeline_destroy(gpuimg_pipeline *pipeline);

/* Adds a step, which takes the main output of the last. A failure adds none. Steps count from 0. */
GPUIMG_API gpuimg_status gpuimg_pipeline_add(gpuimg_pipeline *pipeline,
                                             const gpuimg_operation *operation,
                                             const gpuimg_setting *settings, gpuimg_error *error);

/* Sets options of a step or of its conversion, at any time between runs. */
GPUIMG_API gpuimg_status gpuimg_pipeline_set(gpuimg_pipeline *pipeline, size_t step,
                                             const gpuimg_setting *settings, gpuimg_error *error);

/*
 * The jobs of a step's operation and of its conversion, for side inputs, further outputs and
 * whatever else gpuimg/job.h can set. They belong to the pipeline. NULL past the last step.
 */
GPUIMG_API gpuimg_job *gpuimg_pipeline_job(const gpuimg_pipeline *pipeline, size_t step);
GPUIMG_API gpuimg_job *gpuimg_pipeline_conversion(const gpuimg_pipeline *pipeline, size_t step);

/* These three do for all steps what the functions of jobs do for one. Running checks too. */
GPUIMG_API gpuimg_status gpuimg_pipeline_check(gpuimg_pipeline *pipeline, gpuimg_error *error);
GPUIMG_API const char *gpuimg_pipeline_excerpt(const gpuimg_pipeline *pipeline);
GPUIMG_API void gpuimg_pipeline_rewind(gpuimg_pipeline *pipeline);

GPUIMG_API bool gpuimg_pipeline_gives_frames(const gpuimg_pipeline *pipeline);
GPUIMG_API bool gpuimg_pipeline_needs_device(const gpuimg_pipeline *pipeline);

/* Sets the members that have a reader give the sample types that this step can take. */
GPUIMG_API void gpuimg_pipeline_read_params(const gpuimg_pipeline *pipeline, size_t step,
                                            gpuimg_read_params *params);

/* A result of the last step, or a further output of any. Lent for one call. May gain members. */
typedef struct gpuimg_step_result {
    size_t step, output;                     /* their indices */
    gpuimg_data *data;                       /* where it was made; retain it to keep it */
    const gpuimg_convert_params *conversion; /* left to the caller, or NULL */
    bool shows_input;                        /* so that it has the input's metadata */
    bool is_blank, is_empty;                 /* these three as in gpuimg_result */
    const char *part;
    double compute_ms; /* of all steps, since the last result */
} gpuimg_step_result;

typedef struct gpuimg_run_params {
    size_t size;
    /* Receives each result. Any status but GPUIMG_OK ends the run. */
    gpuimg_status (*put)(void *user, const gpuimg_step_result *result, gpuimg_error *error);
    /* If set, is told how much of a long run is done, from 0 to 1. */
    void (*progress)(void *user, double fraction);
    /*
     * If set, is asked before each step and each launch, so it must be quick. An answer of true
     * ends the run with GPUIMG_ERROR_INPUT. The pipeline and the device stay usable.
     */
    bool (*is_cancelled)(void *user);
    void *user;
    gpuimg_warning_handler warnings;

    const gpuimg_format *format; /* that the main result will be written in, if that is known */
    bool prefers_mesh;           /* to a picture of it, whatever the format */
    bool defers_conversion;      /* leave the last one to the caller, who has a thread to spare */
    bool releases_input;         /* take the caller's reference, so that its memory goes early */
    GPUIMG_TAIL_PADDING;
} gpuimg_run_params;

#define GPUIMG_RUN_PARAMS(...) GPUIMG_PARAMS(gpuimg_run_params, __VA_ARGS__)

/*
 * Runs all steps on one input, which is NULL for a generator. Upload it first to run on it many
 * times. `device` may be NULL if the pipeline needs none. If the input has a format, each step gets
 * the samples that a pipe between two commands would give it.
 */
GPUIMG_API gpuimg_status gpuimg_pipeline_run(gpuimg_pipeline *pipeline, gpuimg_device *device,
                                             gpuimg_data *input, const gpuimg_run_params *params,
                                             gpuimg_error *error);

/* The same, for the last main result alone, which the caller releases. */
GPUIMG_API gpuimg_status gpuimg_pipeline_apply(gpuimg_pipeline *pipeline, gpuimg_device *device,
                                               gpuimg_data *input, gpuimg_data **result,
                                               gpuimg_error *error);

/* The figures of the run so far, or of the last run: the latest of each name. NULL past the last.
 */
GPUIMG_API const gpuimg_field *gpuimg_pipeline_figure(const gpuimg_pipeline *pipeline,
                                                      size_t index);

/* The time of the last run that no result's compute_ms holds. */
GPUIMG_API double gpuimg_pipeline_trailing_ms(const gpuimg_pipeline *pipeline);

#endif
