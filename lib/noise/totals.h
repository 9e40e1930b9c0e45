/* The range, the means and the deviations of an image's colour channels, from one or more parts. */
#ifndef GI_NOISE_TOTALS_H
#define GI_NOISE_TOTALS_H

#include "noise/channels.h"

/* Samples that are NaN, or in a transparent pixel, are missing. */
typedef struct gi_summary {
    gi_range range;               /* `lowest` is above `highest` if every sample is missing */
    double lowest[3], highest[3]; /* likewise, of each channel */
    bool has_holes;
    double counts[3], sums[3], squares[3]; /* of the samples, as the range normalises them */
    double means[3], deviations[3];        /* in sample units */
} gi_summary;

/* Sums are precise only once the range is known, so an image takes two passes. */
gi_summary gi_summary_for(double centre, double scale);

/* Adds an area of `part`, and waits for the device. `program` is that of a gi_survey. */
gpuimg_status gi_summarise(gi_work *work, gi_program *program, gpuimg_type precision,
                           const gpuimg_array *part, gi_area area, gi_summary *summary);

#endif
