/* One command of a line: its job, and the types and ranges that it is to give. */
#ifndef CLI_STEP_H
#define CLI_STEP_H

#include "sides.h"

#include <gpuimg/job.h>

struct step {
    const struct request *request;
    const struct segment *segment;
    gpuimg_job *job;             /* NULL for convert, which needs no device */
    const gpuimg_option *live;   /* the option whose values come from standard input, or NULL */
    const gpuimg_format *format; /* of the results; NULL if the input decides */
};

/* Sets the options that need no file. */
gpuimg_status step_create(struct step *step, const struct request *request,
                          const struct segment *segment, gpuimg_error *error);

gpuimg_status step_set_side(struct step *step, const struct side *side, gpuimg_error *error);

bool step_gives_frames(const struct step *step);

gpuimg_read_params step_read_params(const struct step *step);

/* Says which format the results will have, or with NULL, that this is open. */
void step_aim(struct step *step, const gpuimg_format *format);

/* Call it before the job runs on an image. */
void step_expect(const struct step *step, const gpuimg_layout *layout, const gpuimg_format *format);

/* What the command did to the samples, before any conversion. `input` may be NULL, as below. */
gpuimg_effect step_effect(const struct step *step, const gpuimg_layout *input,
                          const gpuimg_layout *result);

/*
 * What --depth, --range and --grey ask of the main result; its size is 0 if that is nothing.
 * `input` is NULL unless the command took an image, and `shows_range` as in gpuimg_result.
 */
gpuimg_convert_params step_conversion(const struct step *step, const gpuimg_layout *input,
                                      const gpuimg_layout *result, bool shows_range);

#endif
