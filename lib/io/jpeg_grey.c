/*
 * stb writes grey as colour. Its blocks come in threes: the luma, then two of chroma that say
 * nothing. Without those, and with headers for one component, the same bits are a grey JPEG.
 */
#include "io/jpeg.h"

#include "base/size.h"
#include "io/bytes.h"

#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_CODE = 16,
    COEFFICIENTS = 64,
    END_OF_BLOCK = 0,
    EMPTY_CHROMA_BITS = 8, /* two blocks of no change and no detail, in the standard's tables */
    FRAME_COMPONENTS = 5,  /* where a frame header counts them */
};

struct editor {
    const uint8_t *in, *end;
    uint8_t *out;
    uint64_t in_bits, out_bits;
    unsigned in_count, out_count;
    struct code {
        uint8_t length, symbol;
    } codes[2][1 << LONGEST_CODE]; /* of the luma's DC and AC, by the bits that come next */
};

static void note_tables(struct editor *editor, const uint8_t *table, const uint8_t *end)
{
    while (table < end) {
        const bool is_luma = (table[0] & 15) == 0;
        struct code *code = editor->codes[table[0] >> 4];
        const uint8_t *symbol = table + 1 + LONGEST_CODE;
        for (unsigned length = 1; length <= LONGEST_CODE; length++)
            for (unsigned i = 0; i < table[length]; i++, symbol++)
                for (unsigned k = 0; is_luma && k < 1U << (LONGEST_CODE - length); k++)
                    *code++ = (struct code){(uint8_t)length, *symbol};
        table = symbol;
    }
}

/* Copies a segment, less what it says of the chroma's components. Returns its marker. */
static int edit_segment(struct editor *editor)
{
    const int marker = editor->in[1];
    size_t size = 2 + gi_load_big(editor->in + 2, 2);
    memmove(editor->out, editor->in, size);
    editor->in += size;
    uint8_t *data = editor->out + GI_JPEG_SEGMENT_HEADER;
    if (marker == GI_JPEG_HUFFMAN_TABLES) {
        note_tables(editor, data, editor->out + size);
    } else if (marker == GI_JPEG_BASELINE_FRAME) {
        data[FRAME_COMPONENTS] = 1;
        size -= 6; /* three bytes for each */
    } else if (marker == GI_JPEG_START_OF_SCAN) {
        data[0] = 1;
        memcpy(data + 3, data + 7, 3);
        size -= 4; /* two for each */
    }
    gi_store_big(editor->out + 2, 2, (uint32_t)size - 2);
    editor->out += size;
    return marker;
}

/* In coded data, a zero follows each 0xff. */
static uint32_t peek_bits(struct editor *editor, unsigned count)
{
    for (; editor->in_count <= 56; editor->in_count += 8) {
        const uint8_t byte = editor->in < editor->end ? *editor->in++ : 0;
        editor->in += byte == GI_JPEG_MARKER_PREFIX;
        editor->in_bits = editor->in_bits << 8 | byte;
    }
    return (uint32_t)(editor->in_bits >> (editor->in_count - count)) & ((1U << count) - 1);
}

static void put_bits(struct editor *editor, uint32_t bits, unsigned count)
{
    editor->out_bits = editor->out_bits << count | bits;
    for (editor->out_count += count; editor->out_count >= 8; editor->out_count -= 8) {
        const uint8_t byte = (uint8_t)(editor->out_bits >> (editor->out_count - 8));
        *editor->out++ = byte;
        if (byte == GI_JPEG_MARKER_PREFIX)
            *editor->out++ = 0;
    }
}

/* A symbol holds a run of zeros, and the number of bits in the value after its code. */
static unsigned copy_symbol(struct editor *editor, bool is_ac)
{
    const struct code code = editor->codes[is_ac][peek_bits(editor, LONGEST_CODE)];
    const unsigned count = code.length + (code.symbol & 15U);
    put_bits(editor, peek_bits(editor, count), count);
    editor->in_count -= count;
    return code.symbol;
}

static void copy_luma(struct editor *editor)
{
    copy_symbol(editor, false);
    for (unsigned done = 1, symbol = 1; done < COEFFICIENTS && symbol != END_OF_BLOCK;) {
        symbol = copy_symbol(editor, true);
        done += 1 + (symbol >> 4);
    }
    editor->in_count -= EMPTY_CHROMA_BITS;
}

gpuimg_status gi_jpeg_drop_chroma(gi_encoded *file, const gpuimg_layout *layout,
                                  gpuimg_error *error)
{
    struct editor *editor = calloc(1, sizeof *editor);
    /* Fewer bits may still need more zeros after them. */
    uint8_t *grey = malloc(2 * file->size);
    if (editor && grey) {
        editor->in = file->bytes + 2;
        editor->end = file->bytes + file->size - 2;
        editor->out = mempcpy(grey, file->bytes, 2);
        while (edit_segment(editor) != GI_JPEG_START_OF_SCAN)
            continue;
        for (size_t i = gi_divide_up(layout->width, 8) * gi_divide_up(layout->height, 8); i--;)
            copy_luma(editor);
        put_bits(editor, 0x7f, 7);
        const uint8_t *end = mempcpy(editor->out, editor->end, 2);
        free(file->bytes);
        *file = (gi_encoded){grey, (size_t)(end - grey), 2 * file->size};
        free(editor);
        return GPUIMG_OK;
    }
    free(grey);
    free(editor);
    return GI_NO_MEMORY(error);
}
