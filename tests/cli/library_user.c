/* Somebody else's program, which knows only the installed headers: dilates a file by 2 pixels. */
#include <gpuimg/gpuimg.h>

#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc != 3)
        return GPUIMG_ERROR_USAGE;

    gpuimg_error error = {0};
    gpuimg_image image = {0};
    gpuimg_device *device = NULL;
    gpuimg_job *job = NULL;
    gpuimg_array *input = NULL;
    gpuimg_array *result = NULL;
    if (gpuimg_read_image(argv[1], NULL, &image, &error) ||
        gpuimg_device_open(NULL, &device, &error) ||
        gpuimg_job_create(gpuimg_operation_find("dilate"), &job, &error) ||
        gpuimg_job_set(job, "radius", "2", &error) ||
        gpuimg_array_upload(device, &image, &input, &error) ||
        gpuimg_job_apply(job, input, &result, &error) ||
        gpuimg_array_download(result, &image, &error) ||
        gpuimg_write_image(argv[2], NULL, &image, &error))
        fprintf(stderr, "%s\n", error.message);

    gpuimg_array_release(result);
    gpuimg_array_release(input);
    gpuimg_job_destroy(job);
    gpuimg_device_close(device);
    gpuimg_image_free(&image);
    return (int)error.status;
}
