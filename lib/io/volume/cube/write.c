/* Writes a Gaussian CUBE file, in bohr. */
#include "io/volume/write.h"
#include "base/decimal.h"
#include "base/image.h"

enum {
    VALUES_PER_LINE = 6,
};

/* A whole number gets a point, or it could pass for the start of a list of orbitals. */
static void print_value(gi_sink *sink, double value)
{
    char *start = stpcpy(gi_sink_reserve(sink), " ");
    sink->next = gi_print_float(start, (float)value);
    if (start[strspn(start, "-0123456789")] == '\0')
        sink->next = stpcpy(sink->next, ".0");
}

static void print_vector(gi_sink *sink, const double vector[3], double scale)
{
    for (size_t i = 0; i < 3; i++)
        print_value(sink, vector[i] * scale);
    gi_sink_print(sink, "\n");
}

static void print_header(gi_sink *sink, const gpuimg_host_volume *host)
{
    const gpuimg_volume *volume = &host->volume;
    const double scale = volume->unit > 0 ? volume->unit / GI_BOHR : 1;
    gi_sink_print(sink, "Written by gpuimg\nOUTER LOOP: X, MIDDLE LOOP: Y, INNER LOOP: Z\n%5zu",
                  volume->atom_count);
    print_vector(sink, volume->origin, scale);
    for (size_t axis = 0; axis < 3; axis++) {
        gi_sink_print(sink, "%5zu", gi_volume_size(host, axis));
        print_vector(sink, volume->axes[axis], scale);
    }
    for (size_t i = 0; i < volume->atom_count; i++) {
        gi_sink_print(sink, "%5d", volume->atoms[i].element);
        print_value(sink, volume->atoms[i].element); /* the charge of the nucleus */
        print_vector(sink, volume->atoms[i].position, scale);
    }
}

gpuimg_status gi_cube_write(gpuimg_writer *writer, const gpuimg_host_volume *volume,
                            gpuimg_error *error)
{
    gi_sink sink;
    GI_TRY(gi_volume_open_sink(writer, &sink, error));
    print_header(&sink, volume);
    const size_t height = gi_volume_size(volume, 1);
    const size_t depth = gi_volume_size(volume, 2);
    for (size_t x = 0; x < gi_volume_size(volume, 0); x++) {
        for (size_t y = 0; y < height; y++) {
            for (size_t z = 0; z < depth; z++) {
                print_value(&sink, gi_sample(&volume->samples, x, z * height + y, 0));
                if ((z + 1) % VALUES_PER_LINE == 0 || z + 1 == depth)
                    *sink.next++ = '\n';
            }
        }
    }
    return gi_sink_close(&sink);
}
