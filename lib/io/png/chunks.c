#include "io/png/chunks.h"

#include "base/size.h"
#include "io/bytes.h"
#include "io/deflate.h"

#include <string.h>

#define SIGNATURE "\x89PNG\r\n\x1a\n"

struct chunk {
    char name[5];
    size_t size;
    const uint8_t *data; /* NULL until it is peeked at; its CRC follows it */
};

/* `names` are of four letters, with spaces between them. */
static bool is_among(const struct chunk *chunk, const char *names)
{
    return strstr(names, chunk->name) != NULL;
}

static bool is_critical(const struct chunk *chunk)
{
    return chunk->name[0] <= 'Z';
}

/* Returns false if no valid header comes next. */
static bool peek_header(gi_png_chunks *chunks, struct chunk *chunk)
{
    const uint8_t *header = gi_source_peek(chunks->source, GI_PNG_CHUNK_HEADER);
    chunks->is_cut |= !header;
    if (!header)
        return false;
    *chunk = (struct chunk){.size = gi_load_big(header, 4)};
    memcpy(chunk->name, header + 4, 4);
    const char *letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    return chunk->size <= INT32_MAX && strspn(chunk->name, letters) == 4;
}

static size_t whole_size(const struct chunk *chunk)
{
    return GI_PNG_CHUNK_HEADER + chunk->size + GI_PNG_CRC;
}

static bool peek_data(gi_png_chunks *chunks, struct chunk *chunk)
{
    const uint8_t *header = gi_source_peek(chunks->source, whole_size(chunk));
    chunks->is_cut |= !header;
    chunk->data = header ? header + GI_PNG_CHUNK_HEADER : NULL;
    return header != NULL;
}

/* Whether the CRC is right for a chunk of this name. */
static bool is_sound_as(const struct chunk *chunk, const char *name)
{
    return gi_crc32(gi_crc32(0, (const uint8_t *)name, 4), chunk->data, chunk->size) ==
           gi_load_big(chunk->data + chunk->size, GI_PNG_CRC);
}

static void note_damage(gi_png_chunks *chunks, const struct chunk *chunk)
{
    if (is_among(chunk, "eXIf"))
        chunks->exif.is_damaged = true;
    else
        gi_defer_warning(&chunks->deferred,
                         "the PNG's %s chunk is damaged or out of place, and is ignored; write the "
                         "file again to repair it",
                         chunk->name);
}

static bool keep_bytes(gi_png_chunks *chunks, const struct chunk *chunk, uint8_t *kept, size_t size)
{
    if (chunk->size == size)
        memcpy(kept, chunk->data, size);
    else
        note_damage(chunks, chunk);
    return chunk->size == size;
}

/* Drafts of the standard spelt two of the names differently, and some programs still do. */
static void keep(gi_png_chunks *chunks, const struct chunk *chunk)
{
    gpuimg_metadata *metadata = &chunks->metadata;
    if (is_among(chunk, "cICP")) {
        metadata->has_code_points |=
            keep_bytes(chunks, chunk, metadata->code_points, sizeof metadata->code_points);
    } else if (is_among(chunk, "mDCV mDCv")) {
        metadata->has_mastering_display |= keep_bytes(chunks, chunk, metadata->mastering_display,
                                                      sizeof metadata->mastering_display);
    } else if (is_among(chunk, "cLLI cLLi")) {
        metadata->has_light_levels |=
            keep_bytes(chunks, chunk, metadata->light_levels, sizeof metadata->light_levels);
    } else if (is_among(chunk, "eXIf exIf")) {
        /* Some programs copy JPEG's label along with the tags. */
        const size_t label = chunk->size > 6 && memcmp(chunk->data, "Exif\0", 6) == 0 ? 6 : 0;
        chunks->exif = gi_exif_parse(chunk->data + label, chunk->size - label);
    }
}

static bool is_for_libpng(const struct chunk *chunk)
{
    return is_among(chunk, "tRNS gAMA cHRM sRGB iCCP pHYs sCAL");
}

gpuimg_status gi_png_take_ancillary(gi_png_chunks *chunks, bool is_indexed, gpuimg_error *error)
{
    /* libpng explains an invalid header. The palette of other images is a mere suggestion. */
    for (struct chunk chunk; peek_header(chunks, &chunk);) {
        if (is_critical(&chunk) && (is_indexed || !is_among(&chunk, "PLTE")))
            break;
        if (!peek_data(chunks, &chunk))
            return GI_TRUNCATED(error, "chunks");
        const bool is_sound = is_sound_as(&chunk, chunk.name);
        if (!is_sound && (is_among(&chunk, "tRNS") || is_sound_as(&chunk, "tRNS")))
            return GI_BAD_FILE(error, "the PNG is damaged: tRNS: CRC error");
        if (is_sound && is_for_libpng(&chunk))
            break;
        if (is_sound)
            keep(chunks, &chunk);
        else
            note_damage(chunks, &chunk);
        gi_source_consume(chunks->source, whole_size(&chunk));
    }
    return GPUIMG_OK;
}

bool gi_png_enter_pixels(gi_png_chunks *chunks)
{
    struct chunk chunk;
    chunks->in_pixels = peek_header(chunks, &chunk) && is_among(&chunk, "IDAT");
    if (chunks->in_pixels) {
        gi_source_consume(chunks->source, GI_PNG_CHUNK_HEADER);
        chunks->left = chunk.size;
        chunks->crc = gi_crc32(0, (const uint8_t *)chunk.name, 4);
    }
    return chunks->in_pixels;
}

/* Checks an IDAT chunk whose data have been read, and enters the next. */
static gpuimg_status leave_chunk(gi_png_chunks *chunks, gpuimg_error *error)
{
    uint8_t crc[GI_PNG_CRC];
    if (gi_source_read(chunks->source, crc, sizeof crc) &&
        gi_load_big(crc, sizeof crc) != chunks->crc)
        return GI_BAD_FILE(error, "the PNG is damaged: IDAT: CRC error");
    gi_png_enter_pixels(chunks);
    return GPUIMG_OK;
}

gpuimg_status gi_png_read_data(gi_png_chunks *chunks, uint8_t *bytes, size_t *size,
                               gpuimg_error *error)
{
    size_t filled = 0;
    while (filled < *size && chunks->in_pixels) {
        const uint8_t *data = chunks->left > 0 ? gi_source_peek(chunks->source, 1) : NULL;
        if (!data) {
            GI_TRY(leave_chunk(chunks, error));
            continue;
        }
        const size_t count =
            gi_min(gi_min(*size - filled, chunks->left), gi_source_buffered(chunks->source));
        memcpy(bytes + filled, data, count);
        gi_source_consume(chunks->source, count);
        chunks->crc = gi_crc32(chunks->crc, data, count);
        chunks->left -= count;
        filled += count;
    }
    *size = filled;
    return GPUIMG_OK;
}

gpuimg_status gi_png_lacks_rows(const gi_png_chunks *chunks, gpuimg_error *error)
{
    if (chunks->is_cut)
        return GI_TRUNCATED(error, "pixels");
    return GI_BAD_FILE(error, "the PNG is damaged: not enough image data");
}

void gi_png_lacks_checksum(gi_png_chunks *chunks)
{
    if (!chunks->is_cut) /* which has its own warning */
        gi_defer_warning(&chunks->deferred,
                         "the PNG has all its pixels, but not their checksum; write it "
                         "again to repair it");
}

/* Returns whether the chunks lead to an IEND. */
static bool take_last_chunks(gi_png_chunks *chunks)
{
    for (struct chunk chunk; peek_header(chunks, &chunk) && peek_data(chunks, &chunk);) {
        const bool is_last = is_among(&chunk, "IEND");
        const bool is_misplaced =
            is_for_libpng(&chunk) || is_among(&chunk, "cICP") || (is_critical(&chunk) && !is_last);
        if (is_sound_as(&chunk, chunk.name) && !is_misplaced)
            keep(chunks, &chunk);
        else
            note_damage(chunks, &chunk);
        gi_source_consume(chunks->source, whole_size(&chunk));
        if (is_last)
            return true;
    }
    return false;
}

gpuimg_status gi_png_read_trailer(gi_png_chunks *chunks, gpuimg_error *error)
{
    for (uint8_t surplus[4096]; chunks->in_pixels;)
        GI_TRY(gi_png_read_data(chunks, surplus, &(size_t){sizeof surplus}, error));
    if (take_last_chunks(chunks))
        return GPUIMG_OK;
    gi_defer_warning(&chunks->deferred,
                     "the end of the PNG is missing or damaged, but all its pixels "
                     "are there; write it again to repair it");
    /* A stream goes on with its next image. */
    while (!gi_source_holds(chunks->source, 0, SIGNATURE, strlen(SIGNATURE)) &&
           gi_source_get(chunks->source) != GI_END)
        continue;
    return GPUIMG_OK;
}
