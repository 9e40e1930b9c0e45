/* Writes a NRRD file with an attached header. */
#include "io/volume/write.h"
#include "base/decimal.h"
#include "io/volume/calibration.h"

static void print_vector(gi_sink *sink, const double vector[3])
{
    char parts[3][GI_FLOAT_TEXT_SIZE];
    for (size_t i = 0; i < 3; i++)
        gi_print_float(parts[i], (float)vector[i]);
    gi_sink_print(sink, " (%s,%s,%s)", parts[0], parts[1], parts[2]);
}

static void print_placement(gi_sink *sink, const gpuimg_volume *volume, bool is_complex)
{
    const gi_named_unit unit = gi_common_unit(volume->unit);
    const gpuimg_volume place = gi_volume_in_unit(volume, unit.metres);
    gi_sink_print(sink, "space dimension: 3\nspace directions:%s", is_complex ? " none" : "");
    for (size_t axis = 0; axis < 3; axis++)
        print_vector(sink, place.axes[axis]);
    gi_sink_print(sink, "\nspace origin:");
    print_vector(sink, place.origin);
    gi_sink_print(sink, "\n");
    if (place.unit > 0)
        gi_sink_print(sink, "space units: \"%s\" \"%s\" \"%s\"\n", unit.name, unit.name, unit.name);
}

gpuimg_status gi_nrrd_write(gpuimg_writer *writer, const gpuimg_host_volume *volume,
                            gpuimg_error *error)
{
    static const char *const types[] = {
        [GPUIMG_U8] = "uint8",   [GPUIMG_U16] = "uint16", [GPUIMG_U32] = "uint32",
        [GPUIMG_U64] = "uint64", [GPUIMG_F32] = "float",  [GPUIMG_F64] = "double",
        [GPUIMG_C64] = "float",
    };
    const gpuimg_type type = volume->samples.layout.type;
    const bool is_complex = type == GPUIMG_C64;
    const bool compresses = writer->params.compression > 1 && !writer->is_gzip;
    gi_sink sink;
    GI_TRY(gi_volume_open_sink(writer, &sink, error));
    gi_sink_print(&sink, "NRRD0004\ntype: %s\ndimension: %d\nsizes:%s %zu %zu %zu\n", types[type],
                  3 + is_complex, is_complex ? " 2" : "", gi_volume_size(volume, 0),
                  gi_volume_size(volume, 1), gi_volume_size(volume, 2));
    gi_sink_print(&sink, "kinds:%s domain domain domain\n", is_complex ? " complex" : "");
    if (gi_volume_has_placement(&volume->volume))
        print_placement(&sink, &volume->volume, is_complex);
    gi_sink_print(&sink, "endian: little\nencoding: %s\n\n", compresses ? "gzip" : "raw");
    if (compresses)
        gi_sink_start_gzip(&sink, writer->params.compression);
    gi_sink_samples(&sink, &volume->samples);
    return gi_sink_close(&sink);
}
