#include "parallel/parallel.h"

#include "base/size.h"

#include <stdlib.h>

extern const gi_source gi_cl_parallel_scan;

static gpuimg_status read_total(gi_work *work, const gpuimg_array *totals, uint64_t *total)
{
    const size_t count = gpuimg_array_layout(totals)->width;
    uint64_t *parts = malloc(count * sizeof *parts);
    if (!parts)
        return GI_NO_MEMORY(work->error);
    const gpuimg_status status = gi_read(work, totals, 0, count, parts);
    *total = 0;
    for (size_t i = 0; status == GPUIMG_OK && i < count; i++)
        *total += parts[i];
    free(parts);
    return status;
}

gpuimg_status gi_scan(gi_work *work, const gpuimg_array *list, gpuimg_array **sums, uint64_t *total)
{
    const gpuimg_layout *layout = gpuimg_array_layout(list);
    if ((layout->type != GPUIMG_U32 && layout->type != GPUIMG_U64) || layout->height != 1 ||
        layout->channels != 1)
        return GI_FAIL(work->error, GPUIMG_ERROR_USAGE,
                       "a scan takes one row of 32-bit or 64-bit integers");
    gi_program *program = NULL;
    GI_TRY(gi_program_get(work, &gi_cl_parallel_scan, &program, "#define VALUE %s",
                          gi_kernel_type(layout->type)));

    const size_t groups = gi_groups_for(program, gi_divide_up(layout->width, 4));
    gpuimg_array *totals = NULL;
    GI_TRY(gi_list(work, GPUIMG_U64, groups, NULL, &totals));
    GI_TRY(gi_array(work, layout, sums));
    GI_TRY(GI_LAUNCH(work, program, "sum_blocks", groups, GI_ARRAY(list), GI_LONG(layout->width),
                     GI_ARRAY(totals)));
    GI_TRY(GI_LAUNCH(work, program, "scan_blocks", groups, GI_ARRAY(list), GI_LONG(layout->width),
                     GI_ARRAY(totals), GI_ARRAY(*sums)));
    if (total)
        GI_TRY(read_total(work, totals, total));
    gi_discard(work, totals);
    return GPUIMG_OK;
}

gpuimg_status gpuimg_scan(const gpuimg_array *list, gpuimg_array **sums, uint64_t *total,
                          gpuimg_error *error)
{
    gi_work work = {.device = gi_array_device(list), .error = error};
    return gi_work_end_keeping(&work, gi_scan(&work, list, sums, total), sums);
}
