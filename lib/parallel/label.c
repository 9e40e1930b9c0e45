#include "parallel/parallel.h"

#include "base/image.h"
#include "base/size.h"

extern const gi_source gi_cl_parallel_label;

/* The runs of a mask, as kernels/parallel/label.cl describes them. */
typedef struct forest {
    gi_program *program;
    size_t pitch;
    size_t count;
    gpuimg_array *runs;    /* NULL if there is none */
    gpuimg_array *roots;   /* for each run */
    gpuimg_array *numbers; /* for each root */
    uint64_t objects;
} forest;

#define FOREST(f)                                                                        \
    GI_ARRAY((f)->runs), GI_LONG((f)->count), GI_LONG((f)->pitch), GI_ARRAY((f)->roots), \
        GI_ARRAY((f)->numbers)

static gpuimg_status check(const gpuimg_layout *layout, gpuimg_error *error)
{
    if (layout->type != GPUIMG_U8 || layout->channels != 1)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "labelling takes an 8-bit grey mask");
    const double longer = (double)gi_max(layout->width, layout->height);
    const double pixels = (double)layout->width * (double)layout->height;
    if (pixels > 0x1p32 || pixels * longer * longer > 3 * 0x1p64)
        return GI_FAIL(error, GPUIMG_ERROR_INPUT, "a mask of %zux%zu is too large to label",
                       layout->width, layout->height);
    return GPUIMG_OK;
}

static gpuimg_status find_runs(gi_work *work, const gpuimg_array *mask, forest *f)
{
    const gpuimg_layout *layout = gpuimg_array_layout(mask);
    const gpuimg_layout wider = {f->pitch, layout->height, 1, GPUIMG_U8};
    gpuimg_array *edges = NULL;
    GI_TRY(gi_array(work, &wider, &edges));
    GI_TRY(GI_LAUNCH(work, f->program, "mark_edges",
                     gi_min(layout->height, gi_busy_groups(work->device)), GI_ARRAY(mask),
                     GI_LONG(gi_layout_stride(layout)), GI_LONG(layout->width),
                     GI_LONG(layout->height), GI_ARRAY(edges), GI_LONG(gi_layout_stride(&wider))));
    GI_TRY(gi_compact(work, edges, GPUIMG_COMPACT_PARAMS(.low = 1, .high = 255), &f->runs));
    gi_discard(work, edges);
    f->count = f->runs ? gpuimg_array_layout(f->runs)->width / 2 : 0;
    return GPUIMG_OK;
}

static gpuimg_status number_objects(gi_work *work, bool corners_touch, forest *f)
{
    const size_t groups = gi_groups_for(f->program, f->count);
    gpuimg_array *links = NULL;
    gpuimg_array *is_root = NULL;
    GI_TRY(gi_list(work, GPUIMG_U32, f->count, NULL, &links));
    GI_TRY(gi_list(work, GPUIMG_U32, f->count, NULL, &is_root));
    GI_TRY(gi_list(work, GPUIMG_U32, f->count, NULL, &f->roots));
    GI_TRY(gi_zero(work, links));
    GI_TRY(GI_LAUNCH(work, f->program, "join_runs", groups, GI_ARRAY(f->runs), GI_LONG(f->count),
                     GI_LONG(f->pitch), GI_INT(corners_touch), GI_ARRAY(links)));
    GI_TRY(GI_LAUNCH(work, f->program, "find_roots", groups, GI_ARRAY(links), GI_LONG(f->count),
                     GI_ARRAY(f->roots), GI_ARRAY(is_root)));
    gi_discard(work, links);
    GI_TRY(gi_scan(work, is_root, &f->numbers, &f->objects));
    gi_discard(work, is_root);
    return GPUIMG_OK;
}

static gpuimg_status measure(gi_work *work, const forest *f, gpuimg_array **objects)
{
    const size_t groups = gi_groups_for(f->program, f->count);
    GI_TRY(gi_list(work, GPUIMG_U64, f->objects * GPUIMG_OBJECT_WORDS, NULL, objects));
    GI_TRY(GI_LAUNCH(work, f->program, "start_objects", groups, FOREST(f), GI_ARRAY(*objects)));
    return GI_LAUNCH(work, f->program, "grow_objects", groups, FOREST(f), GI_ARRAY(*objects));
}

static gpuimg_status paint(gi_work *work, const forest *f, size_t height, gpuimg_array **labels)
{
    const gpuimg_layout layout = {f->pitch - 1, height, 1, GPUIMG_U32};
    GI_TRY(gi_array(work, &layout, labels));
    return GI_LAUNCH(work, f->program, "paint", gi_min(height, gi_busy_groups(work->device)),
                     FOREST(f), GI_ARRAY(*labels), GI_LONG(gi_layout_pitch(&layout)),
                     GI_LONG(height));
}

gpuimg_status gi_label(gi_work *work, const gpuimg_array *mask, const gpuimg_label_params *params,
                       gpuimg_array **labels, gpuimg_array **objects)
{
    const gpuimg_layout *layout = gpuimg_array_layout(mask);
    GI_TRY(check(layout, work->error));
    forest f = {.pitch = layout->width + 1};
    GI_TRY(gi_program_get(work, &gi_cl_parallel_label, &f.program, "%s", ""));
    GI_TRY(find_runs(work, mask, &f));
    if (f.runs)
        GI_TRY(number_objects(work, !params->four_connected, &f));
    if (objects)
        *objects = NULL;
    if (objects && f.runs)
        GI_TRY(measure(work, &f, objects));
    if (labels)
        GI_TRY(paint(work, &f, layout->height, labels));
    gi_discard(work, f.runs);
    gi_discard(work, f.roots);
    gi_discard(work, f.numbers);
    return GPUIMG_OK;
}

gpuimg_status gpuimg_label(const gpuimg_array *mask, const gpuimg_label_params *params,
                           gpuimg_array **labels, gpuimg_array **objects, gpuimg_error *error)
{
    gpuimg_label_params ours;
    gi_params_copy(&ours, sizeof ours, params);
    gi_work work = {.device = gi_array_device(mask), .error = error};
    const gpuimg_status status = gi_label(&work, mask, &ours, labels, objects);
    if (labels)
        *labels = status == GPUIMG_OK ? gpuimg_array_retain(*labels) : NULL;
    if (objects)
        *objects = status == GPUIMG_OK ? gpuimg_array_retain(*objects) : NULL;
    return gi_work_end(&work, status);
}
