/* Conversions of sample type, maxval and channels, beyond those of gpuimg_convert_params. */
#ifndef GI_BASE_CONVERT_H
#define GI_BASE_CONVERT_H

#include <gpuimg/image.h>

/* (value - black) * to / from. Dividing last keeps a half exact, so that it rounds up. */
typedef struct gi_scale {
    double black, from, to;
} gi_scale;

/* What is done about samples that the result's type cannot hold. */
typedef enum gi_loss_policy {
    GI_LOSS_EXPECTED,    /* none is possible, or the caller chose the range */
    GI_LOSS_WARN_MOSTLY, /* floats are clamped, with a warning if most of them are */
    GI_LOSS_WARN,        /* integers are clamped or rounded, with a warning if any is */
    GI_LOSS_REFUSED,
} gi_loss_policy;

/* Both layouts have their maxval spelled out. */
typedef struct gi_conversion {
    gpuimg_layout source, result;
    gi_scale colour, alpha;
    gi_loss_policy policy;
} gi_conversion;

/* Refuses what cannot be done. */
gpuimg_status gi_conversion_plan(const gpuimg_layout *source, const gpuimg_convert_params *params,
                                 gi_conversion *conversion, gpuimg_error *error);

/* Whether every byte stays as it is. */
bool gi_conversion_is_copy(const gi_conversion *conversion);

/*
 * Like gpuimg_image_convert, to any maxval, and from grey to RGB or from alpha to none. `layout`
 * has the source's size, and alpha only if the source has.
 */
gpuimg_status gi_image_convert_to(const gpuimg_image *source, const gpuimg_layout *layout,
                                  bool keep_values, gpuimg_image *result, gpuimg_error *error);

/* The same, with warnings of what the result cannot hold. */
gpuimg_status gi_image_fit(const gpuimg_image *source, const gpuimg_layout *layout,
                           bool keep_values, const gpuimg_warning_handler *warnings,
                           gpuimg_image *result, gpuimg_error *error);

/* Says that float32 has rounded some of a file's integers. */
void gi_warn_of_rounding(const gpuimg_warning_handler *warnings);

#endif
