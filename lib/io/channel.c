#include "io/channel.h"

#include "base/image.h"
#include "base/metadata.h"
#include "base/status.h"
#include "io/orient.h"

gpuimg_status gi_extract_channel(const gpuimg_image *image, size_t channel, gpuimg_image *grey,
                                 gpuimg_error *error)
{
    gpuimg_layout layout = image->layout;
    layout.channels = 1;
    GI_TRY(gpuimg_image_alloc(&layout, grey, error));
    const gi_walk walk = {
        .origin = (const uint8_t *)image->data + channel * gpuimg_type_size(layout.type),
        .x_step = (ptrdiff_t)gi_pixel_bytes(&image->layout),
        .y_step = (ptrdiff_t)image->stride,
    };
    gi_gather(walk, grey);
    return GPUIMG_OK;
}

gpuimg_status gi_keep_channel(gpuimg_image *image, size_t channel, gpuimg_error *error)
{
    gpuimg_coordinate page = gpuimg_metadata_coordinate(image->metadata, GPUIMG_AXIS_BAND);
    if (page.length == 1 && image->layout.channels == 1)
        page = gpuimg_metadata_coordinate(image->metadata, GPUIMG_AXIS_CHANNEL);
    const size_t count = page.length > 1 ? page.length : image->layout.channels;
    if (channel >= count)
        return GI_FAIL(error, GPUIMG_ERROR_INPUT,
                       "it has %zu channel%s, counted from 0, and `channel` is %zu", count,
                       count == 1 ? "" : "s", channel);
    if (page.length > 1 && page.index != channel) {
        gpuimg_image_free(image);
        return GPUIMG_OK;
    }
    if (image->metadata) {
        image->metadata->bands = (gi_bands){0};
        image->metadata->place[GPUIMG_AXIS_BAND] = (gpuimg_coordinate){0};
    }
    if (image->layout.channels == 1)
        return GPUIMG_OK;
    gpuimg_image grey;
    GI_TRY(gi_extract_channel(image, channel, &grey, error));
    const gpuimg_status status = gi_metadata_inherit(&grey, image->metadata, error);
    gpuimg_image_free(image);
    *image = grey;
    return status;
}
