#include "morph/plan.h"

#include "base/memory.h"
#include "base/status.h"

#include <limits.h>
#include <stdlib.h>

enum {
    COMB_TEETH = 4, /* on each side of the origin */
};

static int min(int a, int b)
{
    return a < b ? a : b;
}

static int max(int a, int b)
{
    return a > b ? a : b;
}

static int round_down(int n, int step)
{
    return n - (n % step + step) % step;
}

static int compare_steps(const void *first, const void *second)
{
    const gi_step *a = first;
    const gi_step *b = second;
    if (a->bottom - a->top != b->bottom - b->top)
        return a->bottom - a->top - (b->bottom - b->top);
    if (a->top != b->top)
        return a->top - b->top;
    return a->width != b->width ? a->width - b->width : a->left - b->left;
}

/* Chooses how to get from the span of `before`, which is NULL at the start of a band, to its own. */
static void choose_action(const gi_step *before, const gi_limits *limits, gi_step *step,
                          gi_plan *plan)
{
    const int height = step->bottom - step->top + 1;
    const int restart_cost = 8 + 2 * height / limits->block_rows;
    const bool contains = before && step->top <= before->top && step->bottom >= before->bottom;
    const int new_rows = contains ? before->top - step->top + step->bottom - before->bottom : 0;
    if (contains && new_rows <= 2 * restart_cost) {
        step->action = new_rows ? GI_GROW : GI_KEEP;
        plan->cost += (size_t)new_rows;
    } else {
        step->action = GI_RESTART;
        plan->cost += (size_t)restart_cost;
        plan->tallest_restart = max(plan->tallest_restart, height);
    }
    plan->cost += (size_t)min(step->width, 16);
}

/* Adds the parts of the boxes that lie in the columns from `left` to `right`. */
static gpuimg_status add_band(const gi_boxes *boxes, int left, int right, const gi_limits *limits,
                              gi_plan *plan, gpuimg_error *error)
{
    const size_t first = plan->count;
    int start = INT_MAX;
    for (const gi_box *box = boxes->items; box < boxes->items + boxes->count; box++) {
        const int from = max(box->left, left);
        const int to = min(box->right, right);
        if (from > to)
            continue;
        gi_step *grown = gi_grow(plan->steps, &plan->capacity, plan->count + 1, sizeof *grown);
        if (!grown)
            return GI_NO_MEMORY(error);
        plan->steps = grown;
        grown[plan->count++] = (gi_step){
            .top = box->top,
            .bottom = box->bottom,
            .left = from * limits->channels,
            .width = to - from + 1,
        };
        start = min(start, from * limits->channels);
    }
    if (plan->count == first)
        return GPUIMG_OK;

    qsort(plan->steps + first, plan->count - first, sizeof *plan->steps, compare_steps);
    for (size_t i = first; i < plan->count; i++) {
        gi_step *step = &plan->steps[i];
        step->column = round_down(start, limits->alignment);
        step->left -= step->column;
        plan->halo = max(plan->halo, step->left + (step->width - 1) * limits->channels);
        choose_action(i > first ? step - 1 : NULL, limits, step, plan);
    }
    return GPUIMG_OK;
}

gpuimg_status gi_plan_boxes(const gi_boxes *boxes, const gi_limits *limits, gi_plan *plan,
                            gpuimg_error *error)
{
    int left = boxes->items[0].left;
    int right = boxes->items[0].right;
    for (size_t i = 1; i < boxes->count; i++) {
        left = min(left, boxes->items[i].left);
        right = max(right, boxes->items[i].right);
    }
    const int bands = (right - left) / limits->band_width + 1;
    const int width = (right - left) / bands + 1;
    for (int start = left; start <= right; start += width)
        GI_TRY(add_band(boxes, start, start + width - 1, limits, plan, error));
    return GPUIMG_OK;
}

/*
 * Adds single pixels in one direction, which stretch the rectangle's edge there from `*done`
 * towards `whole`. Pixels outside the image are ignored, so the last one inside must itself reach
 * the border. They therefore stand one reach apart, though two would cover the line.
 */
static gpuimg_status add_teeth(int *done, int whole, int dx, int dy, gi_boxes *boxes,
                               gpuimg_error *error)
{
    const int sign = dx + dy;
    const int reach = *done * sign;
    int offset = 0;
    for (int tooth = 0; tooth < COMB_TEETH && reach + offset < whole * sign; tooth++) {
        offset += min(reach + 1, whole * sign - reach - offset);
        GI_TRY(gi_boxes_add(boxes, (gi_box){dx * offset, dx * offset, dy * offset, dy * offset},
                            error));
    }
    *done = (reach + offset) * sign;
    return GPUIMG_OK;
}

gpuimg_status gi_next_rectangle_pass(gi_box whole, const gi_limits *limits, gi_box *done,
                                     gi_boxes *boxes, gpuimg_error *error)
{
    boxes->count = 0;
    if (!done->left && !done->right && !done->top && !done->bottom) {
        const int across = (limits->band_width - 1) / 2;
        const int down = limits->box_height / 2;
        *done = (gi_box){max(whole.left, -across), min(whole.right, across), max(whole.top, -down),
                         min(whole.bottom, down)};
        return gi_boxes_add(boxes, *done, error);
    }
    GI_TRY(gi_boxes_add(boxes, (gi_box){0}, error));
    if (done->left != whole.left || done->right != whole.right) {
        GI_TRY(add_teeth(&done->left, whole.left, -1, 0, boxes, error));
        return add_teeth(&done->right, whole.right, 1, 0, boxes, error);
    }
    GI_TRY(add_teeth(&done->top, whole.top, 0, -1, boxes, error));
    return add_teeth(&done->bottom, whole.bottom, 0, 1, boxes, error);
}
