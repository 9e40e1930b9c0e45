#include "expr/launch.h"

#include "base/image.h"
#include "base/size.h"
#include "expr/generate.h"

#include <math.h>

/* A fraction of a second on a small GPU. */
static const double instructions_per_launch = 4e10;

/* Of loading, colouring and storing a point. */
static const double fixed_cost = 100;

/* Series are longer in doubles, and most GPUs have few units for them. */
static const double cost_of_doubles = 100;

gi_form gi_form_of(const gpuimg_layout *layout)
{
    const double white = gpuimg_full_scale(layout);
    const float unit = (float)(1 / white);
    const size_t parts = layout->type == GPUIMG_C64 ? 2 : 1;
    return (gi_form){
        .stride = (int64_t)gi_layout_stride(layout),
        .samples = (int64_t)(layout->width * layout->channels * parts),
        .white = (float)white,
        .unit = unit,
        .unit_error = (float)(1 / white - unit),
    };
}

static size_t rows_per_launch(const gi_work *work, const gi_evaluation *e)
{
    const double row_cost = (e->expr->dialect->has_doubles ? cost_of_doubles : 1) * e->points *
                            (gi_expr_cost(e->expr, e->root, e->values) + fixed_cost);
    const double rows = fmin(instructions_per_launch / row_cost, (double)e->rows);
    return gi_max((size_t)rows, gi_max(gi_busy_groups(work->device) / 4, 1));
}

static gpuimg_status launch_code(gi_work *work, const gi_evaluation *e, const gi_code *code,
                                 gi_argument *arguments, size_t count)
{
    gi_program *program = NULL;
    gpuimg_array *numbers = NULL;
    GI_TRY(gi_program_get(work, e->source, &program, "%s%s", code->macros, e->macros));
    GI_TRY(gi_list(work, e->expr->dialect->has_doubles ? GPUIMG_F64 : GPUIMG_F32,
                   4 * code->number_count, code->numbers, &numbers));
    arguments[1] = GI_ARRAY(numbers);

    const size_t band = rows_per_launch(work, e);
    for (size_t first = 0; first < e->rows; first += band) {
        if (first > 0 && e->progress) {
            GI_TRY(gpuimg_device_finish(work->device, work->error));
            e->progress(e->user, (double)first / (double)e->rows);
        }
        arguments[0] = GI_LONG(first);
        GI_TRY(
            gi_launch(work, program, e->kernel, gi_min(band, e->rows - first), arguments, count));
    }
    gi_discard(work, numbers);
    return GPUIMG_OK;
}

gpuimg_status gi_expr_launch(gi_work *work, const gi_evaluation *evaluation, gi_argument *arguments,
                             size_t count)
{
    gi_code code;
    gpuimg_status status = gi_expr_generate(evaluation->expr, evaluation->root, evaluation->values,
                                            &code, work->error);
    if (status == GPUIMG_OK)
        status = launch_code(work, evaluation, &code, arguments, count);
    gi_code_free(&code);
    return status;
}
