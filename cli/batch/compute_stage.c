#include "batch/compute_stage.h"

static bool pass_result(void *user, struct work_result *result)
{
    const struct compute_stage *stage = user;
    struct queue_item *item = queue_item_new();
    item->is_result = true;
    item->result = *result;
    return queue_push(&stage->task->results, item);
}

static void show_progress(void *user, double fraction)
{
    const struct compute_stage *stage = user;
    schedule_progress(stage->schedule, stage->task, fraction, 0);
}

/* Returns whether the input goes on. */
static bool compute_frame(struct compute_stage *stage, struct queue_item *item)
{
    if (item->is_trailer)
        return queue_push(&stage->task->results, item);
    struct work_item work = item->work;
    const bool is_read = item->frame.error.status == GPUIMG_OK;
    item->work = (struct work_item){0};
    if (!queue_push(&stage->task->results, item) || !is_read) {
        work_item_free(&work);
        return false;
    }
    const struct receiver receiver = {pass_result, show_progress, stage, &stage->schedule->pool};
    const double start_ms = now_ms();
    const gpuimg_status status = backend_run(&stage->backend, &work, &receiver);
    stage->busy_us += (uint64_t)(1e3 * (now_ms() - start_ms));
    return !plan_gives_up(stage->schedule->plan, status);
}

void compute_stage_run(struct compute_stage *stage, struct task *task)
{
    stage->task = task;
    task->device = stage->backend.device_name;
    for (struct queue_item *item = NULL; (item = queue_pop(&task->frames));)
        if (!compute_frame(stage, item))
            queue_abandon(&task->frames);
}
