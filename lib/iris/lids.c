#include "iris/lids.h"

#include "base/size.h"

#include <math.h>

extern const gi_source gi_cl_iris_lids;

enum {
    TILTS = 9,
    BENDS = 5,
    CURVES = TILTS * BENDS,
    ROWS = 48,
    SPANS = 64,
};

/* As in the kernel. */
typedef struct sheet_shape {
    int32_t rows, places, stride;
    float row_step, step, lowest;
    float scale;
} sheet_shape;

static const sheet_shape sheet = {
    .rows = ROWS,
    .places = 120,
    .stride = 128,
    .row_step = 2.2F / ROWS,
    .step = 1.0F / 48,
    .lowest = -0.875F,
};

static gi_lid lid_of(size_t curve, size_t span)
{
    const size_t bend = curve / TILTS;
    const float tilt = (float)(curve % TILTS) - (TILTS - 1) / 2.0F;
    return (gi_lid){(float)span * sheet.step, 0.075F * tilt, 0.02F + 0.09F * (float)bend};
}

static double height_at(gi_lid lid, double u)
{
    return lid.height + u * (lid.tilt - u * lid.bend);
}

static double lid_shift(const void *user, size_t curve, size_t row, double *prior)
{
    (void)user;
    const gi_lid lid = lid_of(curve, 0);
    *prior = 1 - lid.tilt * lid.tilt;
    return (height_at(lid, sheet.row_step * ((double)row - (ROWS - 1) / 2.0)) - sheet.lowest) /
           sheet.step;
}

gpuimg_status gi_plan_lids(gi_work *work, gi_curves *curves)
{
    *curves = (gi_curves){CURVES, ROWS, SPANS};
    float weights[ROWS];
    for (size_t i = 0; i < ROWS; i++)
        weights[i] = 2.0F / ROWS;
    GI_TRY(gi_list(work, GPUIMG_F32, ROWS, weights, &curves->weights));
    return gi_plan_curves(work, lid_shift, NULL, curves);
}

/* How much of the limbus shows where this lid would hide it: at most 1. `side` is -1 above. */
static double contradiction(const gi_outline *limbus, float roll, int side, gi_lid lid)
{
    const gi_point *rays = limbus->search->rays;
    const int count = limbus->search->params.rays;
    const int turn = count + (int)lround((roll - limbus->roll) / (2 * M_PI) * count);
    double shown = 0;
    for (int i = 0; i < count; i++)
        if (side * rays[i].y > height_at(lid, rays[i].x) + 0.1)
            shown += limbus->held[(i + turn) % count];
    return 2 * shown / count;
}

/*
 * A lid has several edges, up to its fold, which may be the clearest. The nearest is its margin.
 * The merit of the clearest is added to `clarity`.
 */
static gi_lid pick_lid(const float *scores, const gi_outline *limbus, float roll, int side,
                       double *clarity)
{
    gi_lid lids[SPANS];
    double merits[SPANS + 1] = {0};
    double maximum = 0;
    for (size_t span = 0; span < SPANS; span++) {
        size_t best = 0;
        for (size_t curve = 0; curve < CURVES; curve++)
            best = scores[curve * SPANS + span] > scores[best * SPANS + span] ? curve : best;
        lids[span] = lid_of(best, span);
        merits[span] =
            scores[best * SPANS + span] - 0.8 * contradiction(limbus, roll, side, lids[span]);
        maximum = fmax(maximum, merits[span]);
    }
    *clarity += maximum;
    for (size_t span = 0; span < SPANS; span++)
        if (merits[span] >= fmax(0.4 * maximum, 0.13) && merits[span] >= merits[span + 1])
            return (gi_lid){lids[span].height - sheet.step / 2, lids[span].tilt, lids[span].bend};
    return (gi_lid){.height = 2};
}

static gpuimg_status fit_lids(gi_work *work, const gi_curves *curves, const gi_pyramid *pyramid,
                              const gi_outline *limbus, double contrast, float roll, gi_eye *eye,
                              double *clarity)
{
    gi_program *program = NULL;
    GI_TRY(gi_program_get(work, &gi_cl_iris_lids, &program, "%s", ""));
    eye->along_x = cosf(roll);
    eye->along_y = sinf(roll);
    sheet_shape shape = sheet;
    shape.scale = (float)(1 / (0.3 * contrast));
    const gpuimg_layout layout = {(size_t)sheet.stride, (size_t)2 * ROWS, 1, GPUIMG_F32};
    const size_t groups = gi_groups_for(program, layout.width * layout.height);
    gpuimg_array *sheets = NULL;
    gpuimg_array *evidence = NULL;
    GI_TRY(gi_array(work, &layout, &sheets));
    GI_TRY(gi_array(work, &layout, &evidence));
    GI_TRY(GI_LAUNCH(work, program, "sample_sheets", groups, GI_ARRAY(pyramid->values),
                     GI_ARRAY(pyramid->shape_list), GI_STRUCT(shape), GI_STRUCT(*eye),
                     GI_ARRAY(sheets)));
    GI_TRY(GI_LAUNCH(work, program, "weigh_lids", groups, GI_ARRAY(sheets), GI_STRUCT(shape),
                     GI_STRUCT(*eye), GI_ARRAY(evidence)));

    gpuimg_array *list = NULL;
    float scores[2][CURVES * SPANS];
    GI_TRY(gi_vote(work, curves, evidence, &list));
    GI_TRY(gi_read(work, list, 0, 2 * GI_COUNT(scores[0]), scores));
    eye->upper = pick_lid(scores[0], limbus, roll, -1, clarity);
    eye->lower = pick_lid(scores[1], limbus, roll, 1, clarity);
    return GPUIMG_OK;
}

/* A limbus that shows nearly all round is found at any roll. Most eyes are upright. */
gpuimg_status gi_find_lids(gi_work *work, const gi_curves *curves, const gi_pyramid *pyramid,
                           const gi_outline *limbus, double contrast, gi_eye *eye)
{
    double upright = 0;
    GI_TRY(fit_lids(work, curves, pyramid, limbus, contrast, 0, eye, &upright));
    if (limbus->roll == 0)
        return GPUIMG_OK;
    gi_eye other = *eye;
    double rolled = 0;
    GI_TRY(fit_lids(work, curves, pyramid, limbus, contrast, limbus->roll, &other, &rolled));
    if (rolled > 1.2 * upright)
        *eye = other;
    return GPUIMG_OK;
}
