#include "io/samples.h"

#include "base/image.h"
#include "base/size.h"
#include "io/bytes.h"

#include <math.h>
#include <string.h>

bool gi_encoding_is_supported(gi_encoding encoding)
{
    const unsigned bits = encoding.bits;
    if (encoding.kind == GI_FLOAT)
        return bits == 16 || bits == 32 || bits == 64;
    if (encoding.kind == GI_UNSIGNED && bits >= 1 && bits < 16)
        return true;
    return bits == 8 || bits == 16 || bits == 24 || bits == 32 || bits == 64;
}

void gi_encoding_choose_type(gi_encoding encoding, bool keep_f64, gpuimg_layout *layout)
{
    if (encoding.kind == GI_UNSIGNED && encoding.bits <= 16) {
        layout->type = encoding.bits <= 8 ? GPUIMG_U8 : GPUIMG_U16;
        layout->maxval = (1U << encoding.bits) - 1;
    } else if (encoding.kind != GI_FLOAT && encoding.bits >= 32) {
        layout->type = encoding.bits == 32 ? GPUIMG_U32 : GPUIMG_U64;
        layout->maxval = 0;
    } else {
        const bool is_f64 = encoding.kind == GI_FLOAT && encoding.bits == 64;
        layout->type = is_f64 && keep_f64 ? GPUIMG_F64 : GPUIMG_F32;
        layout->maxval = 0;
    }
}

gi_encoding gi_encoding_of(gpuimg_type type)
{
    return (gi_encoding){
        .kind = gi_is_float(type) ? GI_FLOAT : GI_UNSIGNED,
        .bits = 8 * (unsigned)gpuimg_type_size(type),
        .big_endian = GI_HOST_IS_BIG_ENDIAN,
    };
}

static bool is_swapped(gi_encoding encoding)
{
    return encoding.bits > 8 && encoding.big_endian != GI_HOST_IS_BIG_ENDIAN;
}

static bool differs_only_in_order(gi_encoding encoding, gpuimg_type type)
{
    const gi_encoding own = gi_encoding_of(type);
    return (encoding.kind == GI_FLOAT) == (own.kind == GI_FLOAT) && encoding.bits == own.bits;
}

bool gi_encoding_is_plain(gi_encoding encoding, gpuimg_type type)
{
    return differs_only_in_order(encoding, type) && !is_swapped(encoding);
}

size_t gi_encoded_size(gi_encoding encoding, size_t count)
{
    return gi_divide_up(count * encoding.bits, 8);
}

/* Copies whole samples, from or to the encoding's byte order. */
static void copy_in_order(gi_encoding encoding, const uint8_t *restrict from, size_t count,
                          uint8_t *restrict to)
{
#define SWAP(bits)                                          \
    for (size_t i = 0; i < count; i++) {                    \
        uint##bits##_t word;                                \
        memcpy(&word, from + i * sizeof word, sizeof word); \
        word = __builtin_bswap##bits(word);                 \
        memcpy(to + i * sizeof word, &word, sizeof word);   \
    }
    switch (is_swapped(encoding) ? encoding.bits : 0) {
    case 16:
        SWAP(16) break;
    case 32:
        SWAP(32) break;
    case 64:
        SWAP(64) break;
    default:
        memcpy(to, from, gi_encoded_size(encoding, count));
    }
#undef SWAP
}

static void unpack(const uint8_t *bytes, unsigned bits, size_t count, void *samples)
{
    uint32_t window = 0;
    unsigned held = 0;
    for (size_t i = 0; i < count; i++) {
        for (; held < bits; held += 8)
            window = window << 8 | *bytes++;
        held -= bits;
        const uint32_t value = window >> held & ((1U << bits) - 1);
        if (bits < 8)
            ((uint8_t *)samples)[i] = (uint8_t)value;
        else
            ((uint16_t *)samples)[i] = (uint16_t)value;
    }
}

/* `bits` is 1, 2 or 4. */
static void pack(const uint8_t *samples, unsigned bits, size_t count, uint8_t *bytes)
{
    const unsigned mask = (1U << bits) - 1;
    for (size_t i = 0; i < count;) {
        unsigned byte = 0;
        for (unsigned filled = 0; filled < 8; filled += bits, i++)
            byte = byte << bits | (i < count ? samples[i] & mask : 0);
        *bytes++ = (uint8_t)byte;
    }
}

static float half_to_float(unsigned half)
{
    const int exponent = (int)(half >> 10 & 31);
    const unsigned fraction = half & 1023;
    float magnitude = fraction ? NAN : INFINITY;
    if (exponent == 0)
        magnitude = ldexpf((float)fraction, -24);
    else if (exponent < 31)
        magnitude = ldexpf((float)(fraction + 1024), exponent - 25);
    return half >> 15 ? -magnitude : magnitude;
}

static inline float word_to_float(gi_number_kind kind, unsigned bits, uint64_t word)
{
    if (kind == GI_UNSIGNED)
        return (float)word;
    if (kind == GI_SIGNED) {
        const uint64_t sign = UINT64_C(1) << (bits - 1);
        return (float)(int64_t)((word ^ sign) - sign);
    }
    if (bits == 16)
        return half_to_float((unsigned)word);
    double wide;
    memcpy(&wide, &word, sizeof wide);
    return (float)wide;
}

/* Inlined with a constant `size`, the copy becomes a single load. */
static inline void words_to_floats(gi_encoding encoding, unsigned size, const uint8_t *bytes,
                                   size_t count, float *samples)
{
    for (size_t i = 0; i < count; i++, bytes += size) {
        uint64_t word = 0;
        memcpy(&word, bytes, size);
        if (encoding.big_endian != GI_HOST_IS_BIG_ENDIAN)
            word = __builtin_bswap64(word);
        if (encoding.big_endian)
            word >>= 64 - 8 * size;
        samples[i] = word_to_float(encoding.kind, 8 * size, word);
    }
}

static void decode_to_floats(gi_encoding encoding, const uint8_t *bytes, size_t count,
                             float *samples)
{
    switch (encoding.bits) {
    case 8:
        words_to_floats(encoding, 1, bytes, count, samples);
        break;
    case 16:
        words_to_floats(encoding, 2, bytes, count, samples);
        break;
    case 24:
        words_to_floats(encoding, 3, bytes, count, samples);
        break;
    case 32:
        words_to_floats(encoding, 4, bytes, count, samples);
        break;
    default:
        words_to_floats(encoding, 8, bytes, count, samples);
    }
}

void gi_decode_samples(gi_encoding encoding, const uint8_t *bytes, size_t count, gpuimg_type type,
                       void *samples)
{
    if (differs_only_in_order(encoding, type))
        copy_in_order(encoding, bytes, count, samples);
    else if (type == GPUIMG_F32)
        decode_to_floats(encoding, bytes, count, samples);
    else
        unpack(bytes, encoding.bits, count, samples);
}

void gi_encode_samples(gi_encoding encoding, const void *samples, size_t count, uint8_t *bytes)
{
    if (encoding.bits < 8)
        pack(samples, encoding.bits, count, bytes);
    else
        copy_in_order(encoding, samples, count, bytes);
}

void gi_swap_bytes(uint8_t *bytes, size_t size, size_t width)
{
    for (size_t at = 0; width > 1 && at + width <= size; at += width) {
        for (size_t i = 0; i < width / 2; i++) {
            const uint8_t byte = bytes[at + i];
            bytes[at + i] = bytes[at + width - 1 - i];
            bytes[at + width - 1 - i] = byte;
        }
    }
}

static void invert_samples(const gpuimg_layout *layout, void *row, size_t first)
{
    const size_t end = layout->width * layout->channels;
    const size_t step = layout->channels;
    const unsigned white = layout->maxval;
    if (layout->type == GPUIMG_U8)
        for (size_t i = first; i < end; i += step)
            ((uint8_t *)row)[i] = (uint8_t)(white - ((uint8_t *)row)[i]);
    else
        for (size_t i = first; i < end; i += step)
            ((uint16_t *)row)[i] = (uint16_t)(white - ((uint16_t *)row)[i]);
}

void gi_invert_colours(gpuimg_image *image)
{
    for (size_t y = 0; y < image->layout.height; y++)
        for (unsigned c = 0; c < gi_colours(&image->layout); c++)
            invert_samples(&image->layout, gi_row(image, y), c);
}
