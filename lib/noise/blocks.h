/*
 * The evidence for a noise estimate: statistics of blocks of 8x8 samples, spread over an image at
 * several scales. At level l, a sample is the mean of 2^l by 2^l pixels. The number of blocks is
 * bounded, so the estimate's cost hardly depends on the image's size.
 */
#ifndef GI_NOISE_BLOCKS_H
#define GI_NOISE_BLOCKS_H

#include "noise/totals.h"

enum {
    GI_BLOCK_LEVELS = 5,
};

/* Groups of a block's DCT coefficients. The last two make up its top octave. */
typedef enum gi_band {
    GI_LOW_BAND,    /* below the top octave, without the mean and the ramps */
    GI_MIDDLE_BAND, /* fine along one axis */
    GI_CORNER_BAND, /* fine along both, where pictures have the least energy */
    GI_BANDS,
} gi_band;

/* Each array has an entry for each channel. Values are normalised by the image's gi_range. */
typedef struct gi_block {
    float mean[4]; /* NaN if a pixel is missing or transparent */
    float variance[4];
    float unclipped[4];      /* the fraction of samples strictly within the range */
    float has_flat_patch[4]; /* 1 if any 3x3 samples are equal, otherwise 0 */
    struct gi_moments {
        float squares[4];  /* the mean square of the band's coefficients */
        float products[4]; /* their mean product with those of the next channel, cyclically */
    } bands[GI_BANDS];
} gi_block;

typedef struct gi_lattice {
    int32_t first, across, down, binning, width, height; /* as in kernels/noise/blocks.cl */
} gi_lattice;

/* Its arrays, and with them its blocks, belong to the work that began it. */
typedef struct gi_survey {
    gi_program *program;
    gpuimg_array *samples;
    gi_lattice lattices[GI_BLOCK_LEVELS];
    size_t levels; /* those whose blocks fit the image, and always the first */
    unsigned channels;
    gi_summary summary;     /* which the caller makes, before it finishes the survey */
    const gi_block *blocks; /* of all levels, once the survey is finished */
} gi_survey;

/* `precision` is GPUIMG_F32, or GPUIMG_F64, which an image of that type needs. */
gpuimg_status gi_survey_begin(gi_work *work, const gpuimg_layout *layout, gpuimg_type precision,
                              gi_survey *survey);

/* Takes the whole image, or one of several parts of it that overlap by 16 pixels or more. */
gpuimg_status gi_survey_add(gi_work *work, const gi_survey *survey, const gpuimg_array *part,
                            size_t left, size_t top);

/* Waits for the device. */
gpuimg_status gi_survey_finish(gi_work *work, gi_survey *survey);

/* The device memory that a survey takes. */
size_t gi_survey_bytes(const gpuimg_layout *layout, gpuimg_type precision);

static inline size_t gi_block_count(const gi_survey *survey, size_t level)
{
    return (size_t)survey->lattices[level].across * (size_t)survey->lattices[level].down;
}

static inline const gi_block *gi_blocks_at(const gi_survey *survey, size_t level)
{
    return survey->blocks + survey->lattices[level].first;
}

#endif
