#include "parallel/label.h"

#include "base/image.h"
#include "base/size.h"
#include "parallel/parallel.h"

extern const gi_source gi_cl_parallel_label;

/* The runs of a mask, as kernels/parallel/label.cl describes them. */
typedef struct forest {
    const gi_mask *mask;
    gi_program *program;
    gpuimg_array *earlier; /* for each word */
    gpuimg_array *roots;   /* for each run */
    gpuimg_array *numbers; /* for each root; NULL if runs are joined to the outside */
    size_t objects;
} forest;

#define FOREST(f) \
    GI_ARRAY((f)->mask->words), GI_ARRAY((f)->earlier), GI_ARRAY((f)->roots), GI_ARRAY((f)->numbers)

static gpuimg_status grow_forest(gi_work *work, bool corners, bool joins_outside, forest *f)
{
    const gi_mask *mask = f->mask;
    gpuimg_array *counts = NULL;
    uint64_t total = 0;
    GI_TRY(gi_program_get(work, &gi_cl_parallel_label, &f->program, "%s", ""));
    const size_t groups = gi_groups_for(f->program, mask->word_count);
    GI_TRY(gi_list(work, GPUIMG_U32, mask->word_count, NULL, &counts));
    GI_TRY(GI_LAUNCH(work, f->program, "count_runs", groups, GI_ARRAY(mask->words),
                     GI_LONG(mask->word_count), GI_ARRAY(counts)));
    GI_TRY(gi_scan(work, counts, &f->earlier, &total));
    gi_discard(work, counts);

    const size_t runs = total + 1;
    gpuimg_array *links = NULL;
    gpuimg_array *is_root = NULL;
    GI_TRY(gi_zeros(work, GPUIMG_U32, runs, &links));
    GI_TRY(gi_list(work, GPUIMG_U32, runs, NULL, &is_root));
    GI_TRY(gi_list(work, GPUIMG_U32, runs, NULL, &f->roots));
    GI_TRY(GI_LAUNCH(work, f->program, "join_runs", groups, GI_ARRAY(mask->words),
                     GI_ARRAY(f->earlier), GI_STRUCT(mask->grid), GI_INT(corners),
                     GI_INT(joins_outside), GI_ARRAY(links)));
    GI_TRY(GI_LAUNCH(work, f->program, "find_roots", gi_groups_for(f->program, runs),
                     GI_ARRAY(links), GI_LONG(runs), GI_ARRAY(f->roots), GI_ARRAY(is_root)));
    gi_discard(work, links);

    /* The outside is the first root, so the objects are numbered from 1. */
    if (!joins_outside) {
        GI_TRY(gi_scan(work, is_root, &f->numbers, &total));
        f->objects = total - 1;
    }
    gi_discard(work, is_root);
    return GPUIMG_OK;
}

static void discard_forest(gi_work *work, const forest *f)
{
    gi_discard(work, f->earlier);
    gi_discard(work, f->roots);
    gi_discard(work, f->numbers);
}

static gpuimg_status paint(gi_work *work, const forest *f, uint32_t ground, gpuimg_array *image)
{
    return GI_LAUNCH(work, f->program, "paint", gi_dims_groups(f->program, f->mask->grid),
                     FOREST(f), GI_SCALAR(uint32_t, ground), GI_ARRAY(image),
                     GI_STRUCT(f->mask->grid), GI_INT(gpuimg_array_layout(image)->type));
}

gpuimg_status gi_fill_holes(gi_work *work, const gi_mask *background, bool corners, uint32_t white,
                            gpuimg_array *result)
{
    forest f = {background};
    GI_TRY(grow_forest(work, corners, true, &f));
    GI_TRY(paint(work, &f, white, result));
    discard_forest(work, &f);
    return GPUIMG_OK;
}

static gpuimg_status check_size(size_t width, size_t height, gpuimg_error *error)
{
    const double longer = (double)gi_max(width, height);
    const double pixels = (double)width * (double)height;
    if (pixels > 0x1p32 || pixels * longer * longer > 3 * 0x1p64)
        return GI_FAIL(error, GPUIMG_ERROR_INPUT, "a mask of %zux%zu is too large to label", width,
                       height);
    return GPUIMG_OK;
}

static gpuimg_status measure(gi_work *work, const forest *f, gpuimg_array **objects)
{
    GI_TRY(gi_zeros(work, GPUIMG_U64, f->objects * GPUIMG_OBJECT_WORDS, objects));
    GI_TRY(GI_LAUNCH(work, f->program, "grow_objects",
                     gi_groups_for(f->program, f->mask->word_count), FOREST(f),
                     GI_STRUCT(f->mask->grid), GI_ARRAY(*objects)));
    return GI_LAUNCH(work, f->program, "finish_objects", gi_groups_for(f->program, f->objects),
                     GI_ARRAY(*objects), GI_LONG(f->objects));
}

gpuimg_status gi_label_mask(gi_work *work, const gi_mask *mask, bool corners, gpuimg_array **labels,
                            gpuimg_array **objects, size_t *count)
{
    forest f = {mask};
    if (objects)
        GI_TRY(check_size((size_t)mask->grid.width, (size_t)mask->grid.height, work->error));
    GI_TRY(grow_forest(work, corners, false, &f));
    if (count)
        *count = f.objects;
    if (objects)
        *objects = NULL;
    if (objects && f.objects > 0)
        GI_TRY(measure(work, &f, objects));
    if (labels) {
        GI_TRY(gi_dims_array(work, mask->grid, GPUIMG_U32, labels));
        GI_TRY(paint(work, &f, 0, *labels));
    }
    discard_forest(work, &f);
    return GPUIMG_OK;
}

static gpuimg_status label_image(gi_work *work, const gpuimg_array *mask, bool corners,
                                 gpuimg_array **labels, gpuimg_array **objects)
{
    const gpuimg_layout *layout = gpuimg_array_layout(mask);
    if (layout->type != GPUIMG_U8 || layout->channels != 1)
        return GI_FAIL(work->error, GPUIMG_ERROR_USAGE, "labelling takes an 8-bit grey mask");
    GI_TRY(check_size(layout->width, layout->height, work->error));
    const int32_t height = (int32_t)layout->height;
    gi_mask packed;
    GI_TRY(gi_pack_mask(work, mask, (gi_dims){(int32_t)layout->width, height, 1, height}, false,
                        &packed, NULL));
    return gi_label_mask(work, &packed, corners, labels, objects, NULL);
}

gpuimg_status gpuimg_label(const gpuimg_array *mask, const gpuimg_label_params *params,
                           gpuimg_array **labels, gpuimg_array **objects, gpuimg_error *error)
{
    gpuimg_label_params ours;
    gi_params_copy(&ours, sizeof ours, params);
    gi_work work = {.device = gi_array_device(mask), .error = error};
    const gpuimg_status status = label_image(&work, mask, !ours.four_connected, labels, objects);
    if (labels)
        *labels = status == GPUIMG_OK ? gpuimg_array_retain(*labels) : NULL;
    if (objects)
        *objects = status == GPUIMG_OK ? gpuimg_array_retain(*objects) : NULL;
    return gi_work_end(&work, status);
}
