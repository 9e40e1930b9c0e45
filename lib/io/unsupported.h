/* Recognises formats that are not read, so that the error can name them and a remedy. */
#ifndef GI_IO_UNSUPPORTED_H
#define GI_IO_UNSUPPORTED_H

#include "io/codec.h"

/* Fails, with the way to read it, if such a file begins at the source's position, which stays. */
gpuimg_status gi_refuse_foreign(gi_source *source, gpuimg_error *error);

#endif
