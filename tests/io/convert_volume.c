/* Writes a data set of a volume file in another format, for other programs to read. */
#include <gpuimg/io.h>

#include <stdio.h>
#include <stdlib.h>

static void print_warning(void *user, const char *message)
{
    (void)user;
    fprintf(stderr, "warning: %s\n", message);
}

int main(int argc, char **argv)
{
    gpuimg_error error = {.message = "usage: convert_volume INPUT OUTPUT DATASET COMPRESSION"};
    gpuimg_host_volume volume = {0};
    gpuimg_writer *writer = NULL;
    const gpuimg_warning_handler warnings = {print_warning};
    const size_t dataset = argc == 5 ? strtoul(argv[3], NULL, 10) : 0;
    const unsigned compression = argc == 5 ? (unsigned)strtoul(argv[4], NULL, 10) : 0;
    const bool failed =
        argc != 5 ||
        gpuimg_read_volume(argv[1], GPUIMG_READ_PARAMS(.dataset = dataset, .warnings = warnings),
                           &volume, &error) ||
        gpuimg_writer_open(argv[2],
                           GPUIMG_WRITE_PARAMS(.compression = compression, .warnings = warnings),
                           &writer, &error) ||
        gpuimg_writer_put_volume(writer, &volume, &error) || gpuimg_writer_commit(writer, &error);
    gpuimg_writer_close(writer);
    gpuimg_host_volume_free(&volume);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    return failed;
}
