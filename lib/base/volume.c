#include <gpuimg/value.h>

#include <stdlib.h>

void gpuimg_host_volume_free(gpuimg_host_volume *volume)
{
    if (!volume)
        return;
    gpuimg_image_free(&volume->samples);
    free((void *)volume->volume.atoms);
    *volume = (gpuimg_host_volume){0};
}
