/* Videos and chemists' grids, which are not read but are recognised for the sake of the message. */
#ifndef GI_IO_FOREIGN_H
#define GI_IO_FOREIGN_H

#include "io/codec.h"

/* Fails, with the way to read it, if such a file begins at the source's position, which stays. */
gpuimg_status gi_refuse_foreign(gi_source *source, gpuimg_error *error);

#endif
