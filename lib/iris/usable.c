#include "iris/usable.h"

#include "parallel/parallel.h"
#include "parallel/reduce.h"

#include <math.h>

extern const gi_source gi_cl_iris_usable;

enum {
    PATCH_SIDE = 144, /* these two as in kernels/iris/eye.cl */
    PATCH_RADIUS = 64,
    IRIS_SHADE = 85, /* in the patch, where the pupil is black */
};

/* As in the kernel. */
typedef struct limits {
    int32_t darkest, brightest;
    int32_t groove, faint_groove;
} limits;

static const gpuimg_layout patch = {PATCH_SIDE, PATCH_SIDE, 1, GPUIMG_U8, UINT8_MAX};

gpuimg_status gi_plan_usable(gi_work *work, gi_usable_plan *plan)
{
    const gi_element lash = {GI_SQUARE, .radius = 2};
    const gi_element rim = {GI_SQUARE, .radius = 1};
    GI_TRY(gi_filter_plan(work, &lash, GI_DILATE, &patch, &plan->dilation));
    GI_TRY(gi_filter_plan(work, &lash, GI_ERODE, &patch, &plan->erosion));
    GI_TRY(gi_filter_plan(work, &rim, GI_ERODE, &patch, &plan->rim));
    return gi_plan_lids(work, &plan->lids);
}

/* Shade 0 marks what is not exposed. */
static double quantile(const uint64_t *counts, double fraction)
{
    double rest = 0;
    for (int i = 1; i < 256; i++)
        rest += fraction * (double)counts[i];
    int shade = 1;
    for (; shade < 255 && rest > (double)counts[shade]; shade++)
        rest -= (double)counts[shade];
    return shade;
}

/* What stands out from the iris by several deviations, and by a good part of its contrast. */
static gpuimg_status choose_limits(gi_work *work, const gpuimg_array *exposed, double peak,
                                   limits *l)
{
    gpuimg_array *list = NULL;
    uint64_t counts[256];
    GI_TRY(gi_histogram(work, exposed, GPUIMG_HISTOGRAM_PARAMS(.bins = 256), &list));
    GI_TRY(gi_read(work, list, 0, 256, counts));
    const double median = quantile(counts, 0.5);
    const double deviation = (quantile(counts, 0.75) - quantile(counts, 0.25)) / 1.35;
    const double to_glint = fmin(0.4 * median, 0.75 * (peak - median));
    *l = (limits){
        .darkest = (int32_t)(median - fmax(3 * deviation, 0.5 * median)),
        .brightest = (int32_t)fmin(median + fmax(2.8 * deviation, to_glint), 254),
        .groove = (int32_t)fmax(3 * deviation, 0.25 * median),
        .faint_groove = (int32_t)fmax(0.11 * median, deviation),
    };
    return GPUIMG_OK;
}

/* A shade is (value - black) * scale. */
static gpuimg_status find_flaws(gi_work *work, const gi_usable_plan *plan,
                                const gi_pyramid *pyramid, double black, double scale,
                                gi_usable *usable)
{
    gi_program *program = NULL;
    GI_TRY(gi_program_get(work, &gi_cl_iris_usable, &program, "%s", ""));
    const size_t groups = gi_groups_for(program, patch.width * patch.height);
    gpuimg_array *shades = NULL;
    gpuimg_array *exposed = NULL;
    gpuimg_array *clear = NULL;
    GI_TRY(gi_array(work, &patch, &shades));
    GI_TRY(gi_array(work, &patch, &exposed));
    GI_TRY(gi_array(work, &patch, &clear));
    GI_TRY(GI_LAUNCH(work, program, "sample_patch", groups, GI_ARRAY(pyramid->values),
                     GI_ARRAY(pyramid->shape_list), GI_STRUCT(usable->eye), GI_FLOAT(black),
                     GI_FLOAT(scale / 255), GI_ARRAY(shades), GI_ARRAY(exposed)));

    gpuimg_array *closed = NULL;
    limits l;
    GI_TRY(gi_filter_apply(work, &plan->dilation, shades, &closed));
    GI_TRY(gi_filter_apply(work, &plan->erosion, closed, &closed));
    GI_TRY(choose_limits(work, exposed, (pyramid->peak - black) * scale, &l));
    GI_TRY(GI_LAUNCH(work, program, "find_flaws", groups, GI_ARRAY(shades), GI_ARRAY(closed),
                     GI_STRUCT(usable->eye), GI_STRUCT(l), GI_ARRAY(exposed), GI_ARRAY(clear)));
    GI_TRY(gi_filter_apply(work, &plan->rim, clear, &usable->clear));

    gi_totals totals;
    GI_TRY(gi_total(work, &(gi_terms){exposed, usable->clear}, GI_WANT(GI_PRODUCTS), &totals));
    const double ratio = usable->eye.pupil.r / usable->eye.limbus.r;
    const double area = M_PI * PATCH_RADIUS * PATCH_RADIUS * (1 - ratio * ratio);
    usable->fraction = fmin((double)totals.sums[GI_PRODUCTS] / area, 1);
    return GPUIMG_OK;
}

gpuimg_status gi_find_usable(gi_work *work, const gi_usable_plan *plan, const gi_pyramid *pyramid,
                             const gi_rim *pupil, const gi_outline *limbus, gi_usable *usable)
{
    *usable = (gi_usable){{gi_oval_of(pupil->ellipse), limbus->oval}};
    const double range = pyramid->peak - pyramid->black;
    const double minimum = (pyramid->white - pyramid->black) / 10;
    const double contrast =
        fmax(limbus->grey * range - pupil->inner * (pyramid->white - pyramid->black), minimum);
    const double black = pyramid->black + limbus->grey * range - contrast;
    GI_TRY(gi_find_lids(work, &plan->lids, pyramid, limbus, contrast, &usable->eye));
    return find_flaws(work, plan, pyramid, black, IRIS_SHADE / contrast, usable);
}
