/* The inside of gpuimg_data, and helpers for the files of this folder. */
#ifndef GI_PIPELINE_DATA_H
#define GI_PIPELINE_DATA_H

#include "base/record.h"
#include "base/status.h"

#include <gpuimg/data.h>

#include <stdatomic.h>

struct gpuimg_data {
    atomic_size_t references;
    gpuimg_content content;
    void *storage[4]; /* owned: behind the samples, or the lists of a mesh */
    gpuimg_record record;
};

static inline bool gi_has_samples(const gpuimg_content *content)
{
    return content->kind == GPUIMG_IMAGE || content->kind == GPUIMG_VOLUME;
}

/* Whether the samples are integers that stand for themselves, and not for shades. */
static inline bool gi_has_no_white(const gpuimg_content *content)
{
    const gpuimg_type type = content->image.layout.type;
    return content->holds_integers || type == GPUIMG_U32 || type == GPUIMG_U64;
}

/* All slices as one tall image, as jobs and conversions take them. It owns nothing. */
gpuimg_image gi_content_samples(const gpuimg_content *content);

/* The same in host memory, wherever the data lies. */
gpuimg_status gi_data_view(const gpuimg_data *data, gpuimg_image *view, gpuimg_error *error);

/* Makes data with the facts of `content`, and takes over `samples`, which has all slices. */
gpuimg_status gi_data_adopt(gpuimg_content content, gpuimg_image *samples, gpuimg_data **data,
                            gpuimg_error *error);

/* Makes data that shares the samples of `source`, with the facts and metadata of `content`. */
gpuimg_status gi_data_share(gpuimg_data *source, gpuimg_content content, gpuimg_data **data,
                            gpuimg_error *error);

#endif
