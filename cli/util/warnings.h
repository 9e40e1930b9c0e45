/*
 * Lists of distinct warnings. A list is a string with one warning on each line, or NULL while it is
 * empty, so that it travels to and from the server as any text does. Its owner frees it.
 */
#ifndef CLI_UTIL_WARNINGS_H
#define CLI_UTIL_WARNINGS_H

#include <gpuimg/status.h>

#include <stdbool.h>

enum {
    WARNING_SIZE = sizeof(gpuimg_error){0}.message,
};

/* Returns false if the list has that warning already, or is full. */
bool warnings_add(char **warnings, const char *message);

/* Adds each of `others`, after the name of the file that they are about unless that is NULL. */
void warnings_merge(char **warnings, const char *name, const char *others);

/* A handler for the library, which adds to the list. */
gpuimg_warning_handler warnings_handler(char **warnings);

/* Takes the first warning from `*rest`. Returns false if there is none. */
bool warnings_next(const char **rest, char message[WARNING_SIZE]);

#endif
