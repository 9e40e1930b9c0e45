#include "iris/vote.h"

#include "base/image.h"

#include <math.h>
#include <stdlib.h>

extern const gi_source gi_cl_iris_vote;

/* As in the kernel. */
typedef struct vote_params {
    int32_t sheets, rows, stride;
    int32_t curves, spans;
    float balance;
    float unseen_evidence;
} vote_params;

gpuimg_status gi_plan_curves(gi_work *work, gi_shift_function *shift, const void *user,
                             gi_curves *curves)
{
    uint32_t *shifts = calloc(curves->count * curves->rows, sizeof *shifts);
    float *priors = calloc(curves->count, sizeof *priors);
    gpuimg_status status = shifts && priors ? GPUIMG_OK : GI_NO_MEMORY(work->error);
    for (size_t i = 0; shifts && priors && i < curves->count * curves->rows; i++) {
        double prior = 0;
        shifts[i] = (uint32_t)lround(shift(user, i / curves->rows, i % curves->rows, &prior));
        priors[i / curves->rows] = (float)prior;
    }
    if (status == GPUIMG_OK)
        status = gi_list(work, GPUIMG_U32, curves->count * curves->rows, shifts, &curves->shifts);
    if (status == GPUIMG_OK)
        status = gi_list(work, GPUIMG_F32, curves->count, priors, &curves->priors);
    free(shifts);
    free(priors);
    return status;
}

gpuimg_status gi_vote(gi_work *work, const gi_curves *curves, const gpuimg_array *evidence,
                      gpuimg_array **scores)
{
    const gpuimg_layout *layout = gpuimg_array_layout(evidence);
    const size_t sheets = layout->height / curves->rows;
    const size_t count = sheets * curves->count * curves->spans;
    const vote_params b = {
        .sheets = (int32_t)sheets,
        .rows = (int32_t)curves->rows,
        .stride = (int32_t)gi_layout_pitch(layout),
        .curves = (int32_t)curves->count,
        .spans = (int32_t)curves->spans,
        .balance = (float)curves->balance,
        .unseen_evidence = (float)GI_UNSEEN_EVIDENCE,
    };
    gi_program *program = NULL;
    GI_TRY(gi_program_get(work, &gi_cl_iris_vote, &program, "%s", ""));
    GI_TRY(gi_list(work, GPUIMG_F32, count, NULL, scores));
    return GI_LAUNCH(work, program, "vote", gi_groups_for(program, count), GI_ARRAY(evidence),
                     GI_STRUCT(b), GI_ARRAY(curves->shifts), GI_ARRAY(curves->weights),
                     GI_ARRAY(curves->priors), GI_ARRAY(*scores));
}
