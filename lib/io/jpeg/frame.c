#include "io/jpeg/frame.h"

#include "base/size.h"
#include "io/bytes.h"
#include "io/codec.h"

/* The low bits of a frame's marker. */
enum {
    PROCESS_BITS = 3,
    PROGRESSIVE = 2,
    LOSSLESS = 3,
    HIERARCHICAL = 4,
    ARITHMETIC = 8,
};

enum {
    FRAME_HEADER = 6,
    BLOCK_SIDE = 8,
    LAST_COEFFICIENT = 63,
    MAX_SCANS = 500, /* each costs a pass over the image, however few bytes it has */
};

#define INVALID(error, part) GI_BAD_FILE(error, "the JPEG is damaged: its " part " is invalid")

gpuimg_status gi_jpeg_read_frame(gi_jpeg_frame *frame, gi_jpeg_segment header, gpuimg_error *error)
{
    const uint8_t *data = header.data;
    if (header.size < FRAME_HEADER || header.size != FRAME_HEADER + 3U * data[5] ||
        frame->component_count)
        return INVALID(error, "frame header");
    const int process = header.marker & PROCESS_BITS;
    if (process == LOSSLESS || header.marker & HIERARCHICAL || data[0] != 8)
        return GI_BAD_FILE(error, "lossless, hierarchical and 12-bit JPEG are not supported; "
                                  "convert it to PNG first");
    if (data[5] != 1 && data[5] != 3 && data[5] != 4)
        return GI_BAD_FILE(error, "a JPEG of %d components is not supported", data[5]);
    *frame = (gi_jpeg_frame){
        .layout = {gi_load_big(data + 3, 2), gi_load_big(data + 1, 2), data[5] == 1 ? 1 : 3,
                   GPUIMG_U8},
        .is_progressive = process == PROGRESSIVE,
        .is_arithmetic = header.marker & ARITHMETIC,
        .component_count = data[5],
    };
    for (size_t i = 0; i < frame->component_count; i++) {
        const uint8_t *entry = data + FRAME_HEADER + 3 * i;
        frame->components[i] = (gi_jpeg_component){entry[0], entry[1] >> 4, entry[1] & 15};
        if (frame->components[i].across == 0 || frame->components[i].down == 0)
            return INVALID(error, "frame header");
    }
    return GPUIMG_OK;
}

/* A unit is one block of a lone component, and otherwise the same area of all. */
static size_t count_units(const gi_jpeg_frame *frame, const gi_jpeg_component *lone)
{
    size_t across = 1;
    size_t down = 1;
    for (size_t i = 0; i < frame->component_count; i++) {
        across = gi_max(across, frame->components[i].across);
        down = gi_max(down, frame->components[i].down);
    }
    return gi_divide_up(frame->layout.width * (lone ? lone->across : 1), BLOCK_SIDE * across) *
           gi_divide_up(frame->layout.height * (lone ? lone->down : 1), BLOCK_SIDE * down);
}

/* `selection` holds the first and last coefficient of a scan, and the bits that it leaves out. */
static void cover(gi_jpeg_component *component, const uint8_t selection[3])
{
    component->has_begun |= selection[0] == 0;
    for (unsigned k = selection[0]; k <= selection[1] && k <= LAST_COEFFICIENT; k++)
        component->finished |= (uint64_t)((selection[2] & 15) == 0) << k;
}

gpuimg_status gi_jpeg_add_scan(gi_jpeg_frame *frame, gi_jpeg_segment header, size_t *units,
                               gpuimg_error *error)
{
    const size_t count = header.size > 0 ? header.data[0] : 0;
    if (count == 0 || header.size != 4 + 2 * count)
        return INVALID(error, "scan header");
    if (++frame->scans > MAX_SCANS)
        return GI_BAD_FILE(error, "a JPEG of over %d scans is not supported", MAX_SCANS);

    static const uint8_t everything[] = {0, LAST_COEFFICIENT, 0};
    /* A scan lists components in the frame's order, which tells apart those that share an id. */
    size_t next = 0;
    for (size_t i = 0; i < count; i++, next++) {
        while (next < frame->component_count &&
               frame->components[next].id != header.data[1 + 2 * i])
            next++;
        if (next == frame->component_count)
            return INVALID(error, "scan header");
        cover(&frame->components[next],
              frame->is_progressive ? header.data + header.size - 3 : everything);
    }
    *units = count_units(frame, count == 1 ? &frame->components[next - 1] : NULL);
    return GPUIMG_OK;
}

bool gi_jpeg_has_all_components(const gi_jpeg_frame *frame)
{
    for (size_t i = 0; i < frame->component_count; i++)
        if (!frame->components[i].has_begun)
            return false;
    return frame->component_count > 0;
}

bool gi_jpeg_has_all_scans(const gi_jpeg_frame *frame)
{
    for (size_t i = 0; i < frame->component_count; i++)
        if (frame->components[i].finished != UINT64_MAX)
            return false;
    return frame->component_count > 0;
}
