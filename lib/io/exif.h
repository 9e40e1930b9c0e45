/* The few EXIF tags that bear on how an image is shown. */
#ifndef GI_IO_EXIF_H
#define GI_IO_EXIF_H

#include "base/metadata.h"
#include "io/deferred.h"

/* Zero where a tag is missing or damaged: bad EXIF is common, and no reason to refuse a picture. */
typedef struct gi_exif {
    unsigned orientation;
    gi_resolution resolution;
    bool is_damaged; /* so that an orientation may have been lost */
} gi_exif;

/* `bytes` begin with the mark of their byte order, as a TIFF file does. */
gi_exif gi_exif_parse(const uint8_t *bytes, size_t size);

/* Turns an image that has metadata upright, and gives it the resolution if it has none. */
gpuimg_status gi_exif_apply(const gi_exif *exif, gpuimg_image *image,
                            gi_deferred_warnings *deferred, gpuimg_error *error);

#endif
