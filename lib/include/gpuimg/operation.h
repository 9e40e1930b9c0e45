/*
 * Descriptors: each operation, declared once. Parsers, help texts and bindings read these and need
 * no code of their own for any operation. The library owns them, and may add members at the end.
 */
#ifndef GPUIMG_OPERATION_H
#define GPUIMG_OPERATION_H

#include <gpuimg/value.h>

typedef enum gpuimg_option_type {
    /* Set with gpuimg_job_set. */
    GPUIMG_OPTION_FLAG,      /* takes no value */
    GPUIMG_OPTION_INTEGER,   /* from `min` to `max` */
    GPUIMG_OPTION_NUMBER,    /* from `min` to `max` */
    GPUIMG_OPTION_INTENSITY, /* a number in the input's sample units, or N% of full scale */
    GPUIMG_OPTION_SIZE,      /* WxH, each from `min` to `max` */
    GPUIMG_OPTION_CHOICE,    /* one of `choices` */
    GPUIMG_OPTION_TEXT,
    /* Side inputs: the caller loads them, and sets them with gpuimg_job_set_image. */
    GPUIMG_OPTION_IMAGE, /* as gpuimg_read_image gives it */
    GPUIMG_OPTION_MASK,  /* as gpuimg_read_mask gives it */
    GPUIMG_OPTION_GRID,  /* as gpuimg_read_grid gives it */
    /* Set with gpuimg_job_set, like the first. */
    GPUIMG_OPTION_INTERVAL, /* MIN:MAX, each from `min` to `max`, and in that order */
    GPUIMG_OPTION_REGION,   /* WxH+X+Y, in pixels */
    GPUIMG_OPTION_NUMBERS,  /* numbers between commas, each from `min` to `max` */
    /* A side input for gpuimg_job_set_volume, as gpuimg_read_volume gives it. */
    GPUIMG_OPTION_VOLUME,
    /* LO:HI, two different intensities in either order; set with gpuimg_job_set. */
    GPUIMG_OPTION_RANGE,
    GPUIMG_OPTION_LENGTH, /* in pixels along x, from `min` to `max`; or with a unit, as in 1.5um */
    GPUIMG_OPTION_EXTENT, /* WxH, or WxHxD for a volume; each from `min` to `max` */
} gpuimg_option_type;

typedef struct gpuimg_option {
    const char *name; /* "radius" for --radius */
    char letter;      /* 'r' for -r, or 0 */
    gpuimg_option_type type;
    const char *placeholder;    /* "R": stands for the value in help */
    const char *fallback;       /* the default, as a user would type it; NULL if there is none */
    double min, max;            /* inclusive */
    const char *const *choices; /* ends with NULL */
    bool positional;            /* given without its name, before any input; or by its letter */
    const char *help;           /* a phrase, without the default or the choices */
    bool repeats;               /* each setting adds a value, instead of replacing the last */
    bool is_named;              /* a side input for gpuimg_job_set_named_image */
    bool is_live; /* worth setting again between runs on one input: a caller may read it by lines */
    bool keeps_u32;   /* a side input of labels, to be read with `keep_u32` */
    bool takes_sigma; /* its numbers may be standard deviations above the mean, as in 3sigma */
} gpuimg_option;

typedef struct gpuimg_output {
    const char *name;
    gpuimg_kind kind;
    bool shows_input; /* keeps the input's geometry and colours, so that its metadata applies */
    const char *help;
    bool is_measure;     /* numbers, not shades: floats, unless an integer type is preferred */
    bool has_parts;      /* a run gives several images, each with a name */
    bool is_row;         /* a record with the same fields every time, and no lists */
    bool applies_range;  /* maps the preferred range itself, which is in its own values */
    bool is_complex;     /* of type GPUIMG_C64 */
    bool may_be_complex; /* gives its values instead of colours if GPUIMG_C64 is preferred */
    bool may_be_mesh;    /* gives a mesh instead of its picture after gpuimg_job_prefer_mesh */
} gpuimg_output;

typedef struct gpuimg_operation {
    const char *name;
    const char *summary; /* a phrase */
    gpuimg_kind input;   /* GPUIMG_NOTHING, GPUIMG_IMAGE or GPUIMG_VOLUME */
    /* Read these two through the functions below. Each ends with an entry whose name is NULL. */
    const gpuimg_option *options;
    const gpuimg_output *outputs;
    const struct gpuimg_methods *methods; /* the library's own: check, prepare, needs, run */
    unsigned other_inputs; /* 1 << kind for each further kind of input that it takes */
} gpuimg_operation;

/* The operations in turn; NULL past the last. */
GPUIMG_API const gpuimg_operation *gpuimg_operation_at(size_t index);

/* NULL if there is none of that name. */
GPUIMG_API const gpuimg_operation *gpuimg_operation_find(const char *name);

/* Whether it takes input of this kind. */
GPUIMG_API bool gpuimg_operation_takes(const gpuimg_operation *operation, gpuimg_kind kind);

/* Fails, saying why, unless `next` can take the main output of `operation`. */
GPUIMG_API gpuimg_status gpuimg_operation_check_next(const gpuimg_operation *operation,
                                                     const gpuimg_operation *next,
                                                     gpuimg_error *error);

/* NULL past the last. */
GPUIMG_API const gpuimg_option *gpuimg_operation_option(const gpuimg_operation *operation,
                                                        size_t index);

/* NULL if it has no option of that name. */
GPUIMG_API const gpuimg_option *gpuimg_operation_find_option(const gpuimg_operation *operation,
                                                             const char *name);

/* Whether the option's value is a side input: an image, mask, grid or volume. */
GPUIMG_API bool gpuimg_option_is_side_input(const gpuimg_option *option);

/* NULL past the last. Output 0 is always made; the others only after gpuimg_job_want. */
GPUIMG_API const gpuimg_output *gpuimg_operation_output(const gpuimg_operation *operation,
                                                        size_t index);

#endif
