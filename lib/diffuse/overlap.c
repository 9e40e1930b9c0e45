#include "diffuse/overlap.h"

#include "base/size.h"

gi_overlap gi_overlap_of(size_t whole, size_t longest, size_t halo, size_t grain)
{
    if (whole <= longest)
        return (gi_overlap){(int32_t)whole, (int32_t)whole, 1};
    const size_t count = gi_divide_up(whole - 2 * halo, longest - 2 * halo);
    const size_t length = gi_round_up(gi_divide_up(whole - 2 * halo, count) + 2 * halo, grain);
    return (gi_overlap){(int32_t)whole, (int32_t)gi_min(length, whole), (int32_t)count};
}

int32_t gi_tile_start(gi_overlap a, int32_t index)
{
    return index == 0 ? 0 : (int32_t)((int64_t)(a.whole - a.length) * index / (a.count - 1));
}

int32_t gi_first_kept(gi_overlap a, int32_t index)
{
    if (index == 0 || index == a.count)
        return index == 0 ? 0 : a.whole;
    return (gi_tile_start(a, index - 1) + a.length + gi_tile_start(a, index)) / 2;
}
