/* The metadata of an image: resolution, colour, number types and its place in a stack. */
#ifndef GI_BASE_METADATA_H
#define GI_BASE_METADATA_H

#include <gpuimg/image.h>

#include <stdatomic.h>

typedef enum gi_resolution_unit {
    GI_UNIT_NONE, /* only the ratio of x to y has a meaning */
    GI_UNIT_INCH,
    GI_UNIT_CENTIMETRE,
    GI_UNIT_METRE,
} gi_resolution_unit;

/* 0 for GI_UNIT_NONE. */
double gi_unit_metres(gi_resolution_unit unit);

/* Pixels per unit, kept in the file's own unit so that a copy has the same numbers. */
typedef struct gi_resolution {
    double x, y;
    gi_resolution_unit unit;
} gi_resolution;

/* The size of a pixel in the scene. */
typedef struct gi_pixel_size {
    double steps[3]; /* along x, y and z; 0 if not stated */
    double unit;     /* in metres; 0 if not known */
} gi_pixel_size;

/* The first member of an immutable object that the metadata of several images refer to. */
typedef struct gi_shared {
    atomic_size_t references;
    void (*destroy)(struct gi_shared *shared);
} gi_shared;

/* These accept NULL. */
gi_shared *gi_shared_retain(gi_shared *shared);
void gi_shared_release(gi_shared *shared);

/* The type of a file's integers, where the image holds them as floats or in 32 or 64 bits. */
typedef struct gi_integers {
    unsigned bits; /* 0 if the file has floats, or integers with a maxval */
    bool is_signed;
    bool is_restored; /* formats that have the type store the samples in it again */
} gi_integers;

/* The samples of a pixel, in a file that has more of them than colour and alpha. */
typedef struct gi_bands {
    unsigned count;
    unsigned alpha; /* which of them is alpha; 0 for none */
    bool is_rgb;    /* the first three are colour */
} gi_bands;

/* Zero, in any member, is "not stated". */
struct gpuimg_metadata {
    gi_resolution resolution;
    gi_pixel_size pixel_size; /* in a TIFF, replaces the resolution and the stack's spacing */
    double interval;          /* seconds between time points, in a file that has no `stack` */

    double gamma;        /* a sample is the light to this power, such as 1/2.2 */
    double white[2];     /* CIE x and y */
    double primaries[6]; /* CIE x and y of red, green and blue */
    bool is_srgb;
    int srgb_intent;

    uint8_t *profile; /* ICC */
    size_t profile_size;
    char profile_name[80];

    /* How HDR and wide-gamut samples are coded, as PNG's cICP, mDCV and cLLI chunks store it. */
    bool has_code_points, has_mastering_display, has_light_levels;
    uint8_t code_points[4];        /* of ITU-T H.273: primaries, transfer, matrix, full range */
    uint8_t mastering_display[24]; /* SMPTE ST 2086 */
    uint8_t light_levels[8];       /* MaxCLL and MaxFALL */

    gpuimg_layout layout; /* that the members below are about */
    gpuimg_effect effect; /* of all operations since the file was read */
    gi_integers integers;
    gi_bands bands;
    bool is_planar;   /* the file stores each channel apart */
    bool has_no_data; /* the file stores `no_data` for a missing sample, which is NaN in floats */
    double no_data;
    gi_shared *tiff_tags; /* see io/tiff/extra_tags.h */

    gi_shared *stack; /* see io/stack/stack.h */
    size_t page;      /* of the stack */
    gpuimg_coordinate place[GPUIMG_AXIS_BAND + 1];

    char *description; /* a caption, never one of the descriptions that `stack` is read from */
};

/* Gives the image empty metadata, unless it has some. */
gpuimg_status gi_metadata_attach(gpuimg_image *image, gpuimg_error *error);

/* The image's metadata, or else an empty set. */
const gpuimg_metadata *gi_metadata_of(const gpuimg_image *image);

/* The metadata's effect, or a greater one if the image's layout shows that there was one. */
gpuimg_effect gi_effect_on(const gpuimg_image *image);

/* Gives `image` a copy of all that is still true of its layout. `source` may be NULL. */
gpuimg_status gi_metadata_inherit(gpuimg_image *image, const gpuimg_metadata *source,
                                  gpuimg_error *error);

void gi_metadata_destroy(gpuimg_metadata *metadata);

gpuimg_status gi_metadata_append_profile(gpuimg_metadata *metadata, const void *bytes, size_t size,
                                         gpuimg_error *error);

/* Whether there is a profile, and it is for this many colour channels: 1 or 3. */
bool gi_profile_fits(const gpuimg_metadata *metadata, unsigned colours);

/*
 * The resolution as whole numbers up to `maximum`, in `unit` unless it has none. Returns false if
 * it is not stated or cannot be put so.
 */
bool gi_resolution_round(gi_resolution resolution, gi_resolution_unit unit, uint32_t maximum,
                         uint32_t xy[2]);

#endif
