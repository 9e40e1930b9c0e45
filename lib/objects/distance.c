#include "objects/distance.h"

#include "base/image.h"

#include <float.h>
#include <math.h>

extern const gi_source gi_cl_objects_distance;

/* As in the kernel. */
typedef struct pass {
    int32_t length, row_step;
    float weight, limit, scale;
    int32_t is_whole;
} pass;

typedef struct transform {
    gi_work *work;
    gi_dims grid;
    gi_program *program;
    const gpuimg_array *labels; /* to carry along, or NULL */
    gpuimg_array *squares, *nearest;
} transform;

static gpuimg_status make_results(transform *t)
{
    GI_TRY(gi_dims_array(t->work, t->grid, GPUIMG_F32, &t->squares));
    return t->labels ? gi_dims_array(t->work, t->grid, GPUIMG_U32, &t->nearest) : GPUIMG_OK;
}

static gpuimg_status along_rows(transform *t, const gpuimg_array *image)
{
    gi_work *work = t->work;
    gi_mask sites;
    gpuimg_array *before = NULL;
    gpuimg_array *after = NULL;
    GI_TRY(gi_pack_mask(work, image, t->grid, !t->labels, &sites, NULL));
    GI_TRY(gi_list(work, GPUIMG_U32, sites.word_count, NULL, &before));
    GI_TRY(gi_list(work, GPUIMG_U32, sites.word_count, NULL, &after));
    GI_TRY(make_results(t));
    GI_TRY(GI_LAUNCH(work, t->program, "find_gaps", gi_groups_for(t->program, (size_t)t->grid.rows),
                     GI_ARRAY(sites.words), GI_STRUCT(t->grid), GI_ARRAY(before), GI_ARRAY(after)));
    GI_TRY(GI_LAUNCH(work, t->program, "along_rows", gi_dims_groups(t->program, t->grid),
                     GI_ARRAY(sites.words), GI_ARRAY(before), GI_ARRAY(after), GI_STRUCT(t->grid),
                     GI_ARRAY(t->squares), GI_ARRAY(t->labels), GI_ARRAY(t->nearest)));
    gi_discard(work, sites.words);
    gi_discard(work, before);
    gi_discard(work, after);
    return GPUIMG_OK;
}

static gpuimg_status across_rows(transform *t, pass p)
{
    gi_work *work = t->work;
    const gpuimg_array *squares = t->squares;
    const gpuimg_array *labels = t->nearest;
    const size_t lines =
        gi_layout_pitch(gpuimg_array_layout(squares)) * (size_t)(t->grid.rows / p.length);
    gpuimg_array *marks = NULL;
    gpuimg_array *links = NULL;
    GI_TRY(make_results(t));
    GI_TRY(gi_zeros(work, GPUIMG_U8, lines, &marks));
    GI_TRY(gi_dims_array(work, t->grid, GPUIMG_U32, &links));
    GI_TRY(GI_LAUNCH(work, t->program, "search", gi_dims_groups(t->program, t->grid),
                     GI_ARRAY(squares), GI_ARRAY(labels), GI_STRUCT(t->grid), GI_STRUCT(p),
                     GI_ARRAY(t->squares), GI_ARRAY(t->nearest), GI_ARRAY(marks)));
    GI_TRY(GI_LAUNCH(work, t->program, "envelope", gi_groups_for(t->program, lines),
                     GI_ARRAY(squares), GI_ARRAY(labels), GI_STRUCT(t->grid), GI_STRUCT(p),
                     GI_ARRAY(t->squares), GI_ARRAY(t->nearest), GI_ARRAY(marks), GI_ARRAY(links)));
    gi_discard(work, squares);
    gi_discard(work, labels);
    gi_discard(work, marks);
    gi_discard(work, links);
    return GPUIMG_OK;
}

static gpuimg_status run(transform *t, const gpuimg_array *image, const double spacing[3],
                         double radius)
{
    const gi_dims g = t->grid;
    const double steps[3] = {1, spacing[1] / spacing[0], g.depth > 1 ? spacing[2] / spacing[0] : 1};
    const float weights[3] = {1, (float)(steps[1] * steps[1]), (float)(steps[2] * steps[2])};
    const double longest = fmax(g.width, fmax(g.height * steps[1], g.depth * steps[2]));
    const double reach = radius / spacing[0];
    const float scale = (float)spacing[0];

    /* A length that was converted from another unit may fall just short of a pixel's distance. */
    pass p = {g.height, 1, weights[1], (float)fmin(reach * reach * (1 + 2e-7), FLT_MAX)};
    p.is_whole =
        weights[1] == rintf(weights[1]) && weights[2] == rintf(weights[2]) && longest < 1e6;
    p.scale = g.depth > 1 ? 0 : scale;
    GI_TRY(gi_program_get(t->work, &gi_cl_objects_distance, &t->program, "#define CARRIES %d",
                          t->labels != NULL));
    GI_TRY(along_rows(t, image));
    GI_TRY(across_rows(t, p));
    if (g.depth == 1)
        return GPUIMG_OK;
    return across_rows(t, (pass){g.depth, g.height, weights[2], p.limit, scale, p.is_whole});
}

gpuimg_status gi_distances(gi_work *work, const gpuimg_array *image, gi_dims grid,
                           const double spacing[3], gpuimg_array **distances)
{
    transform t = {work, grid};
    GI_TRY(run(&t, image, spacing, INFINITY));
    *distances = t.squares;
    return GPUIMG_OK;
}

gpuimg_status gi_expand_labels(gi_work *work, const gpuimg_array *labels, gi_dims grid,
                               const double spacing[3], double radius, gpuimg_array **expanded)
{
    transform t = {work, grid, .labels = labels};
    GI_TRY(run(&t, labels, spacing, radius));
    gi_discard(work, t.squares);
    *expanded = t.nearest;
    return GPUIMG_OK;
}
