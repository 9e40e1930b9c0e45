#include "iris/stages.h"

#include "base/image.h"
#include "parallel/label.h"

#include <math.h>

extern const gi_source gi_cl_iris_stages;

enum {
    INVERTED,
    THRESHOLDED,
    DILATED,
    ERODED,
    OBJECTS,
    PUPIL,
    KURTOSIS,
    ARCS,
    ANNULUS,
    STAGES,
};

/* As in the kernel. */
typedef struct kernel_stage {
    int64_t picture_stride;
    int32_t columns, rows;
    int32_t stride, width, height;
    int32_t first_row;
    int32_t level;
    int32_t value;
    gi_oval pupil, limbus;
    gi_oval guess;
    float first, step;
    float roll;
} kernel_stage;

typedef struct showing {
    const char *kernel;
    const gpuimg_array *source;
    kernel_stage stage;
} showing;

size_t gi_stage_count(const gi_detection *detection)
{
    if (detection->kurtosis)
        return STAGES;
    return detection->blobs.masks.words ? PUPIL : 0;
}

const char *gi_stage_name(size_t stage)
{
    static const char *const names[] = {
        "1a-inverted", "1b-thresholded", "1c-dilated", "1d-eroded",  "1e-objects",
        "1f-pupil",    "2a-kurtosis",    "2b-arcs",    "2c-annulus",
    };
    return names[stage];
}

/* Without a pupil, it is the first. */
static const gi_blob *nearest_blob(const gi_blobs *blobs, gi_oval pupil)
{
    const gi_blob *nearest = blobs->items;
    float least = INFINITY;
    for (size_t i = 0; i < blobs->count && pupil.r > 0; i++) {
        const gi_oval o = blobs->items[i].oval;
        const float distance = hypotf(o.x - pupil.x, o.y - pupil.y) + fabsf(o.r - pupil.r);
        nearest = distance < least ? &blobs->items[i] : nearest;
        least = fminf(distance, least);
    }
    return nearest;
}

/* Of the thresholds, the one that gave the pupil is shown. */
static gpuimg_status show_blobs(gi_work *work, const gi_detection *detection, size_t stage,
                                showing *s)
{
    const gi_blobs *blobs = &detection->blobs;
    const gi_blob *blob = nearest_blob(blobs, gi_oval_of(detection->pupil.rim.ellipse));
    s->stage.width = (int32_t)gpuimg_array_layout(blobs->inverted)->width;
    s->stage.height = (int32_t)gpuimg_array_layout(blobs->inverted)->height;
    s->stage.level = blobs->level;
    if (stage < OBJECTS) {
        const gpuimg_array *sources[] = {blobs->inverted, blobs->depths, blobs->dilated,
                                         blobs->eroded};
        s->kernel = "show_level";
        s->source = sources[stage];
        s->stage.value = stage == INVERTED ? -1 : blob->mask;
        return GPUIMG_OK;
    }
    gpuimg_array *labels = NULL;
    GI_TRY(gi_label_mask(work, &blobs->masks, false, &labels, NULL, NULL));
    s->kernel = "show_objects";
    s->source = labels;
    s->stage.first_row = blob->mask * (s->stage.height + 1);
    s->stage.value = stage == OBJECTS ? -1 : (int32_t)blob->object;
    return GPUIMG_OK;
}

static void show_strip(const gi_detection *detection, size_t stage, showing *s)
{
    const gi_search *search = detection->limbus.search;
    const gi_search_params *params = &search->params;
    s->kernel = "show_strip";
    s->source = detection->kurtosis;
    s->stage.width = (int32_t)gpuimg_array_layout(s->source)->width;
    s->stage.height = params->rays;
    s->stage.first_row = (int32_t)detection->strip * params->rays;
    s->stage.value = stage == KURTOSIS ? -1 : 0;
    s->stage.guess = detection->guess;
    s->stage.first = (float)(search->first * exp(-GI_MARGIN * params->step));
    s->stage.roll = detection->limbus.roll;
    s->stage.step = (float)params->step;
}

gpuimg_status gi_draw_stage(gi_work *work, const gi_pyramid *pyramid, const gi_detection *detection,
                            bool is_eye, size_t stage, gpuimg_array **picture)
{
    const gpuimg_layout out = {pyramid->region.width, pyramid->region.height, 3, GPUIMG_U8};
    showing s = {
        .stage = {(int64_t)gi_layout_stride(&out), (int32_t)out.width, (int32_t)out.height}};
    if (stage < KURTOSIS)
        GI_TRY(show_blobs(work, detection, stage, &s));
    else
        show_strip(detection, stage, &s);
    const gpuimg_layout *in = gpuimg_array_layout(s.source);
    s.stage.stride = (int32_t)gi_layout_pitch(in);
    if (is_eye && (stage == PUPIL || stage == ANNULUS))
        s.stage.pupil = gi_oval_of(detection->pupil.rim.ellipse);
    if (is_eye && stage == ANNULUS)
        s.stage.limbus = detection->limbus.oval;

    gi_program *program = NULL;
    GI_TRY(gi_program_get(work, &gi_cl_iris_stages, &program, "%s", ""));
    GI_TRY(gi_array(work, &out, picture));
    return GI_LAUNCH(work, program, s.kernel, gi_groups_for(program, out.width * out.height),
                     GI_ARRAY(s.source), GI_STRUCT(s.stage), GI_ARRAY(*picture));
}
