/*
 * Filtering is plain vector code. Undoing it is not, since each byte needs the one to its left. But
 * if each of sixteen rows runs one pixel behind the row above, their sixteen bytes are independent:
 *
 *     row 0   . . . . c b X        X needs only the step before, in its own lane (left) and in the
 *     row 1   . . . . a X          lane above (b), and the step before that (c).
 *     row 2   . . . X
 *
 * So slanted tiles are transposed, restored a column at a time, and transposed back. The cost is
 * the same for every filter, and for any mixture of them.
 */
#include "io/png/filter.h"

#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    LANES = GI_FILTER_LANES,
    LARGEST_PIXEL = 8,
};

typedef uint8_t bytes __attribute__((vector_size(LANES)));

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (bytes){__VA_ARGS__})
#endif

static inline bytes load(const uint8_t *from)
{
    bytes vector;
    memcpy(&vector, from, sizeof vector);
    return vector;
}

static inline void store(uint8_t *to, bytes vector)
{
    memcpy(to, &vector, sizeof vector);
}

static inline bytes choose(bytes mask, bytes if_set, bytes if_clear)
{
    return (if_set & mask) | (if_clear & ~mask);
}

/* How far `a` exceeds `b`; 0 if it does not. */
static inline bytes excess(bytes a, bytes b)
{
#ifdef __SSE2__
    return (bytes)_mm_subs_epu8((__m128i)a, (__m128i)b);
#else
    return (a - b) & (bytes)(a > b);
#endif
}

/* Moves every byte to the next lane, and puts `first` in the one left free. */
static inline bytes shift_in(bytes vector, uint8_t first)
{
#ifdef __SSE2__
    return (bytes)_mm_or_si128(_mm_slli_si128((__m128i)vector, 1), _mm_cvtsi32_si128(first));
#else
    return SHUFFLE(vector, (bytes){first}, 16, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14);
#endif
}

static inline bytes average(bytes a, bytes b)
{
    return (a & b) + ((a ^ b) >> 1);
}

/*
 * The neighbour nearest to left + above - corner, without leaving eight bits: a corner in the lower
 * third between the other two picks the higher, in the upper third the lower, and else itself.
 */
static inline bytes paeth(bytes left, bytes above, bytes corner)
{
    const bytes gap = excess(left, above);
    const bytes low = left - gap;
    const bytes high = above + gap;
    const bytes over_low = excess(corner, low);
    const bytes under_high = excess(high, corner);
    const bytes picks_high = (bytes)(excess(over_low, excess(under_high, over_low)) == 0);
    const bytes picks_low = (bytes)(excess(under_high, excess(over_low, under_high)) == 0);
    return choose(picks_high, high, choose(picks_low, low, corner));
}

static inline bytes predict(gi_filter filter, const uint8_t *here, const uint8_t *above,
                            size_t pixel_size)
{
    switch (filter) {
    case GI_FILTER_SUB:
        return load(here - pixel_size);
    case GI_FILTER_UP:
        return load(above);
    case GI_FILTER_AVERAGE:
        return average(load(here - pixel_size), load(above));
    case GI_FILTER_PAETH:
        return paeth(load(here - pixel_size), load(above), load(above - pixel_size));
    default:
        return (bytes){0};
    }
}

void gi_filter_row(gi_filter filter, const uint8_t *row, const uint8_t *above, size_t size,
                   size_t pixel_size, uint8_t *filtered)
{
    for (size_t x = 0; x < size; x += LANES)
        store(filtered + x, load(row + x) - predict(filter, row + x, above + x, pixel_size));
}

static inline void interleave(const bytes *from, bytes *to)
{
    for (size_t i = 0; i < LANES / 2; i++) {
        const bytes a = from[i];
        const bytes b = from[i + LANES / 2];
        to[2 * i] = SHUFFLE(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
        to[2 * i + 1] = SHUFFLE(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
    }
}

/* Each interleaving rotates the eight bits of a byte's position by one. */
static inline void transpose(bytes tile[LANES])
{
    bytes other[LANES];
    interleave(tile, other);
    interleave(other, tile);
    interleave(tile, other);
    interleave(other, tile);
}

/* Paeth's predictor, with the neighbours that a filter ignores set to zero, is that filter's. */
struct lane_masks {
    bytes uses_left, uses_above, uses_corner, averages;
};

static struct lane_masks masks_of(bytes filters)
{
    const bytes is_paeth = (bytes)(filters == GI_FILTER_PAETH);
    return (struct lane_masks){
        .uses_left = is_paeth | (bytes)(filters == GI_FILTER_SUB),
        .uses_above = is_paeth | (bytes)(filters == GI_FILTER_UP),
        .uses_corner = is_paeth,
        .averages = (bytes)(filters == GI_FILTER_AVERAGE),
    };
}

static inline bytes predict_lanes(const struct lane_masks *masks, bytes left, bytes above,
                                  bytes corner)
{
    return paeth(left & masks->uses_left, above & masks->uses_above, corner & masks->uses_corner) |
           (average(left, above) & masks->averages);
}

/* Inlined with a constant `pixel_size`, the last pixel's columns stay in registers. */
static inline __attribute__((always_inline)) void unfilter(const struct lane_masks *masks,
                                                           uint8_t *rows, size_t stride,
                                                           size_t size, size_t pixel_size)
{
    const uint8_t *top = rows - stride;
    const size_t slant = stride - pixel_size;
    bytes lefts[LARGEST_PIXEL] = {{0}};
    bytes corners[LARGEST_PIXEL] = {{0}};

    for (size_t x = 0; x < size + (LANES - 1) * pixel_size; x += LANES) {
        bytes tile[LANES];
        for (size_t lane = 0; lane < LANES; lane++)
            tile[lane] = load(rows + lane * slant + x);
        transpose(tile);
        for (size_t column = 0; column < LANES; column++) {
            const bytes above = shift_in(lefts[0], top[x + column]);
            tile[column] += predict_lanes(masks, lefts[0], above, corners[0]);
            for (size_t i = 0; i + 1 < pixel_size; i++) {
                lefts[i] = lefts[i + 1];
                corners[i] = corners[i + 1];
            }
            lefts[pixel_size - 1] = tile[column];
            corners[pixel_size - 1] = above;
        }
        transpose(tile);
        for (size_t lane = 0; lane < LANES; lane++)
            store(rows + lane * slant + x, tile[lane]);
    }
}

void gi_unfilter_rows(const uint8_t filters[GI_FILTER_LANES], uint8_t *rows, size_t stride,
                      size_t size, size_t pixel_size)
{
    const struct lane_masks masks = masks_of(load(filters));
    switch (pixel_size) {
    case 1:
        unfilter(&masks, rows, stride, size, 1);
        break;
    case 2:
        unfilter(&masks, rows, stride, size, 2);
        break;
    case 3:
        unfilter(&masks, rows, stride, size, 3);
        break;
    case 4:
        unfilter(&masks, rows, stride, size, 4);
        break;
    case 6:
        unfilter(&masks, rows, stride, size, 6);
        break;
    default:
        unfilter(&masks, rows, stride, size, 8);
    }
}
