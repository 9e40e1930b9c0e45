/*
 * The descriptions in which ImageJ, OME and tifffile say what the pages of a TIFF are.
 *
 * A reader gets a stack that lists the file's pages, and adds the series. It fails only if memory
 * runs out: a description that is damaged, or untrue of the pages, gets a warning.
 * A writer makes a text, which the caller frees.
 */
#ifndef GI_IO_STACK_DIALECTS_H
#define GI_IO_STACK_DIALECTS_H

#include "io/stack/selection.h"

#include <stdio.h>

gi_stack_dialect gi_dialect_of(const char *description);

/* The number of pages like `page` that a description declares; 0 if it declares none. */
size_t gi_imagej_declared_pages(const char *description, const gi_stack_page *page);
size_t gi_shaped_declared_pages(const char *description, const gi_stack_page *page);

gpuimg_status gi_imagej_read(const char *description, gi_stack *stack,
                             const gpuimg_warning_handler *warnings, gpuimg_error *error);
gpuimg_status gi_imagej_write(const gi_selection *selection, char **description,
                              gpuimg_error *error);

gpuimg_status gi_ome_read(const char *description, gi_stack *stack,
                          const gpuimg_warning_handler *warnings, gpuimg_error *error);

/* Describes all pages of a file. Gives NULL and a warning if those of a series do not match. */
gpuimg_status gi_ome_write(const gi_written_page *pages, size_t count,
                           const gpuimg_warning_handler *warnings, char **description,
                           gpuimg_error *error);

/*
 * tifffile describes each series on its first page, which is `*page`; this moves it past the last.
 * If `description` is NULL, the remaining pages make a plain series.
 */
gpuimg_status gi_shaped_read(const char *description, gi_stack *stack, size_t *page,
                             const gpuimg_warning_handler *warnings, gpuimg_error *error);
gpuimg_status gi_shaped_write(const gi_selection *selection, char **description,
                              gpuimg_error *error);

/* Helpers for the readers and writers above. */

/* A whole or a positive number that is all of `text`, but for white space; `text` may be NULL. */
size_t gi_count_in(const char *text, size_t otherwise);
double gi_length_in(const char *text);

void gi_warn_of_mismatch(const gpuimg_warning_handler *warnings, const char *dialect);

/* Closes a stream from open_memstream. On failure, it frees the text. */
gpuimg_status gi_finish_text(FILE *stream, char **text, gpuimg_error *error);

#endif
