/*
 * ImageJ's binary metadata. One tag holds a header and then the items; another holds their sizes.
 * The header has a type and a count for each run of items.
 */
#ifndef GI_IO_STACK_ATTACHMENTS_H
#define GI_IO_STACK_ATTACHMENTS_H

#include "io/stack/selection.h"

enum {
    GI_LUT_SIZE = 3 * 256, /* the reds, the greens, then the blues */
};

typedef struct gi_packed_attachments {
    uint32_t *sizes;
    size_t count;
    uint8_t *bytes;
    size_t size;
} gi_packed_attachments;

/* Adds them to a stack, or warns that they are damaged. */
gpuimg_status gi_attachments_read(const gi_packed_attachments *packed, gi_stack *stack,
                                  const gpuimg_warning_handler *warnings, gpuimg_error *error);

/* Packs those that hold for a selection, in the host's byte order. The caller frees both lists. */
gpuimg_status gi_attachments_write(const gi_selection *selection, gi_packed_attachments *packed,
                                   gpuimg_error *error);

/* The channels of the stack that an ImageJ description of the selection has; maybe none. */
gi_interval gi_imagej_channels(const gi_selection *selection);

/* A channel's LUT, or NULL. */
const uint8_t *gi_channel_lut(const gi_stack *stack, size_t channel);

/* Finds the values that a channel shows as black and white, if the stack has them. */
bool gi_channel_range(const gi_stack *stack, size_t channel, double range[2]);

#endif
