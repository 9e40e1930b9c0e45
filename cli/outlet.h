/* The file that is being written on one route. Every failure here names that file. */
#ifndef CLI_OUTLET_H
#define CLI_OUTLET_H

#include "interrupt.h"
#include "plan.h"
#include "queue.h"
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
    gpuimg_warning_handler warnings;
    unsigned threads; /* that the next file may be compressed with */
    struct text_file own_lines;
    struct text_file *lines; /* those, or the ones that all inputs share */
};

/* `shared` takes the lines if one file is to have those of several inputs. Whoever owns it commits
 * it. */
void outlet_init(struct outlet *outlet, const struct plan *plan, const struct route *route,
                 struct text_file *shared);

/* Whether other inputs' results go to the same place, so that they must take turns. */
bool outlet_is_shared(const struct outlet *outlet);

void outlet_begin_input(struct outlet *outlet, const struct input *input);

/* Says which frame the next result is, and so finds its path. */
void outlet_aim(struct outlet *outlet, size_t frame);

/* Writes a result of `frame`, or the line of an outcome that has one. */
gpuimg_status outlet_put(struct outlet *outlet, const struct product *product,
                         const struct frame *frame, gpuimg_error *error);

/* Whether the last result was the whole of a file for one frame, which is now to be committed. */
bool outlet_has_frame_file(const struct outlet *outlet);

/* Puts the open file in place. */
gpuimg_status outlet_commit(struct outlet *outlet, gpuimg_error *error);

/* Whether results have been put that reach their file only when the input ends. */
bool outlet_is_pending(const struct outlet *outlet);

/* Commits this input's file, or discards it if `worst` says that results are missing from it. */
gpuimg_status outlet_end_input(struct outlet *outlet, gpuimg_status worst, gpuimg_error *error);

#endif
