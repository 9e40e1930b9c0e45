/* What files say about an image beyond its pixels, in terms that belong to no one format. */
#ifndef GI_BASE_METADATA_H
#define GI_BASE_METADATA_H

#include <gpuimg/image.h>

typedef enum gi_unit {
    GI_UNIT_NONE, /* only the ratio of x to y has a meaning */
    GI_UNIT_INCH,
    GI_UNIT_CENTIMETRE,
    GI_UNIT_METRE,
} gi_unit;

/* 0 for GI_UNIT_NONE. */
double gi_unit_metres(gi_unit unit);

/* Pixels per unit, kept in the file's own unit so that a copy has the same numbers. */
typedef struct gi_resolution {
    double x, y;
    gi_unit unit;
} gi_resolution;

/* Zero, in any member, is "not stated". */
struct gpuimg_metadata {
    gi_resolution resolution;

    double gamma;        /* a sample is the light to this power, such as 1/2.2 */
    double white[2];     /* CIE x and y */
    double primaries[6]; /* CIE x and y of red, green and blue */
    bool is_srgb;
    int srgb_intent;

    uint8_t *profile; /* ICC */
    size_t profile_size;
    char profile_name[80];

    char *description;
    size_t described_pages; /* the length of the stack that the description is about */
};

/* Gives the image empty metadata, unless it has some. */
gpuimg_status gi_metadata_attach(gpuimg_image *image, gpuimg_error *error);

/* The image's metadata, or else an empty set. */
const gpuimg_metadata *gi_metadata_of(const gpuimg_image *image);

/* Gives `image` a copy of all that is still true of its layout. `source` may be NULL. */
gpuimg_status gi_metadata_inherit(gpuimg_image *image, const gpuimg_metadata *source,
                                  gpuimg_error *error);

void gi_metadata_destroy(gpuimg_metadata *metadata);

gpuimg_status gi_metadata_append_profile(gpuimg_metadata *metadata, const void *bytes, size_t size,
                                         gpuimg_error *error);

/* Whether there is a profile, and it is for this many colour channels: 1 or 3. */
bool gi_profile_fits(const gpuimg_metadata *metadata, unsigned colours);

/*
 * The resolution as whole numbers up to `most`, in `unit` unless it has none. Returns false if it
 * is not stated or cannot be put so.
 */
bool gi_resolution_round(gi_resolution resolution, gi_unit unit, uint32_t most, uint32_t xy[2]);

#endif
