/* The file that is being written on one route. Every failure here names that file. */
#ifndef CLI_OUTLET_H
#define CLI_OUTLET_H

#include "interrupt.h"
#include "plan.h"
#include "textfile.h"

struct outlet {
    const struct plan *plan;
    const struct route *route;
    const struct input *input;
    size_t frame;
    size_t results;              /* of this input so far, where one run gives several */
    char *path;                  /* of the last result */
    bool is_skipped;             /* that file was there already, and --skip-existing keeps it */
    bool has_images, has_blanks; /* of this input */
    bool has_empty;              /* result, which is kept although its run fails */
    const gpuimg_format *format;
    gpuimg_writer *writer;
    struct interrupt_guard unfinished;
    struct text_file lines;
};

void outlet_begin_input(struct outlet *outlet, const struct input *input);

/* Refuses a folder that cannot take the input's results, before time is spent on them. */
gpuimg_status outlet_check(const struct outlet *outlet, gpuimg_error *error);

/* Says which frame the next result is, and so finds its path. */
void outlet_aim(struct outlet *outlet, size_t frame);

/* Takes a mesh too. `input_format` is NULL unless the input is an image. */
gpuimg_status outlet_put_image(struct outlet *outlet, const struct product *product,
                               const gpuimg_format *input_format, gpuimg_error *error);

/* `status` is the word for the line's member of that name. */
gpuimg_status outlet_put_record(struct outlet *outlet, const char *status,
                                const gpuimg_record *record, gpuimg_error *error);

/* Whether results have been put that reach their file only when the input ends. */
bool outlet_is_pending(const struct outlet *outlet);

/* Commits this input's file, or discards it if `worst` says that results are missing from it. */
gpuimg_status outlet_end_input(struct outlet *outlet, gpuimg_status worst, gpuimg_error *error);

/* Commits a file that all inputs share. */
gpuimg_status outlet_end_batch(struct outlet *outlet, gpuimg_error *error);

#endif
