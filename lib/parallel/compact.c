#include "parallel/parallel.h"

#include "parallel/samples.h"

extern const gi_source gi_cl_parallel_compact;

gpuimg_status gi_compact(gi_work *work, const gpuimg_array *array,
                         const gpuimg_compact_params *params, gpuimg_array **indices)
{
    *indices = NULL;
    gi_extent extent;
    GI_TRY(gi_extent_of(array, params->skip_alpha, &extent, work->error));
    gi_program *program = NULL;
    GI_TRY(gi_program_get(work, &gi_cl_parallel_compact, &program, "#define SAMPLE %s",
                          gi_kernel_type(gpuimg_array_layout(array)->type)));

    const float low = gi_float_from(params->low);
    const float high = gi_float_to(params->high);
    const size_t groups = gi_groups_for(program, (size_t)extent.vectors);
    gpuimg_array *counts = NULL;
    GI_TRY(gi_list(work, GPUIMG_U64, groups, NULL, &counts));
    GI_TRY(GI_LAUNCH(work, program, "count_kept", groups, GI_ARRAY(array), GI_STRUCT(extent),
                     GI_FLOAT(low), GI_FLOAT(high), GI_ARRAY(counts)));

    gpuimg_array *starts = NULL;
    uint64_t total = 0;
    GI_TRY(gi_scan(work, counts, &starts, &total));
    if (total == 0)
        return GPUIMG_OK;
    GI_TRY(gi_list(work, GPUIMG_U64, total, NULL, indices));
    return GI_LAUNCH(work, program, "write_kept", groups, GI_ARRAY(array), GI_STRUCT(extent),
                     GI_FLOAT(low), GI_FLOAT(high), GI_ARRAY(starts), GI_ARRAY(*indices));
}

gpuimg_status gpuimg_compact(const gpuimg_array *array, const gpuimg_compact_params *params,
                             gpuimg_array **indices, gpuimg_error *error)
{
    gpuimg_compact_params ours;
    gi_params_copy(&ours, sizeof ours, params);
    gi_work work = {.device = gi_array_device(array), .error = error};
    return gi_work_end_keeping(&work, gi_compact(&work, array, &ours, indices), indices);
}
