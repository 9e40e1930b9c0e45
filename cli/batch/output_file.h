/* The output file that is being written on one route. Every failure here names that file. */
#ifndef CLI_BATCH_OUTPUT_FILE_H
#define CLI_BATCH_OUTPUT_FILE_H

#include "batch/queue.h"
#include "plan/plan.h"
#include "util/interrupt.h"
#include "util/textfile.h"

struct output_file {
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
void output_file_init(struct output_file *file, const struct plan *plan, const struct route *route,
                      struct text_file *shared);

/* Whether other inputs' results go to the same place, so that they must take turns. */
bool output_file_is_shared(const struct output_file *file);

void output_file_begin_input(struct output_file *file, const struct input *input);

/* Says which frame the next result is, and so finds its path. */
void output_file_set_frame(struct output_file *file, size_t frame);

/* Writes a result of `frame`, or the line of an outcome that has one. */
gpuimg_status output_file_put(struct output_file *file, const struct work_result *result,
                              const struct frame *frame, gpuimg_error *error);

/* Whether the last result was the whole of a file for one frame, which is now to be committed. */
bool output_file_has_frame_file(const struct output_file *file);

/* Puts the open file in place. */
gpuimg_status output_file_commit(struct output_file *file, gpuimg_error *error);

/* Whether results have been put that reach their file only when the input ends. */
bool output_file_is_pending(const struct output_file *file);

/* Commits this input's file, or discards it if `worst` says that results are missing from it. */
gpuimg_status output_file_end_input(struct output_file *file, gpuimg_status worst,
                                    gpuimg_error *error);

#endif
