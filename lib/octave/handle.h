/*
 * Images that stay on the device between calls. Octave's gpuimg_array holds only a number, which is
 * never used twice, so a stale one is found out instead of followed.
 */
#ifndef OCTAVE_HANDLE_H
#define OCTAVE_HANDLE_H

#include "support.h"

struct handle {
    double id;
    gpuimg_data *data;
    gpuimg_data *narrowed; /* an image of doubles as floats, once an operation has needed that */
    bool is_double;        /* to Octave, whatever the array holds */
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

/* As matrix_to_data, for a matrix or a handle. */
gpuimg_status data_of(const mxArray *value, const char *role, gpuimg_kind kind, bool keep_f64,
                      gpuimg_data **data, gpuimg_error *error);

/* Uploads the data and takes a reference to it, for an object that Octave is making. */
gpuimg_status handle_add(gpuimg_data **data, gpuimg_device *device, bool is_double,
                         mxArray *facts[HANDLE_FACTS], gpuimg_error *error);

/* The same, and makes the object. */
gpuimg_status handle_create(gpuimg_data **data, gpuimg_device *device, bool is_double,
                            mxArray **object, gpuimg_error *error);

/* Ignores a stale number. */
void handle_release(double id);

void handle_release_all(void);

size_t handle_count(void);

#endif
