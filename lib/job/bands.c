#include "job/bands.h"

#include "base/image.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct split {
    gpuimg_job *job;
    gpuimg_device *device;
    gpuimg_sink sink; /* the caller's */
    bool stays_on_host;

    gpuimg_image *bands; /* the band's results, one for each frame */
    size_t count, capacity, joined;
    double band_ms;
} split;

bool gi_job_splits_band(const gpuimg_job *job, const gpuimg_layout *layout)
{
    const gpuimg_output *output = job->operation->outputs;
    return job->input_info.has_data_band && layout && gi_has_alpha(layout) &&
           !job->operation->methods->takes_data_band && output->kind == GPUIMG_IMAGE &&
           output->shows_input && job->operation->input == GPUIMG_IMAGE;
}

/* Both images have one size and type. */
static void copy_channels(const gpuimg_image *from, unsigned first, unsigned count,
                          const gpuimg_image *to, unsigned place)
{
    const size_t sample = gpuimg_type_size(from->layout.type);
    for (size_t y = 0; y < from->layout.height; y++) {
        const char *in = (const char *)gi_row(from, y) + first * sample;
        char *out = (char *)gi_row(to, y) + place * sample;
        for (size_t x = 0; x < from->layout.width; x++)
            memcpy(out + x * gi_pixel_bytes(&to->layout), in + x * gi_pixel_bytes(&from->layout),
                   count * sample);
    }
}

static gpuimg_status view_result(const gpuimg_result *result, gpuimg_image *view,
                                 gpuimg_error *error)
{
    if (!result->tiled)
        return gpuimg_array_view(result->value.image, view, error);
    *view = *result->tiled;
    return GPUIMG_OK;
}

static gpuimg_status keep_band(void *user, const gpuimg_result *result, gpuimg_error *error)
{
    split *s = user;
    s->band_ms += result->compute_ms;
    if (result->output != s->job->operation->outputs)
        return GPUIMG_OK;
    gpuimg_image *bands = gi_grow(s->bands, &s->capacity, s->count + 1, sizeof *bands);
    if (!bands)
        return GI_NO_MEMORY(error);
    s->bands = bands;
    gpuimg_image view;
    GI_TRY(view_result(result, &view, error));
    if (view.layout.channels > 1)
        return GI_FAIL(error, GPUIMG_ERROR_INPUT,
                       "the result is in colour, which leaves no room for the input's data band; "
                       "take the channels apart with calc first");
    GI_TRY(gi_image_copy(&view, &bands[s->count], error));
    s->count++;
    return GPUIMG_OK;
}

static gpuimg_status put_joined(const split *s, gpuimg_result result, gpuimg_image *joined,
                                gpuimg_error *error)
{
    result.tiled = s->stays_on_host ? joined : NULL;
    result.value.image = NULL;
    if (!s->stays_on_host)
        GI_TRY(gpuimg_array_upload(s->device, joined, &result.value.image, error));
    const gpuimg_status status = s->sink.put(s->sink.user, &result, error);
    gpuimg_array_release(result.value.image);
    return status;
}

static gpuimg_status join_band(void *user, const gpuimg_result *result, gpuimg_error *error)
{
    split *s = user;
    if (!s->sink.put)
        return GPUIMG_OK;
    if (result->output != s->job->operation->outputs || s->joined == s->count)
        return s->sink.put(s->sink.user, result, error);

    gpuimg_image others;
    gpuimg_image joined;
    GI_TRY(view_result(result, &others, error));
    gpuimg_layout layout = others.layout;
    layout.channels++;
    GI_TRY(gpuimg_image_alloc(&layout, &joined, error));
    copy_channels(&others, 0, others.layout.channels, &joined, 0);
    copy_channels(&s->bands[s->joined], 0, 1, &joined, others.layout.channels);
    gpuimg_image_free(&s->bands[s->joined++]);

    gpuimg_result whole = *result;
    whole.compute_ms += s->band_ms / (double)s->count;
    const gpuimg_status status = put_joined(s, whole, &joined, error);
    gpuimg_image_free(&joined);
    return status;
}

static void pass_progress(void *user, double fraction)
{
    const split *s = user;
    if (s->sink.progress)
        s->sink.progress(s->sink.user, fraction);
}

/* The band's run shows no progress, but lets the caller know that the work goes on. */
static void pass_no_progress(void *user, double fraction)
{
    (void)fraction;
    pass_progress(user, 0);
}

static gpuimg_status run_on_channels(const split *s, const gpuimg_image *image, unsigned first,
                                     unsigned count, const gpuimg_sink *sink, gpuimg_error *error)
{
    gpuimg_layout layout = image->layout;
    layout.channels = count;
    gpuimg_image part;
    GI_TRY(gpuimg_image_alloc(&layout, &part, error));
    copy_channels(image, first, count, &part, 0);
    const gpuimg_status status = gpuimg_job_run_image(s->job, s->device, &part, sink, error);
    gpuimg_image_free(&part);
    return status;
}

gpuimg_status gi_job_run_split(gpuimg_job *job, gpuimg_device *device, const gpuimg_image *image,
                               bool stays_on_host, const gpuimg_sink *sink, gpuimg_error *error)
{
    split s = {job, device, .stays_on_host = stays_on_host};
    gi_params_copy(&s.sink, sizeof s.sink, sink);
    const unsigned band = image->layout.channels - 1;

    gpuimg_status status = run_on_channels(
        &s, image, band, 1, GPUIMG_SINK(.put = keep_band, .progress = pass_no_progress, .user = &s),
        error);
    if (status == GPUIMG_OK)
        status = run_on_channels(
            &s, image, 0, band,
            GPUIMG_SINK(.put = join_band, .progress = pass_progress, .user = &s), error);
    while (s.count > 0)
        gpuimg_image_free(&s.bands[--s.count]);
    free(s.bands);
    return status;
}
