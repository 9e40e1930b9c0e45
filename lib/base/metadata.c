#include "base/metadata.h"

#include <stdlib.h>

void gi_metadata_destroy(gpuimg_metadata *metadata)
{
    if (!metadata)
        return;
    free(metadata->description);
    free(metadata);
}
