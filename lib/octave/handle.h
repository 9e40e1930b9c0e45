/*
 * Arrays that stay on the device between calls. Octave's gpuimg_array holds only a number, which is
 * never used twice, so a stale one is found out instead of followed.
 */
#ifndef OCTAVE_HANDLE_H
#define OCTAVE_HANDLE_H

#include "support.h"

struct handle {
    double id;
    gpuimg_array *array;
    gpuimg_array *narrowed; /* an array of doubles as floats, once an operation has needed that */
    bool is_double;         /* to Octave, whatever the array holds */
    struct handle *next;
};

/* The arguments from which Octave makes the object. */
enum {
    HANDLE_ID,
    HANDLE_SIZE,
    HANDLE_CLASS,
    HANDLE_FACTS,
};

bool is_handle(const mxArray *value);

/* `role` names the value in the message. */
gpuimg_status handle_find(const mxArray *value, const char *role, struct handle **handle,
                          gpuimg_error *error);

/* The handle's array, which stays its own. Doubles become floats unless `keep_f64`. */
gpuimg_status handle_array(struct handle *handle, gpuimg_device *device, bool keep_f64,
                           gpuimg_array **array, gpuimg_error *error);

/* Takes a reference to the array, for an object that Octave is making. */
gpuimg_status handle_add(gpuimg_array *array, bool is_double, mxArray *facts[HANDLE_FACTS],
                         gpuimg_error *error);

/* The same, and makes the object. */
gpuimg_status handle_create(gpuimg_array *array, bool is_double, mxArray **object,
                            gpuimg_error *error);

/* Ignores a stale number. */
void handle_release(double id);

void handle_release_all(void);

size_t handle_count(void);

/* For SCOPED. */
void release_array(gpuimg_array **array);

#endif
