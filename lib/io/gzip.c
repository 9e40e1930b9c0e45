#include "io/gzip.h"

#include "base/size.h"
#include "base/status.h"
#include "io/deflate.h"

#include <errno.h>
#include <stdlib.h>

enum {
    LARGEST_PIECE = 4 << 20,
};

struct gzip {
    gi_decompressor decompressor;
    gi_source packed;
    gi_inflater *inflater; /* NULL between the members of a file */
};

bool gi_is_gzip(gi_source *source)
{
    return gi_source_at(source, 0) == 0x1f && gi_source_at(source, 1) == 0x8b;
}

/* Returns an errno, or 0 if it got somewhere. */
static int inflate_some(struct gzip *gzip, gi_span *output)
{
    gi_source *packed = &gzip->packed;
    if (!gzip->inflater)
        gzip->inflater = gi_inflater_create(GI_WRAPPED_IN_GZIP);
    if (!gzip->inflater)
        return ENOMEM;

    uint8_t nothing = 0;
    const uint8_t *bytes = gi_source_peek(packed, 1);
    const size_t offered = gi_min(gi_source_buffered(packed), LARGEST_PIECE);
    const size_t capacity = output->size;
    gi_span input = {bytes ? (uint8_t *)bytes : &nothing, offered};
    const gi_inflated result = gi_inflate(gzip->inflater, &input, output);
    gi_source_consume(packed, offered - input.size);
    if (result == GI_INFLATED_SOME && (input.size < offered || output->size < capacity))
        return 0;
    if (packed->failure)
        return packed->failure;
    if (result == GI_INFLATED_BAD_LENGTH ||
        (result == GI_INFLATED_SOME && gi_inflater_has_all_data(gzip->inflater)))
        gi_warn(gzip->decompressor.warnings,
                "the end of the gzip stream is missing or damaged, but all its "
                "data are there; copy the file again if you can");
    else if (result != GI_INFLATED_ALL)
        return EBADMSG;
    gi_inflater_destroy(gzip->inflater);
    gzip->inflater = NULL;
    return 0;
}

/* Members follow each other, as bgzip and cat leave them. Tapes and tar pad the last with zeros. */
static bool has_more(struct gzip *gzip)
{
    if (gzip->inflater || gi_is_gzip(&gzip->packed))
        return true;
    if (gi_source_at(&gzip->packed, 0) > 0)
        gi_warn(gzip->decompressor.warnings,
                "other bytes follow the gzip stream, and are ignored; check that "
                "the file is whole");
    return false;
}

static size_t read_gzip(gi_decompressor *decompressor, uint8_t *bytes, size_t maximum, int *failure)
{
    struct gzip *gzip = (struct gzip *)decompressor;
    gi_span output = {.size = gi_min(maximum, LARGEST_PIECE)};
    output.next = bytes;
    while (output.next == bytes && !*failure && has_more(gzip))
        *failure = inflate_some(gzip, &output);
    const size_t count = (size_t)(output.next - bytes);
    if (count > decompressor->bytes_left)
        *failure = EFBIG;
    decompressor->bytes_left -= count;
    return *failure ? 0 : count;
}

static void destroy_gzip(gi_decompressor *decompressor)
{
    struct gzip *gzip = (struct gzip *)decompressor;
    gi_inflater_destroy(gzip->inflater);
    gi_source_release(&gzip->packed);
    free(gzip);
}

bool gi_source_unzip(gi_source *source, uint64_t maximum)
{
    struct gzip *gzip = malloc(sizeof *gzip);
    if (!gzip)
        return false;
    *gzip = (struct gzip){{read_gzip, destroy_gzip, maximum}, .packed = *source};
    *source = (gi_source){.fd = source->fd, .decompressor = &gzip->decompressor};
    return true;
}
