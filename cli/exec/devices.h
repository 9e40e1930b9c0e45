/* Lists devices, and opens one. */
#ifndef CLI_EXEC_DEVICES_H
#define CLI_EXEC_DEVICES_H

#include "args/request.h"

/* The devices command. Fails, after the list, if none of them is usable. */
gpuimg_status devices_print(bool as_json, gpuimg_error *error);

/* Lists the devices that --device or else $GPUIMG_DEVICE names: several if it is a list. */
void devices_chosen(const struct request *request, struct strings *choices);

/* Receives a device's log lines, and notice of compiling. Either function may be NULL. */
struct observer {
    void (*log)(void *user, const char *line);
    void (*compiling)(void *user, bool has_begun);
    void *user;
};

/* Passes it on to standard error. */
extern const struct observer console_observer;

gpuimg_status devices_open(const char *choice, uint64_t memory, const struct observer *observer,
                           gpuimg_device **device, gpuimg_error *error);

/* Whether it has memory of its own, or GPUIMG_KERNEL_SHAPE has it stand in for such a device. */
bool devices_is_discrete(const gpuimg_device *device);

#endif
