/* The few EXIF tags that bear on how an image is shown. */
#ifndef GI_IO_EXIF_H
#define GI_IO_EXIF_H

#include "base/metadata.h"

/* Zero where a tag is missing or damaged: bad EXIF is common, and no reason to refuse a picture. */
typedef struct gi_exif {
    unsigned orientation;
    gi_resolution resolution;
} gi_exif;

/* `bytes` begin with the mark of their byte order, as a TIFF file does. */
gi_exif gi_exif_parse(const uint8_t *bytes, size_t size);

#endif
