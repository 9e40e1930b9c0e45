/* Finds out how a TIFF arranges its pages, from its descriptions and its chain of directories. */
#ifndef GI_IO_TIFF_SURVEY_H
#define GI_IO_TIFF_SURVEY_H

#include "io/stack/stack.h"
#include "io/tiff/directory.h"

typedef struct gi_tiff_survey {
    gi_stack *stack; /* NULL if no description is about the whole file */

    /* Unless this is 0, pages are read this many bytes apart, through the first's directory. */
    uint64_t page_step;
} gi_tiff_survey;

/* `first` is the file's first directory. The caller releases the stack, even after a failure. */
gpuimg_status gi_tiff_survey_file(gi_tiff_file *file, const gi_tiff_directory *first,
                                  const gpuimg_warning_handler *warnings, gi_tiff_survey *survey,
                                  gpuimg_error *error);

/* A page's first description in a dialect, which the caller frees; NULL if it has none. */
gpuimg_status gi_tiff_description(gi_tiff_file *file, const gi_tiff_directory *directory,
                                  gi_stack_dialect dialect, char **text, gpuimg_error *error);

/* Whether the link of a directory leads back to itself or to the first, at `first_offset`. */
bool gi_tiff_loops(const gi_tiff_directory *directory, uint64_t first_offset);

#endif
