#include "io/volume/binary.h"

#include "base/size.h"
#include "io/volume/write.h"

#include <string.h>

double gi_field_get(const gi_header *header, gi_field field, size_t index)
{
    const size_t size = field.bits / 8;
    const uint8_t *bytes = header->bytes + field.offset + index * size;
    uint64_t word = 0;
    for (size_t i = 0; i < size; i++)
        word = word << 8 | bytes[header->is_big_endian ? i : size - 1 - i];
    const uint64_t sign = field.kind == GI_SIGNED ? UINT64_C(1) << (field.bits - 1) : 0;
    if (field.kind != GI_FLOAT)
        return (double)(int64_t)((word ^ sign) - sign);
    double wide = 0;
    float narrow = 0;
    memcpy(&wide, &word, sizeof wide);
    memcpy(&narrow, &(uint32_t){(uint32_t)word}, sizeof narrow);
    return field.bits == 64 ? wide : narrow;
}

void gi_field_set(gi_header *header, gi_field field, size_t index, double value)
{
    uint64_t word = 0;
    uint32_t narrow = 0;
    memcpy(&word, &value, sizeof word);
    memcpy(&narrow, &(float){(float)value}, sizeof narrow);
    word = field.kind != GI_FLOAT ? (uint64_t)(int64_t)value : field.bits == 32 ? narrow : word;
    const size_t size = field.bits / 8;
    uint8_t *bytes = header->bytes + field.offset + index * size;
    for (size_t i = 0; i < size; i++)
        bytes[header->is_big_endian ? size - 1 - i : i] = (uint8_t)(word >> 8 * i);
}

gpuimg_status gi_write_frames(const gpuimg_writer *writer, const gi_header *header, size_t size,
                              const gpuimg_image *frames, size_t count, gpuimg_error *error)
{
    _Static_assert(sizeof header->bytes <= GI_LONGEST_RECORD, "a header is one record");
    gi_sink sink;
    GI_TRY(gi_volume_open_sink(writer, &sink, error));
    sink.next = mempcpy(gi_sink_reserve(&sink), header->bytes, size);
    for (size_t i = 0; i < count; i++)
        gi_sink_samples(&sink, &frames[i]);
    return gi_sink_close(&sink);
}

/* Reading to the end also makes a gzip stream show its checksum. */
static void check_end(gpuimg_reader *reader)
{
    gi_source *source = &reader->source;
    const bool has_more = gi_source_at(source, 0) != GI_END;
    if (source->decompressor)
        gi_source_skip(source, UINT64_MAX);
    if (has_more && !source->failure)
        gi_warn(&reader->params.warnings, "more data follow the samples that the header declares, "
                                          "and were ignored; check its sizes and type");
}

/* Reads one of the `frames` lattices that are left, after it has passed over `skipped` of them. */
static gpuimg_status read_one(gpuimg_reader *reader, gi_lattice *lattice, size_t frames,
                              size_t skipped, gi_encoding encoding, gpuimg_host_volume *volume,
                              gpuimg_error *error)
{
    gi_source *source = &reader->source;
    lattice->warnings = reader->params.warnings;
    lattice->keep_u32 = reader->params.keep_u32;
    const uint64_t frame_size = gi_lattice_bytes(lattice, encoding);
    if (gi_source_remaining(source) / frames < frame_size ||
        !gi_source_skip(source, skipped * frame_size))
        return GI_TRUNCATED(error, "samples");
    return gi_lattice_read(lattice, source, encoding, volume, error);
}

gpuimg_status gi_read_frame(gpuimg_reader *reader, gi_lattice *lattice, size_t frames,
                            gi_encoding encoding, gpuimg_host_volume *volume, gpuimg_error *error)
{
    const size_t *size = lattice->size;
    const size_t per_frame = lattice->is_complex ? 1 : size[GI_SET];
    size_t sets = 0;
    if (!gi_checked_mul(per_frame, frames, &sets))
        sets = SIZE_MAX;
    GI_TRY(gi_volume_check_limits(reader, (size_t[]){size[GI_X], size[GI_Y], size[GI_Z], sets},
                                  error));
    size_t set = 0;
    GI_TRY(gi_volume_choose_set(&reader->params, sets, &set, error));
    lattice->set = set % per_frame;
    const size_t frame = set / per_frame;
    GI_TRY(read_one(reader, lattice, frames, frame, encoding, volume, error));
    if (!gi_source_skip(&reader->source,
                        (frames - 1 - frame) * gi_lattice_bytes(lattice, encoding)))
        return GI_TRUNCATED(error, "samples");
    check_end(reader);
    return GPUIMG_OK;
}

gpuimg_status gi_read_next_frame(gpuimg_reader *reader, gi_lattice *lattice, size_t frames,
                                 gi_encoding encoding, gpuimg_host_volume *volume,
                                 gpuimg_error *error)
{
    const size_t *size = lattice->size;
    GI_TRY(
        gi_volume_check_limits(reader, (size_t[]){size[GI_X], size[GI_Y], size[GI_Z], 1}, error));
    GI_TRY(read_one(reader, lattice, frames, 0, encoding, volume, error));
    if (frames == 1)
        check_end(reader);
    return GPUIMG_OK;
}
