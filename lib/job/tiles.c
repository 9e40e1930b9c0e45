/*
 * Tiles all have one size, so that one plan serves them: the last of a row or column moves inwards.
 * A tile's edge is either the image's own, or a halo away from the pixels that are kept.
 */
#include "job/tiles.h"

#include "base/image.h"
#include "base/size.h"
#include "job/job.h"

/* Tiles begin at multiples of this, so that each pixel keeps its place in a kernel's vectors. */
static const size_t column_grain = 64;

/* Larger tiles would be no faster. */
static const uint64_t ample_memory = (uint64_t)1 << 30;

static gpuimg_image part_of(const gpuimg_image *image, size_t left, size_t top, size_t width,
                            size_t height)
{
    gpuimg_image part = {
        .layout = image->layout,
        .data = (char *)gi_row(image, top) + left * gi_pixel_bytes(&image->layout),
        .stride = image->stride,
    };
    part.layout.width = width;
    part.layout.height = height;
    return part;
}

gpuimg_status gi_upload_part(gi_work *work, const gpuimg_image *image, size_t left, size_t top,
                             const gpuimg_layout *size, gpuimg_array **array)
{
    const gpuimg_image part = part_of(image, left, top, size->width, size->height);
    return gi_upload(work, &part, array);
}

/* Along one axis: where a tile begins, and the pixels of the whole that are taken from it. */
typedef struct span {
    size_t origin, begin, end;
} span;

static span span_from(size_t begin, size_t whole, size_t tile, size_t halo, size_t grain)
{
    const size_t origin = gi_min(begin > halo ? (begin - halo) / grain * grain : 0, whole - tile);
    return (span){origin, begin, origin + tile == whole ? whole : origin + tile - halo};
}

static gpuimg_status visit_tile(gi_run part, gi_visitor *visit, void *user, span x, span y)
{
    const gi_tiling *tiling = part.tiling;
    gpuimg_value input = {.kind = GPUIMG_IMAGE};
    GI_TRY(
        gi_upload_part(part.work, &tiling->whole, x.origin, y.origin, &tiling->tile, &input.image));
    part.layout = &tiling->tile;
    part.input = &input;
    part.left = x.origin;
    part.top = y.origin;
    const gi_part kept = {x.begin - x.origin, y.begin - y.origin, x.end - x.begin, y.end - y.begin};
    return visit(&part, kept, user);
}

gpuimg_status gi_visit_tiles(gi_run *run, gi_visitor *visit, void *user)
{
    const gi_tiling *tiling = run->tiling;
    if (!tiling)
        return visit(run, (gi_part){0, 0, run->layout->width, run->layout->height}, user);
    const gpuimg_layout *whole = &tiling->whole.layout;
    gi_work work = {.device = run->work->device, .error = run->work->error};
    gi_run part = *run;
    part.work = &work;
    for (span y = {0}; y.end < whole->height;) {
        y = span_from(y.end, whole->height, tiling->tile.height, tiling->halo_y, 1);
        for (span x = {0}; x.end < whole->width;) {
            x = span_from(x.end, whole->width, tiling->tile.width, tiling->halo_x, column_grain);
            GI_TRY(gi_work_end(&work, visit_tile(part, visit, user, x, y)));
        }
    }
    return GPUIMG_OK;
}

/* A result on the host, which is made when the first tile shows what it holds. */
typedef struct mosaic {
    gi_local *local;
    void *user;
    gpuimg_image image;
} mosaic;

static gpuimg_status add_tile(gi_run *part, gi_part kept, void *user)
{
    mosaic *m = user;
    const gpuimg_layout *whole = &part->tiling->whole.layout;
    gpuimg_array *made = NULL;
    GI_TRY(m->local(part, m->user, &made));
    if (!m->image.data) {
        gpuimg_layout layout = *gpuimg_array_layout(made);
        layout.width = whole->width;
        layout.height = whole->height;
        GI_TRY(gpuimg_image_alloc(&layout, &m->image, part->work->error));
    }
    const size_t left = part->left + kept.left;
    const size_t top = part->top + kept.top;
    const gpuimg_image target = part_of(&m->image, left, top, kept.width, kept.height);
    GI_TRY(gi_download(part->work, made, kept.left, kept.top, &target));
    if (left + kept.width == whole->width)
        gi_progress(part, (double)(top + kept.height) / (double)whole->height);
    return GPUIMG_OK;
}

gpuimg_status gi_emit_local(gi_run *run, gi_local *local, void *user)
{
    if (!run->tiling) {
        gpuimg_array *result = NULL;
        GI_TRY(local(run, user, &result));
        GI_TRY(gi_emit_image(run, result));
        gi_discard(run->work, result);
        return GPUIMG_OK;
    }
    mosaic result = {local, user};
    gpuimg_status status = gi_visit_tiles(run, add_tile, &result);
    if (status == GPUIMG_OK)
        status = gi_emit_tiled(run, &result.image);
    gpuimg_image_free(&result.image);
    return status;
}

/*
 * Halves the part of a tile within its halo, or returns false if that is as small as can be. Bands
 * of whole rows travel fastest, so tiles narrow only when the halo would outweigh a lower band.
 */
static bool shrink(gi_tiling *tiling)
{
    gpuimg_layout *tile = &tiling->tile;
    const size_t rows = tile->height - gi_min(2 * tiling->halo_y, tile->height);
    const size_t grains = (tile->width - gi_min(2 * tiling->halo_x, tile->width)) / column_grain;
    if (rows > 1 && (rows > 4 * tiling->halo_y || grains < 2))
        tile->height -= rows / 2;
    else if (grains >= 2)
        tile->width -= grains / 2 * column_grain;
    else
        return false;
    return true;
}

/* Shrinks the tiles at least once, and until they should fit. Returns false if they cannot shrink.
 */
static bool shrink_to_fit(gpuimg_job *job, const gpuimg_device *device, gi_tiling *tiling)
{
    const uint64_t room = gi_min(gi_free_memory(device), ample_memory);
    gpuimg_needs needs = GPUIMG_NEEDS_INIT;
    if (!shrink(tiling))
        return false;
    do
        gpuimg_job_needs(job, &tiling->tile, &needs, NULL);
    while (needs.memory > room && shrink(tiling));
    return true;
}

static gpuimg_status run_whole(gpuimg_job *job, gpuimg_device *device, const gpuimg_image *image,
                               const gpuimg_sink *sink, gpuimg_error *error)
{
    gpuimg_value input = {.kind = GPUIMG_IMAGE};
    GI_TRY(gi_job_check_memory(job, device, &image->layout, error));
    GI_TRY(gpuimg_array_borrow(device, image, &input.image, error));
    const gpuimg_status status = gpuimg_job_run(job, device, &input, sink, error);
    gpuimg_array_release(input.image);
    return status;
}

static bool may_fit_in_less(const gpuimg_job *job, const gpuimg_device *device,
                            gpuimg_status status)
{
    return status == GPUIMG_ERROR_DEVICE && gpuimg_device_lacked_memory(device) &&
           job->operation->methods->tiles && !job->has_emitted;
}

/* Needs are estimates, and a driver may have less to give than it says, so refusals decide. */
gpuimg_status gpuimg_job_run_image(gpuimg_job *job, gpuimg_device *device,
                                   const gpuimg_image *image, const gpuimg_sink *sink,
                                   gpuimg_error *error)
{
    gi_job_begin(job, device, sink);
    GI_TRY(gi_image_check(image, error));
    gpuimg_status status = run_whole(job, device, image, sink, error);
    if (!may_fit_in_less(job, device, status))
        return status;

    const gpuimg_layout layout = gi_layout_normal(&image->layout);
    gpuimg_needs needs = GPUIMG_NEEDS_INIT;
    GI_TRY(gpuimg_job_needs(job, &layout, &needs, error));
    gi_job_unprepare(job);
    gi_tiling tiling = {{layout, image->data, image->stride}, layout, needs.halo_x, needs.halo_y};
    while (may_fit_in_less(job, device, status) && shrink_to_fit(job, device, &tiling)) {
        gi_log(device, "%s goes through tiles of %zux%zu", job->operation->name, tiling.tile.width,
               tiling.tile.height);
        status = gi_job_run_tiled(job, device, &tiling, sink, error);
    }
    return status;
}
