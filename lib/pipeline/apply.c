/* The short ways to run: from one input to one result. */
#include "base/metadata.h"
#include "pipeline/data.h"
#include "pipeline/step.h"

#include <string.h>

static gpuimg_status keep_main(void *user, const gpuimg_step_result *result, gpuimg_error *error)
{
    (void)error;
    gpuimg_data **kept = user;
    if (result->output == 0) {
        gpuimg_data_release(*kept);
        *kept = gpuimg_data_retain(result->data);
    }
    return GPUIMG_OK;
}

gpuimg_status gpuimg_pipeline_apply(gpuimg_pipeline *pipeline, gpuimg_device *device,
                                    gpuimg_data *input, gpuimg_data **result, gpuimg_error *error)
{
    gpuimg_data *kept = NULL;
    const gpuimg_status status = gpuimg_pipeline_run(
        pipeline, device, input, GPUIMG_RUN_PARAMS(.put = keep_main, .user = &kept), error);
    if (status != GPUIMG_OK)
        gpuimg_data_release(kept);
    *result = status == GPUIMG_OK ? kept : NULL;
    return status;
}

/* What gpuimg_apply holds while it works. */
typedef struct call {
    gpuimg_pipeline *pipeline;
    gpuimg_data *input, *output;
    gpuimg_image made;
} call;

static gpuimg_status compute(call *c, gpuimg_device *device, const char *name,
                             const gpuimg_setting *settings, const gpuimg_image *image,
                             gpuimg_error *error)
{
    const gpuimg_operation *operation = strcmp(name, gpuimg_conversion()->name) == 0
                                            ? gpuimg_conversion()
                                            : gpuimg_operation_find(name);
    if (!operation || operation->outputs->kind != GPUIMG_IMAGE)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "there is no operation '%s' that gives an image",
                       name);
    GI_TRY(gpuimg_pipeline_create(&c->pipeline, error));
    GI_TRY(gpuimg_pipeline_add(c->pipeline, operation, settings, error));
    if (image)
        GI_TRY(gpuimg_data_create(GPUIMG_CONTENT(.kind = GPUIMG_IMAGE, .image = *image), &c->input,
                                  error));
    return gpuimg_pipeline_apply(c->pipeline, device, c->input, &c->output, error);
}

static gpuimg_status store(call *c, gpuimg_image *result, gpuimg_error *error)
{
    const gpuimg_image *output = &gpuimg_data_content(c->output)->image;
    if (!result->data)
        GI_TRY(gpuimg_image_alloc(&output->layout, &c->made, error));
    gpuimg_image *target = result->data ? result : &c->made;
    GI_TRY(gpuimg_data_copy_to(c->output, target, error));
    target->layout.maxval = output->layout.maxval;

    /* An image that is the caller's own gains nothing to free, but old metadata would be untrue. */
    if (target->storage || target->metadata) {
        gi_metadata_destroy(target->metadata);
        target->metadata = NULL;
        GI_TRY(gi_metadata_inherit(target, output->metadata, error));
    }
    *result = *target;
    c->made = (gpuimg_image){0};
    return GPUIMG_OK;
}

gpuimg_status gpuimg_apply(gpuimg_device *device, const char *operation,
                           const gpuimg_setting *settings, const gpuimg_image *image,
                           gpuimg_image *result, gpuimg_error *error)
{
    call c = {0};
    gpuimg_status status = compute(&c, device, operation, settings, image, error);
    if (status == GPUIMG_OK)
        status = store(&c, result, error);
    gpuimg_image_free(&c.made);
    gpuimg_data_release(c.output);
    gpuimg_data_release(c.input);
    gpuimg_pipeline_destroy(c.pipeline);
    return status;
}
