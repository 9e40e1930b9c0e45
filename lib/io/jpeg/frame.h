/* A JPEG's frame header, and how much of the frame its scans have covered. */
#ifndef GI_IO_JPEG_FRAME_H
#define GI_IO_JPEG_FRAME_H

#include "io/jpeg/markers.h"

#include <gpuimg/image.h>

typedef struct gi_jpeg_component {
    uint8_t id;
    uint8_t across, down; /* the sampling factors */
    bool has_begun;       /* a scan holds its DC coefficients */
    uint64_t finished;    /* a bit for each coefficient that has all its precision */
} gi_jpeg_component;

/* Starts as all zero. */
typedef struct gi_jpeg_frame {
    gpuimg_layout layout; /* of the decoded image */
    bool is_progressive, is_arithmetic;
    size_t component_count;
    gi_jpeg_component components[4];
    size_t scans;
} gi_jpeg_frame;

gpuimg_status gi_jpeg_read_frame(gi_jpeg_frame *frame, gi_jpeg_segment header, gpuimg_error *error);

/* Notes what a scan covers, and counts its minimum coded units. */
gpuimg_status gi_jpeg_add_scan(gi_jpeg_frame *frame, gi_jpeg_segment header, size_t *units,
                               gpuimg_error *error);

/* Whether the scans so far give a value for every pixel, and whether they give its final value. */
bool gi_jpeg_has_all_components(const gi_jpeg_frame *frame);
bool gi_jpeg_has_all_scans(const gi_jpeg_frame *frame);

#endif
