#include "iris/blobs.h"

#include "base/image.h"
#include "base/size.h"
#include "parallel/label.h"

#include <gpuimg/parallel.h>

#include <math.h>
#include <stdlib.h>

extern const gi_source gi_cl_iris_blobs;

enum {
    MIN_AREA = 8,
    SHORTLIST = 256,
};

/* As in the kernel. */
typedef struct threshold_ladder {
    float white, scale;
    float thresholds[GI_THRESHOLDS];
} threshold_ladder;

/* A dark iris is little brighter than its pupil. */
static const float usual_rungs[GI_THRESHOLDS] = {0.62F, 0.52F, 0.43F, 0.36F, 0.30F, 0.25F,
                                                 0.20F, 0.16F, 0.12F, 0.09F, 0.06F, 0.03F};

const float gi_other_rungs[GI_THRESHOLDS] = {0.85F,  0.77F, 0.69F,  0.57F,  0.47F,  0.39F,
                                             0.275F, 0.18F, 0.105F, 0.075F, 0.045F, 0.018F};

static gpuimg_layout bytes_of(gi_level level)
{
    return (gpuimg_layout){(size_t)level.width, (size_t)level.height, 1, GPUIMG_U8, UINT8_MAX};
}

static gpuimg_status threshold(gi_work *work, gi_program *program, const gi_pyramid *pyramid,
                               const gi_blob_plan *plan, gi_blobs *blobs)
{
    const gi_level level = pyramid->shape.levels[blobs->level];
    const gpuimg_layout layout = bytes_of(level);
    threshold_ladder l = {(float)pyramid->white, (float)(1 / (pyramid->white - pyramid->black))};
    for (size_t i = 0; i < GI_THRESHOLDS; i++)
        l.thresholds[i] = (1 - plan->rungs[i]) * (1 - plan->rungs[i]);
    if (plan->keeps_stages)
        GI_TRY(gi_array(work, &layout, &blobs->inverted));
    GI_TRY(gi_array(work, &layout, &blobs->depths));
    return GI_LAUNCH(
        work, program, "threshold", gi_groups_for(program, layout.width * layout.height),
        GI_ARRAY(pyramid->values), GI_STRUCT(level), GI_STRUCT(l), GI_ARRAY(blobs->inverted),
        GI_ARRAY(blobs->depths), GI_INT(gi_layout_stride(&layout)));
}

static gpuimg_status stack_masks(gi_work *work, gi_program *program, gi_blobs *blobs)
{
    const gpuimg_layout *layout = gpuimg_array_layout(blobs->eroded);
    const int32_t rows = GI_THRESHOLDS * ((int32_t)layout->height + 1);
    GI_TRY(gi_make_mask(work, (gi_dims){(int32_t)layout->width, rows, 1, rows}, &blobs->masks));
    return GI_LAUNCH(work, program, "stack_masks",
                     gi_groups_for(program, blobs->masks.word_count / GI_THRESHOLDS),
                     GI_ARRAY(blobs->eroded), GI_INT(gi_layout_stride(layout)),
                     GI_INT(layout->width), GI_INT(layout->height), GI_ARRAY(blobs->masks.words));
}

/* An object is like a pupil if it fills the ellipse that has its moments, and that is round. */
static gi_blob blob_of(const gpuimg_object *o, int level, size_t mask_rows)
{
    const double area = (double)o->area;
    const double x = (double)o->x / area;
    const double y = (double)o->y / area;
    const double xx = (double)o->xx / area - x * x + 1.0 / 12;
    const double yy = (double)o->yy / area - y * y + 1.0 / 12;
    const double xy = (double)o->xy / area - x * y;
    const double spread = sqrt((xx - yy) * (xx - yy) + 4 * xy * xy);
    const double longer = sqrt(2 * (xx + yy + spread));
    const double shorter = sqrt(2 * (xx + yy - spread));
    const double fill = area / (M_PI * longer * shorter);

    /* Holes make the moments too large, and lashes the box. */
    const double box = (double)(o->right - o->left + 1) * (double)(o->bottom - o->top + 1);
    const double radius = fmin(sqrt(longer * shorter), sqrt(box) / 2);
    const size_t mask = o->top / mask_rows;
    const double scale = ldexp(1, level);
    const double slant = fmin((longer - shorter) / (longer + shorter), 0.25) / (spread + 1e-9);
    return (gi_blob){
        .oval = {(float)((x + 0.5) * scale - 0.5),
                 (float)((y - (double)(mask * mask_rows) + 0.5) * scale - 0.5),
                 (float)(radius * scale)},
        .wide = (float)(slant * (xx - yy)),
        .skew = (float)(slant * 2 * xy),
        .score = fill * fill * pow(shorter / longer, 1.5) * radius / (radius + 3),
        .mask = (int)mask,
    };
}

static int by_score(const void *left, const void *right)
{
    const gi_blob *a = left;
    const gi_blob *b = right;
    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    return a->object < b->object ? -1 : 1;
}

/* A pupil shows at several thresholds. The best of them stands for all, and gains by the others. */
static void keep_best(gi_blob *all, size_t count, gi_blobs *blobs)
{
    qsort(all, count, sizeof *all, by_score);
    size_t distinct = 0;
    for (size_t i = 0; i < gi_min(count, SHORTLIST); i++) {
        size_t k = 0;
        while (k < distinct && !gi_ovals_agree(all[k].oval, all[i].oval, 0.25))
            k++;
        if (k < distinct)
            all[k].score += all[i].score * 0.5;
        else
            all[distinct++] = all[i];
    }
    qsort(all, distinct, sizeof *all, by_score);
    for (blobs->count = 0; blobs->count < gi_min(distinct, GI_MAX_BLOBS); blobs->count++)
        blobs->items[blobs->count] = all[blobs->count];
}

static gpuimg_status pick(gi_work *work, gpuimg_array *list, gi_radii radii, gi_blobs *blobs)
{
    gpuimg_image view;
    GI_TRY(gpuimg_array_view(list, &view, work->error));
    const gpuimg_object *objects = view.data;
    const size_t count = view.layout.width / GPUIMG_OBJECT_WORDS;
    gi_blob *all = malloc(count * sizeof *all);
    if (!all)
        return GI_NO_MEMORY(work->error);

    const size_t mask_rows = (size_t)blobs->masks.grid.rows / GI_THRESHOLDS;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (objects[i].area < MIN_AREA)
            continue;
        gi_blob blob = blob_of(&objects[i], blobs->level, mask_rows);
        blob.object = (uint32_t)i + 1;
        if (gi_is_within(radii, blob.oval))
            all[kept++] = blob;
    }
    keep_best(all, kept, blobs);
    free(all);
    return GPUIMG_OK;
}

gpuimg_status gi_plan_blobs(gi_work *work, const gi_pyramid *pyramid, int level, double closing,
                            gi_blob_plan *plan)
{
    const gpuimg_layout layout = bytes_of(pyramid->shape.levels[level]);
    const gi_element square = {GI_SQUARE, .radius = closing};
    plan->level = level;
    plan->rungs = usual_rungs;
    GI_TRY(gi_filter_plan(work, &square, GI_DILATE, &layout, &plan->dilation));
    return gi_filter_plan(work, &square, GI_ERODE, &layout, &plan->erosion);
}

gpuimg_status gi_find_blobs(gi_work *work, const gi_blob_plan *plan, const gi_pyramid *pyramid,
                            gi_radii radii, gi_blobs *blobs)
{
    *blobs = (gi_blobs){.level = plan->level};
    gi_program *program = NULL;
    GI_TRY(gi_program_get(work, &gi_cl_iris_blobs, &program, "%s", ""));
    GI_TRY(threshold(work, program, pyramid, plan, blobs));
    GI_TRY(gi_filter_apply(work, &plan->dilation, blobs->depths, &blobs->dilated));
    GI_TRY(gi_filter_apply(work, &plan->erosion, blobs->dilated, &blobs->eroded));
    GI_TRY(stack_masks(work, program, blobs));

    gpuimg_array *objects = NULL;
    GI_TRY(gi_label_mask(work, &blobs->masks, false, NULL, &objects, NULL));
    return objects ? pick(work, objects, radii, blobs) : GPUIMG_OK;
}
