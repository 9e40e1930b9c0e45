#include "parallel/parallel.h"

#include "base/image.h"
#include "base/size.h"
#include "parallel/samples.h"

#include <float.h>
#include <math.h>

extern const gi_source gi_cl_parallel_histogram;

enum {
    MAX_BINS = 65536,
    FLOAT_BINS = 256,
    LOCAL_BINS = 4096,
    MAX_PART_BINS = 1 << 23, /* in all groups together */
    MAX_VECTORS = 1 << 27,   /* for one group, whose counts have 32 bits */
};

/* As in the kernel. */
typedef struct binning {
    uint32_t bins;
    uint32_t levels;
    float low, high;
    float scale;
    int32_t counts_keys, prefix;
} binning;

static gpuimg_status binning_of(const gpuimg_layout *layout, const gpuimg_histogram_params *params,
                                binning *result, gpuimg_error *error)
{
    const double low = params->low;
    const double high = low == 0 && params->high == 0 ? 1 : params->high;
    if (params->bins > MAX_BINS)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "a histogram has at most %d bins", MAX_BINS);
    if (!(low <= high) || fabs(low) > FLT_MAX || fabs(high) > FLT_MAX)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "a histogram cannot span %g to %g", low, high);

    const uint32_t levels = layout->maxval + 1;
    const uint32_t natural = gi_is_float(layout->type) ? FLOAT_BINS : levels;
    const uint32_t bins = params->bins ? (uint32_t)params->bins : natural;
    *result = (binning){bins, levels, gi_float_from(low), gi_float_to(high),
                        low < high ? (float)fmin(2.0 * bins / (high - low), FLT_MAX) : 0};
    return GPUIMG_OK;
}

static gpuimg_status count(gi_work *work, const gpuimg_array *array, bool skip_alpha, binning how,
                           gpuimg_array **counts)
{
    const gpuimg_layout *layout = gpuimg_array_layout(array);
    gi_extent extent;
    GI_TRY(gi_extent_of(array, skip_alpha, &extent, work->error));
    const bool is_local = how.bins <= LOCAL_BINS && !gi_uses_strips(work->device);
    gi_program *program = NULL;
    GI_TRY(gi_program_get(work, &gi_cl_parallel_histogram, &program,
                          "#define SAMPLE %s\n#define IS_FLOAT %d\n#define LOCAL_BINS %d",
                          gi_kernel_type(layout->type), gi_is_float(layout->type),
                          is_local ? LOCAL_BINS : 0));

    const size_t vectors = (size_t)extent.vectors;
    const size_t groups = gi_max(gi_min(gi_groups_for(program, vectors), MAX_PART_BINS / how.bins),
                                 gi_divide_up(vectors, MAX_VECTORS));
    gpuimg_array *parts = NULL;
    GI_TRY(gi_list(work, GPUIMG_U32, groups * how.bins, NULL, &parts));
    GI_TRY(gi_list(work, GPUIMG_U64, how.bins, NULL, counts));
    GI_TRY(GI_LAUNCH(work, program, "count_partials", groups, GI_ARRAY(array), GI_STRUCT(extent),
                     GI_STRUCT(how), GI_ARRAY(parts)));
    GI_TRY(GI_LAUNCH(work, program, "add_parts", gi_groups_for(program, how.bins), GI_ARRAY(parts),
                     GI_INT(groups), GI_INT(how.bins), GI_ARRAY(*counts)));
    gi_discard(work, parts);
    return GPUIMG_OK;
}

gpuimg_status gi_histogram(gi_work *work, const gpuimg_array *array,
                           const gpuimg_histogram_params *params, gpuimg_array **counts)
{
    binning how;
    GI_TRY(binning_of(gpuimg_array_layout(array), params, &how, work->error));
    return count(work, array, params->skip_alpha, how, counts);
}

gpuimg_status gi_count_key_halves(gi_work *work, const gpuimg_array *floats, bool skip_alpha,
                                  int prefix, gpuimg_array **counts)
{
    const binning how = {MAX_BINS, .counts_keys = true, .prefix = prefix};
    return count(work, floats, skip_alpha, how, counts);
}

gpuimg_status gpuimg_histogram(const gpuimg_array *array, const gpuimg_histogram_params *params,
                               gpuimg_array **counts, gpuimg_error *error)
{
    gpuimg_histogram_params ours;
    gi_params_copy(&ours, sizeof ours, params);
    gi_work work = {.device = gi_array_device(array), .error = error};
    return gi_work_end_keeping(&work, gi_histogram(&work, array, &ours, counts), counts);
}
