#include "expr/order.h"

#include "objects/levels.h"
#include "parallel/parallel.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Integers need only the first pass. */
enum {
    HIGH_HALVES,
    FIRST_LOW_HALF,
    SECOND_LOW_HALF,
    BETWEEN, /* Otsu's bins, from the least to the largest finite sample */
};

enum {
    BINS = 1 << 16,
    MINUS_INFINITY = 0x007f, /* the high halves of these keys */
    PLUS_INFINITY = 0xff80,
};

static double value_of(const gi_order *order, int which)
{
    const uint32_t key = order->keys[which];
    return order->white > 0 ? (key >> 16) / order->white : gi_value_of_key(key, GPUIMG_F32);
}

static gpuimg_status count_part(gi_work *work, const gpuimg_array *part, const gi_order *order,
                                gpuimg_array **counts)
{
    gpuimg_histogram_params params = {.skip_alpha = order->skip_alpha};
    if (order->pass == BETWEEN) {
        params.low = value_of(order, 0);
        params.high = value_of(order, 1);
    }
    if (order->white > 0 || order->pass == BETWEEN)
        return gi_histogram(work, part, &params, counts);
    const int prefix = order->pass == HIGH_HALVES
                           ? GI_NO_PREFIX
                           : (int)(order->keys[order->pass - FIRST_LOW_HALF] >> 16);
    return gi_count_key_halves(work, part, order->skip_alpha, prefix, counts);
}

gpuimg_status gi_order_add(gi_work *work, const gpuimg_array *part, gi_order *order)
{
    const gpuimg_layout *layout = gpuimg_array_layout(part);
    order->white = layout->type == GPUIMG_F32 ? 0 : gpuimg_full_scale(layout);
    order->counts = order->counts ? order->counts : calloc(BINS, sizeof *order->counts);
    if (!order->counts)
        return GI_NO_MEMORY(work->error);
    gpuimg_array *counts = NULL;
    gpuimg_image view;
    GI_TRY(count_part(work, part, order, &counts));
    GI_TRY(gpuimg_array_view(counts, &view, work->error));
    for (size_t i = 0; i < view.layout.width; i++)
        order->counts[i] += ((const uint64_t *)view.data)[i];
    gi_discard(work, counts);
    return GPUIMG_OK;
}

/* The bin that holds a rank, which becomes the rank within it. */
static uint32_t find_bin(const uint64_t *counts, uint64_t *rank)
{
    uint32_t bin = 0;
    for (; bin + 1 < BINS && *rank >= counts[bin]; bin++)
        *rank -= counts[bin];
    return bin;
}

/* Returns false if there is no sample. */
static bool choose_samples(gi_order *order)
{
    uint64_t total = 0;
    if (order->is_otsu && order->white == 0)
        order->counts[MINUS_INFINITY] = order->counts[PLUS_INFINITY] = 0;
    for (size_t i = 0; i < BINS; i++)
        total += order->counts[i];
    if (total == 0)
        return false;
    const double position = (double)(total - 1) * order->percentile / 100;
    order->ranks[0] = order->is_otsu ? 0 : (uint64_t)floor(position);
    order->ranks[1] = order->is_otsu ? total - 1 : (uint64_t)ceil(position);
    order->fraction = position - floor(position);
    for (int i = 0; i < 2; i++)
        order->keys[i] = find_bin(order->counts, &order->ranks[i]) << 16;
    return true;
}

static double otsu_level(const gi_order *order)
{
    const double low = value_of(order, 0);
    const double step = (value_of(order, 1) - low) / GI_COARSE_BINS;
    const size_t first = order->keys[0] >> 16;
    const size_t last = order->keys[1] >> 16;
    gi_bins bins = {order->counts, GI_COARSE_BINS, low + step / 2, step};
    if (order->white > 0)
        bins = (gi_bins){order->counts + first, last - first + 1, (double)first, 1};
    return gi_level_of(&bins, GI_OTSU) / fmax(order->white, 1);
}

bool gi_order_finish(gi_order *order)
{
    order->result = NAN;
    if (order->pass == HIGH_HALVES && !choose_samples(order))
        return true;
    const bool shares_pass = order->keys[0] >> 16 == order->keys[1] >> 16;
    if (order->pass == FIRST_LOW_HALF)
        order->keys[0] |= find_bin(order->counts, &order->ranks[0]);
    if (order->pass == FIRST_LOW_HALF && shares_pass)
        order->pass++;
    if (order->pass == SECOND_LOW_HALF)
        order->keys[1] |= find_bin(order->counts, &order->ranks[1]);

    const double low = value_of(order, 0);
    const double high = value_of(order, 1);
    const bool has_samples = order->white > 0 || order->pass >= SECOND_LOW_HALF;
    if (has_samples && low == high)
        order->result = low;
    else if (has_samples && !order->is_otsu)
        order->result = low * (1 - order->fraction) + high * order->fraction;
    else if (order->white > 0 || order->pass == BETWEEN)
        order->result = otsu_level(order);
    else {
        memset(order->counts, 0, BINS * sizeof *order->counts);
        order->pass++;
        return false;
    }
    return true;
}
