/*
 * The images of all inputs, in order. A thread reads one image ahead, so that decoding overlaps
 * with opening the device and with the work on the image before.
 */
#ifndef CLI_SOURCE_H
#define CLI_SOURCE_H

#include "plan.h"

struct frame {
    const struct input *input;
    size_t number;              /* within its input */
    gpuimg_host_volume content; /* the taker's to free; of an image only the samples are set */
    const gpuimg_format *format;
    double read_ms;
    bool is_end;        /* no image: the input is finished, or has failed */
    gpuimg_error error; /* why, unless its status is GPUIMG_OK */
};

/* Lasts as long as the process: its thread may be waiting on a pipe that never closes. */
struct source;

gpuimg_status source_start(const struct plan *plan, struct source **started, gpuimg_error *error);

/* Waits for the next frame of `input`, and gives up whatever is left of earlier inputs. */
void source_take(struct source *source, const struct input *input, struct frame *frame);

#endif
