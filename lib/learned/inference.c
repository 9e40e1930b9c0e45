#include "learned/inference.h"

#include "base/size.h"
#include "diffuse/overlap.h"
#include "learned/cells.h"
#include "learned/network.h"

enum {
    USUAL_SIDE = 1024,
    LARGEST_SIDE = 4096,
    PIXEL_BYTES = 160, /* in the network's tensors and three planes */
};

/* Along one axis. The tiles count in grains, from `phase` pixels before the image. */
typedef struct axis {
    gi_overlap tiles;
    int32_t pixels, phase;
} axis;

/* A larger tile wastes less on its halo. A CPU's memory is the user's, and so is spared. */
static size_t longest_side(const gpuimg_device *device)
{
    size_t side = gi_uses_strips(device) ? USUAL_SIDE : LARGEST_SIDE;
    while (side > USUAL_SIDE && side * side * PIXEL_BYTES > gi_free_memory(device) / 2)
        side /= 2;
    return side;
}

static axis axis_of(size_t pixels, size_t origin, size_t longest)
{
    const size_t phase = origin % GI_NETWORK_GRAIN;
    return (axis){gi_overlap_of(gi_divide_up(phase + pixels, GI_NETWORK_GRAIN),
                                longest / GI_NETWORK_GRAIN, GI_NETWORK_HALO / GI_NETWORK_GRAIN, 1),
                  (int32_t)pixels, (int32_t)phase};
}

static int32_t start_of(axis a, int32_t index)
{
    return GI_NETWORK_GRAIN * gi_tile_start(a.tiles, index) - a.phase;
}

static int32_t first_kept(axis a, int32_t index)
{
    const int32_t pixel = GI_NETWORK_GRAIN * gi_first_kept(a.tiles, index) - a.phase;
    return pixel < 0 ? 0 : pixel < a.pixels ? pixel : a.pixels;
}

/*
 * A count of no photons is exact, and to take it for clipped would darken dim regions. A frame that
 * is dim throughout does not show that its noise is of photons, so it gets the same treatment.
 */
static bool has_floor(const gi_inference *task)
{
    const double height = task->brightness - task->exchange.range.lowest;
    return task->noise.kind != GI_PHOTON_NOISE && height > 1.7 * gi_noise_deviation(&task->noise);
}

static gpuimg_status infer_tiles(gi_work *work, const gi_inference *task, gi_tally *tally,
                                 gpuimg_array *result)
{
    const gi_exchange *exchange = &task->exchange;
    const gpuimg_layout *image = gpuimg_array_layout(exchange->channels.image);
    const size_t longest = task->longest ? task->longest : longest_side(work->device);
    const axis x = axis_of(image->width, task->left, longest);
    const axis y = axis_of(image->height, task->top, longest);
    const int32_t width = GI_NETWORK_GRAIN * x.tiles.length;
    const int32_t height = GI_NETWORK_GRAIN * y.tiles.length;
    const double deviation = gi_exchange_gain(exchange) * gi_noise_deviation(&task->noise);
    gi_network network;
    gi_planes planes = {0};
    GI_TRY(gi_plan_network(work, width, height, &network));
    for (unsigned c = 0; c < exchange->channels.count; c++)
        GI_TRY(gi_array(work, &(gpuimg_layout){(size_t)width, (size_t)height, 1, GPUIMG_F32},
                        &planes.components[c]));

    for (int32_t row = 0; row < y.tiles.count; row++) {
        for (int32_t column = 0; column < x.tiles.count; column++) {
            const gi_window window = {start_of(x, column), start_of(y, row), 1};
            const gi_area kept = {first_kept(x, column), first_kept(y, row),
                                  first_kept(x, column + 1), first_kept(y, row + 1)};
            const gi_tensor *noise = NULL;
            GI_TRY(gi_load_cells(work, exchange, &task->noise, has_floor(task), window,
                                 &network.input));
            GI_TRY(gi_predict_noise(work, task->weights, &network, &noise));
            GI_TRY(gi_subtract_noise(work, &network.input, noise, deviation, &planes));
            GI_TRY(gi_store_tile(work, exchange, window, &planes, kept, result));
            tally->done += tally->fraction / x.tiles.count / y.tiles.count;
            if (!tally->progress || x.tiles.count * y.tiles.count == 1)
                continue;
            /* Progress must not run ahead of the device. */
            float unused = 0;
            GI_TRY(gi_read(work, noise->values, 0, 1, &unused));
            tally->progress(tally->user, tally->done);
        }
    }
    return GPUIMG_OK;
}

gpuimg_status gi_infer(gi_work *work, const gi_inference *inference, gi_tally *tally,
                       gpuimg_array *result)
{
    const gi_range range = inference->exchange.range;
    if (gi_noise_deviation(&inference->noise) == 0 || !(range.highest > range.lowest))
        return gi_copy_channels(work, &inference->exchange, result);
    gi_work own = {work->device, work->error};
    return gi_work_end(&own, infer_tiles(&own, inference, tally, result));
}

size_t gi_inference_bytes(const gpuimg_layout *layout)
{
    const size_t margin = (size_t)4 * GI_NETWORK_GRAIN;
    return 2 * gi_stored_weights_size + PIXEL_BYTES * (gi_min(layout->width, USUAL_SIDE) + margin) *
                                            (gi_min(layout->height, USUAL_SIDE) + margin);
}
