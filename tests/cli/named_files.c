/* Makes every file system look like NFS, where an unfinished file must have a name. */
#include "io/output.h"

gpuimg_status __wrap_gi_output_open(gi_output *output, const char *path, gpuimg_error *error);

gpuimg_status __wrap_gi_output_open(gi_output *output, const char *path, gpuimg_error *error)
{
    return gi_output_open_named(output, path, error);
}
