/* Decodes and encodes samples of any width, signedness and byte order. */
#ifndef GI_IO_SAMPLES_H
#define GI_IO_SAMPLES_H

#include <gpuimg/image.h>

typedef enum gi_number_kind {
    GI_UNSIGNED,
    GI_SIGNED,
    GI_FLOAT,
} gi_number_kind;

/* Samples of a width that is no multiple of 8 are packed, with the highest bit first. */
typedef struct gi_encoding {
    gi_number_kind kind;
    unsigned bits;
    bool big_endian;
} gi_encoding;

bool gi_encoding_is_supported(gi_encoding encoding);

/*
 * Sets the type and maxval that such samples are decoded to. Integers of 32 and 64 bits keep their
 * bits, in an unsigned type, until gi_numbers_load is called.
 */
void gi_encoding_choose_type(gi_encoding encoding, bool keep_f64, gpuimg_layout *layout);

/* The encoding that is a plain copy of a type. */
gi_encoding gi_encoding_of(gpuimg_type type);

/* Whether samples of `type` are stored as they are in memory. */
bool gi_encoding_is_plain(gi_encoding encoding, gpuimg_type type);

/* Bytes in a row of `count` samples. */
size_t gi_encoded_size(gi_encoding encoding, size_t count);

/* `type` is what gi_encoding_choose_type gave. */
void gi_decode_samples(gi_encoding encoding, const uint8_t *bytes, size_t count, gpuimg_type type,
                       void *samples);

/* Packs 8-bit samples into fewer bits, or copies samples of the encoding's own width. */
void gi_encode_samples(gi_encoding encoding, const void *samples, size_t count, uint8_t *bytes);

/* Reverses each whole word of `width` bytes among `size` bytes. */
void gi_swap_bytes(uint8_t *bytes, size_t size, size_t width);

/* Exchanges black and white in the colour channels of an 8-bit or 16-bit image. */
void gi_invert_colours(gpuimg_image *image);

#endif
