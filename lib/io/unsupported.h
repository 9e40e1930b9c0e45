/* Recognises formats that are not read, so that the error can name them and a remedy. */
#ifndef GI_IO_UNSUPPORTED_H
#define GI_IO_UNSUPPORTED_H

#include "io/codec.h"

/* Fails for an empty file, or if one of those formats begins at the source's position, which stays.
 */
gpuimg_status gi_refuse_unsupported(gi_source *source, gpuimg_error *error);

#endif
