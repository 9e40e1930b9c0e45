/* Reads text files in UTF-8 or UTF-16, with any line ends. */
#ifndef GI_IO_TEXT_H
#define GI_IO_TEXT_H

#include "io/codec.h"

/*
 * Reads the rest of the source as a string, to be freed. It may be UTF-8 or UTF-16, with any kind
 * of line end. The string is ASCII with LF: typographic signs become their plain twins, and other
 * characters a question mark.
 */
gpuimg_status gi_text_read(gi_source *source, char **text, gpuimg_error *error);

/* The bytes of a UTF-8 byte-order mark at the source's position: 3 or 0. */
size_t gi_text_mark_size(gi_source *source);

/* How many bytes an editor may have put before the magic number of a file typed in it. */
size_t gi_text_lead(gi_source *source);

#endif
