/* Helpers of the binding: errors, clean-up, and Octave's strings, numbers and structs. */
#ifndef OCTAVE_SUPPORT_H
#define OCTAVE_SUPPORT_H

#include <gpuimg/gpuimg.h>

#include <octave/mex.h>

__attribute__((format(printf, 3, 4))) void describe(gpuimg_error *error, gpuimg_status status,
                                                    const char *format, ...);

/* Describes a failure and yields its status. A macro, so that analysers see which status. */
#define FAIL(error, status, ...) (describe(error, status, __VA_ARGS__), (status))

#define MISUSE(error, ...) FAIL(error, GPUIMG_ERROR_USAGE, __VA_ARGS__)
#define BAD_INPUT(error, ...) FAIL(error, GPUIMG_ERROR_INPUT, __VA_ARGS__)
#define NO_MEMORY(error) BAD_INPUT(error, "out of memory")

/* Returns from the calling function if `call` fails. */
#define TRY(call)                           \
    do {                                    \
        const gpuimg_status tried = (call); \
        if (tried != GPUIMG_OK)             \
            return tried;                   \
    } while (0)

/*
 * Calls `release` with the variable's address when its scope ends. Octave's own functions throw
 * when memory runs out or the user interrupts, and no other clean-up would run then.
 */
#define SCOPED(release) __attribute__((cleanup(release)))

/* For SCOPED. */
void release_data(gpuimg_data **data);

bool equal(const char *a, const char *b);

/* NULL unless the value is a string. Octave frees the text when the call ends. */
char *text_of(const mxArray *value);

/* Whether the value is `count` real numbers, of any class, or truth values. */
bool is_numbers(const mxArray *value, size_t count);

/* One of those. */
double number_at(const mxArray *value, size_t index);

mxArray *new_struct(size_t length);

/* Sets a field of one element of a struct array, which gains the field if it is new. */
void set_field(mxArray *array, size_t index, const char *name, mxArray *value);

#endif
