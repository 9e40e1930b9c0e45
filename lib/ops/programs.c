/*
 * The programs that an operation's usual run builds, whatever its input, in the order of their use.
 * Other processes compile them from the last backwards, while a first run works forwards. So a list
 * may leave out the first few, and an entry that is out of date only wastes their time.
 */
#include "base/size.h"
#include "device/work.h"

#include <gpuimg/job.h>

#include <string.h>

extern const gi_source gi_cl_diffuse_exchange, gi_cl_iris_blobs, gi_cl_iris_lids, gi_cl_iris_rings,
    gi_cl_iris_usable, gi_cl_iris_vote, gi_cl_mesh_measure, gi_cl_mesh_radial,
    gi_cl_moments_sliding, gi_cl_objects_measure, gi_cl_objects_threshold, gi_cl_parallel_grids,
    gi_cl_parallel_histogram, gi_cl_parallel_label, gi_cl_parallel_reduce, gi_cl_parallel_scan,
    gi_cl_render_bin, gi_cl_render_composite, gi_cl_render_raster, gi_cl_solve_vectors,
    gi_cl_solve_wavefront;

typedef struct program {
    const gi_source *source;
    const char *macros;
} program;

#define SINGLES "#define IS_DOUBLE 0"

/* clang-format off */
#define SCAN {&gi_cl_parallel_scan, "#define VALUE uint"}
#define LABELLING {&gi_cl_parallel_label}, SCAN
#define PUPILS {&gi_cl_iris_blobs}, LABELLING, {&gi_cl_iris_rings}
#define RENDERING {&gi_cl_mesh_measure}, {&gi_cl_render_bin}, {&gi_cl_render_raster}, \
    {&gi_cl_render_composite, "#define TYPE 1\n#define CHANNELS 3"}
/* clang-format on */

static const struct {
    const char *operation;
    program programs[12];
} lists[] = {
    {"threshold", {{&gi_cl_objects_threshold}}},
    {"label", {{&gi_cl_parallel_grids}, LABELLING}},
    {"measure", {{&gi_cl_objects_measure}}},
    {"pupil", {PUPILS}},
    {"iris-segment",
     {PUPILS,
      {&gi_cl_moments_sliding, "#define SAMPLE uchar\n#define CHANNELS 1\n#define RESULT uchar\n"
                               "#define WIDTH 8\n#define CHUNKS 256\n#define WRAPS 1"},
      {&gi_cl_iris_vote},
      {&gi_cl_iris_lids},
      {&gi_cl_iris_usable},
      {&gi_cl_parallel_histogram, "#define SAMPLE uchar\n#define IS_FLOAT 0\n#define LOCAL_BINS 0"},
      {&gi_cl_parallel_reduce, "#define SAMPLE uchar\n#define OTHER uchar\n#define HAS_OTHER 1\n"
                               "#define WANTED 16\n#define EXACT 1"}}},
    {"denoise",
     {{&gi_cl_diffuse_exchange, SINGLES},
      {&gi_cl_solve_wavefront},
      {&gi_cl_solve_vectors, SINGLES}}},
    {"harmonics", {{&gi_cl_mesh_radial}, SCAN, RENDERING}},
    {"isosurface", {SCAN, RENDERING}},
};

static const program *program_at(const gpuimg_operation *operation, size_t index)
{
    for (size_t i = 0; i < GI_COUNT(lists) && index < GI_COUNT(lists->programs); i++)
        if (strcmp(lists[i].operation, operation->name) == 0 && lists[i].programs[index].source)
            return &lists[i].programs[index];
    return NULL;
}

size_t gpuimg_operation_program_count(const gpuimg_operation *operation)
{
    size_t count = 0;
    while (program_at(operation, count))
        count++;
    return count;
}

gpuimg_status gpuimg_operation_compile(const gpuimg_operation *operation, size_t index,
                                       gpuimg_device *device, gpuimg_error *error)
{
    const program *wanted = program_at(operation, index);
    if (!wanted)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "%s lists no program %zu", operation->name,
                       index);
    gi_work work = {device, error};
    gi_program *built = NULL;
    return gi_work_end(&work, gi_program_get(&work, wanted->source, &built, "%s",
                                             wanted->macros ? wanted->macros : ""));
}
