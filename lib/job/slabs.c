/*
 * Volumes that are too large for the device. A slab is a tile of the tall image that has whole
 * slices, with the halo in z as its halo in y.
 */
#include "base/image.h"
#include "base/size.h"
#include "job/job.h"
#include "job/tiles.h"

static gpuimg_status run_whole(gpuimg_job *job, gpuimg_device *device,
                               const gpuimg_host_volume *input, const gpuimg_sink *sink,
                               gpuimg_error *error)
{
    gpuimg_volume volume = input->volume;
    GI_TRY(gi_job_check_memory(job, device, &input->samples.layout, error));
    GI_TRY(gpuimg_array_borrow(device, &input->samples, &volume.samples, error));
    const gpuimg_status status =
        gpuimg_job_run(job, device, &(gpuimg_value){GPUIMG_VOLUME, .volume = &volume}, sink, error);
    gpuimg_array_release(volume.samples);
    return status;
}

/* Halves the slices within the halo, at least once, until they should fit. False if it cannot. */
static bool shrink_to_fit(gpuimg_job *job, const gpuimg_device *device, gi_tiling *tiling)
{
    gpuimg_layout *slab = &tiling->tile;
    const size_t before = slab->height;
    gpuimg_needs needs = GPUIMG_NEEDS_INIT;
    do {
        const size_t rows = slab->height - gi_min(2 * tiling->halo_y, slab->height);
        if (rows <= job->slice_height)
            break;
        slab->height -= rows / job->slice_height / 2 * job->slice_height;
        gpuimg_job_needs(job, slab, &needs, NULL);
    } while (needs.memory > gi_free_memory(device));
    return slab->height < before;
}

static bool may_fit_in_slabs(const gpuimg_job *job, const gpuimg_device *device,
                             gpuimg_status status)
{
    return status == GPUIMG_ERROR_DEVICE && gpuimg_device_lacked_memory(device) &&
           job->operation->methods->tiles && !job->has_emitted;
}

static gpuimg_status run_any_size(gpuimg_job *job, gpuimg_device *device,
                                  const gpuimg_host_volume *input, const gpuimg_sink *sink,
                                  gpuimg_error *error)
{
    const gpuimg_image *samples = &input->samples;
    const gpuimg_layout layout = gi_layout_normal(&samples->layout);
    GI_TRY(gi_job_begin_volume(job, &input->volume, &layout, error));
    gpuimg_status status = run_whole(job, device, input, sink, error);
    if (!may_fit_in_slabs(job, device, status))
        return status;

    gpuimg_needs needs = GPUIMG_NEEDS_INIT;
    job->volume = &input->volume;
    GI_TRY(gpuimg_job_needs(job, &layout, &needs, error));
    gi_job_unprepare(job);
    gi_tiling tiling = {
        {layout, samples->data, samples->stride}, layout, 0, needs.halo_z * job->slice_height};
    while (may_fit_in_slabs(job, device, status) && shrink_to_fit(job, device, &tiling)) {
        gi_log(device, "%s goes through slabs of %zu slices", job->operation->name,
               tiling.tile.height / job->slice_height);
        status = gi_job_run_tiled(job, device, &tiling, sink, error);
    }
    return status;
}

gpuimg_status gpuimg_job_run_volume(gpuimg_job *job, gpuimg_device *device,
                                    const gpuimg_host_volume *volume, const gpuimg_sink *sink,
                                    gpuimg_error *error)
{
    gi_job_begin(job, device, sink);
    GI_TRY(gi_image_check(&volume->samples, error));
    const gpuimg_status status = run_any_size(job, device, volume, sink, error);
    job->volume = NULL;
    return status;
}
