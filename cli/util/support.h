/*
 * Memory, strings, threads and the clock. These allocations are small, so running out ends the
 * program. Whatever is made once for a command line is left for the end of the process to free.
 */
#ifndef CLI_UTIL_SUPPORT_H
#define CLI_UTIL_SUPPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Zeroed. */
void *new_items(size_t count, size_t item_size);

/* Reallocates `items` for `count` of them. */
void *resize_items(void *items, size_t count, size_t item_size);

PRINTF_LIKE(1) char *new_text(const char *format, ...);

/* A string that is built by printing to `stream`. It must not move until it ends. */
struct builder {
    FILE *stream;
    char *text;
    size_t length;
};

FILE *builder_begin(struct builder *builder);

/* The caller frees the result. */
char *builder_end(struct builder *builder);

/* Prints a finite number so that it reads back as the same double. */
void print_number(FILE *stream, double number);

struct strings {
    const char **items;
    size_t count;
    size_t capacity;
};

/* Keeps the pointer, not a copy. */
void strings_add(struct strings *strings, const char *item);

/* Frees the list, not its strings, and empties it. */
void strings_free(struct strings *strings);

bool equal(const char *a, const char *b);

static inline size_t min_size(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t max_size(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* Runs `work` on a thread that nobody joins. Returns false, and sets errno, if there is none. */
bool start_thread(void *(*work)(void *), void *user);

/* The number of cores that the process may use. */
size_t core_count(void);

/* Milliseconds from an arbitrary start. */
double now_ms(void);

#endif
