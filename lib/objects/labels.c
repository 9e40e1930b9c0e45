#include "objects/labels.h"

#include "objects/distance.h"
#include "objects/flood.h"
#include "parallel/label.h"
#include "parallel/parallel.h"

extern const gi_source gi_cl_objects_select;

/* Renumbers labels that are all below `limit`, in place. */
static gpuimg_status select_labels(gi_work *work, gpuimg_array *labels, gi_dims grid, size_t limit,
                                   const gi_labelling *how, size_t *count)
{
    const size_t words = ((size_t)grid.width / 32 + 1) * (size_t)grid.rows;
    gi_program *program = NULL;
    gpuimg_array *tallies = NULL;
    gpuimg_array *firsts = NULL;
    gpuimg_array *counts = NULL;
    gpuimg_array *earlier = NULL;
    uint64_t total = 0;
    GI_TRY(gi_program_get(work, &gi_cl_objects_select, &program, "%s", ""));
    GI_TRY(gi_zeros(work, GPUIMG_U64, limit, &tallies));
    GI_TRY(gi_zeros(work, GPUIMG_U32, words, &firsts));
    GI_TRY(gi_zeros(work, GPUIMG_U32, words, &counts));
    GI_TRY(GI_LAUNCH(work, program, "tally_labels", gi_dims_groups(program, grid), GI_ARRAY(labels),
                     GI_STRUCT(grid), GI_ARRAY(tallies)));
    GI_TRY(GI_LAUNCH(work, program, "mark_firsts", gi_groups_for(program, limit), GI_ARRAY(tallies),
                     GI_LONG(limit), GI_SCALAR(uint32_t, how->min_size),
                     GI_SCALAR(uint32_t, how->max_size), GI_INT(!how->clears_border),
                     GI_ARRAY(firsts), GI_ARRAY(counts)));
    GI_TRY(gi_scan(work, counts, &earlier, &total));
    GI_TRY(GI_LAUNCH(work, program, "renumber", gi_dims_groups(program, grid), GI_ARRAY(labels),
                     GI_STRUCT(grid), GI_ARRAY(tallies), GI_ARRAY(firsts), GI_ARRAY(earlier)));
    gi_discard(work, tallies);
    gi_discard(work, firsts);
    gi_discard(work, counts);
    gi_discard(work, earlier);
    *count = total;
    return GPUIMG_OK;
}

static gpuimg_status split(gi_work *work, const gpuimg_array *image, gi_dims grid,
                           const gi_labelling *how, gpuimg_array **labels)
{
    const gi_flood_params params = {GI_FROM_PEAKS, how->corners, .height = how->split_height,
                                    .spacing = how->spacing};
    gpuimg_array *distances = NULL;
    GI_TRY(gi_flood_reserve(work, grid));
    GI_TRY(gi_distances(work, image, grid, how->spacing, &distances));
    return gi_flood(work, distances, grid, &params, labels);
}

gpuimg_status gi_find_objects(gi_work *work, const gpuimg_array *image, gi_dims grid,
                              const gi_labelling *how, gpuimg_array **labels, size_t *count)
{
    if (how->splits) {
        GI_TRY(split(work, image, grid, how, labels));
        GI_TRY(select_labels(work, *labels, grid, gi_flood_label_limit(grid), how, count));
    } else {
        gi_mask mask;
        GI_TRY(gi_pack_mask(work, image, grid, false, &mask, NULL));
        GI_TRY(gi_label_mask(work, &mask, how->corners, labels, NULL, count));
        gi_discard(work, mask.words);
        if (how->min_size > 1 || how->max_size < INT32_MAX || how->clears_border)
            GI_TRY(select_labels(work, *labels, grid, *count + 1, how, count));
    }
    if (how->expansion > 0) {
        const gpuimg_array *narrow = *labels;
        GI_TRY(gi_expand_labels(work, narrow, grid, how->spacing, how->expansion, labels));
        gi_discard(work, narrow);
    }
    return GPUIMG_OK;
}
