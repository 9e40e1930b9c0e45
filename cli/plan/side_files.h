/* Reads the files of side inputs. One may be a template, or have a page for each of the input's. */
#ifndef CLI_PLAN_SIDE_FILES_H
#define CLI_PLAN_SIDE_FILES_H

#include "plan/plan.h"

/* The file that a side input names for an input, which the caller frees. */
char *side_file_path(const struct request *request, const struct side_input *side,
                     const struct input *input);

/* Gives each of the plan's side inputs its content: for one that varies, an example of it. */
gpuimg_status side_files_load(struct plan *plan, gpuimg_error *error);

/* The side inputs of one input, page by page. Set the first three members. */
struct side_reader {
    const struct plan *plan;
    const struct input *input;
    gpuimg_warning_handler warnings;
    struct side_file *files;
};

/* Those for the input's page of this number, in rising order; none if they are as before. */
gpuimg_status side_reader_next(struct side_reader *reader, size_t page, struct side_inputs *sides,
                               gpuimg_error *error);

/* After the input's last page: refuses a file that has more. */
gpuimg_status side_reader_check_end(const struct side_reader *reader, gpuimg_error *error);

void side_reader_close(struct side_reader *reader);

#endif
