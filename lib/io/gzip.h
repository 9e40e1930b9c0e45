/* Decompresses gzip as a source is read. */
#ifndef GI_IO_GZIP_H
#define GI_IO_GZIP_H

#include "io/source.h"

/* Whether a gzip stream begins at the source's position. */
bool gi_is_gzip(gi_source *source);

/*
 * Makes the source give what its gzip stream holds, up to `maximum` bytes. It fails
 * with EBADMSG if the data are damaged, and warns of damage after them. Returns false if memory
 * runs out.
 */
bool gi_source_unzip(gi_source *source, uint64_t maximum);

#endif
