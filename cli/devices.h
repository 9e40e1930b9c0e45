/* Listing devices, and opening one. */
#ifndef CLI_DEVICES_H
#define CLI_DEVICES_H

#include <gpuimg/device.h>

/* The devices command. Fails, after the list, if none of them is usable. */
gpuimg_status devices_print(bool as_json, gpuimg_error *error);

/* `choice` is the value of --device, or NULL. */
gpuimg_status devices_open(const char *choice, bool verbose, gpuimg_device **device,
                           gpuimg_error *error);

#endif
