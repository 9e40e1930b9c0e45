/* How calls report failure, and the library's version. */
#ifndef GPUIMG_STATUS_H
#define GPUIMG_STATUS_H

#ifdef __cplusplus
#define GPUIMG_API extern "C" __attribute__((visibility("default")))
#else
#define GPUIMG_API __attribute__((visibility("default")))
#endif

/* The values are the exit statuses of gpuimg(1). */
typedef enum gpuimg_status {
    GPUIMG_OK = 0,
    GPUIMG_ERROR_INPUT = 1,     /* bad data, failed I/O or no host memory */
    GPUIMG_ERROR_USAGE = 2,     /* a wrong argument or option */
    GPUIMG_ERROR_DEVICE = 3,    /* no usable device, or a device failure */
    GPUIMG_ERROR_NO_RESULT = 4, /* valid input for which there is no answer */
} gpuimg_status;

/* Owned by the caller, and written only on failure. Every call accepts NULL in its place. */
typedef struct gpuimg_error {
    gpuimg_status status;
    char message[1024]; /* one line: the cause, then the remedy if there is one */
} gpuimg_error;

/* "MAJOR.MINOR.PATCH" */
GPUIMG_API const char *gpuimg_version(void);

#endif
