/* One command at work: from an image on the host to its results, in the depth asked for. */
#ifndef CLI_STEP_H
#define CLI_STEP_H

#include "request.h"

#include <gpuimg/job.h>

struct step {
    const struct request *request;
    const struct segment *segment;
    gpuimg_job *job;             /* NULL for convert, which needs no device */
    const gpuimg_format *format; /* of the results; NULL if the input decides */
    const gpuimg_option *live;   /* the option whose values come from standard input, or NULL */
    gpuimg_array *kept;          /* the input, on the device */
};

/* A result on the host, lent for the length of a call. */
struct product {
    const gpuimg_output *output;
    const gpuimg_image *image; /* one of these three */
    const gpuimg_host_mesh *mesh;
    const gpuimg_record *record;
    const gpuimg_record *figures;
    const char *part; /* these three as in gpuimg_result */
    bool is_blank, is_empty;
    double compute_ms;
    double fetch_ms; /* to bring it to the host and convert it */
};

struct receiver {
    gpuimg_status (*put)(void *user, const struct product *product, gpuimg_error *error);
    void (*progress)(void *user, double fraction);
    void *user;
};

/* Sets the options that need no file. */
gpuimg_status step_create(struct step *step, const struct request *request, gpuimg_error *error);

/* Sets the others, and checks them all against each other. */
gpuimg_status step_load_side_inputs(struct step *step, gpuimg_error *error);

/* As gpuimg_job_excerpt. */
const char *step_excerpt(const struct step *step);

bool step_gives_frames(const struct step *step);

gpuimg_read_params step_read_params(const struct step *step);

/* Call it before each input. `format` is that of the results, or NULL if it is still open. */
void step_begin_input(struct step *step, const gpuimg_format *format);

/* `input` is an image or a volume. Its samples are empty for a generator, and `format` is NULL. */
gpuimg_status step_run(struct step *step, gpuimg_device *device, const gpuimg_host_volume *input,
                       const gpuimg_format *format, const struct receiver *receiver,
                       gpuimg_error *error);

/* Call it before the input is freed. Until then it stays on the device, for further runs. */
void step_end_frame(struct step *step);

/* Of the last run; may be NULL. */
const gpuimg_record *step_figures(const struct step *step);

#endif
