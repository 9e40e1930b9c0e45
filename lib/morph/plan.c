#include "morph/plan.h"

#include "base/memory.h"
#include "base/status.h"

#include <stdlib.h>

enum {
    TAPS = 4,        /* as in the kernels */
    COMB_TEETH = 4,  /* on each side of the origin */
    TOOTH_GRAIN = 4, /* pixels: teeth that stand multiples of this apart are whole words apart */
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

/* The smallest box around one or more. */
static gi_box hull(const gi_boxes *boxes)
{
    gi_box all = boxes->items[0];
    for (const gi_box *box = boxes->items; box < boxes->items + boxes->count; box++)
        all = (gi_box){min(all.left, box->left), max(all.right, box->right), min(all.top, box->top),
                       max(all.bottom, box->bottom)};
    return all;
}

static int compare_boxes(const void *first, const void *second)
{
    const gi_box *a = first;
    const gi_box *b = second;
    if (a->bottom - a->top != b->bottom - b->top)
        return a->bottom - a->top - (b->bottom - b->top);
    if (a->top != b->top)
        return a->top - b->top;
    if (a->right - a->left != b->right - b->left)
        return a->right - a->left - (b->right - b->left);
    return a->left - b->left;
}

/* Chooses how to get from the span of `before`, which is NULL at the start of a band, to a box's.
 */
static int choose_action(const gi_box *before, const gi_box *box, const gi_limits *limits,
                         gi_plan *plan)
{
    const int height = box->bottom - box->top + 1;
    const int restart_cost = 8 + 2 * height / limits->block_rows;
    if (before && box->top <= before->top && box->bottom >= before->bottom) {
        const int new_rows = before->top - box->top + box->bottom - before->bottom;
        if (new_rows <= 2 * restart_cost) {
            plan->cost += (size_t)new_rows;
            return new_rows ? GI_GROW : GI_KEEP;
        }
    }
    plan->cost += (size_t)restart_cost;
    plan->tallest_restart = max(plan->tallest_restart, height);
    return GI_RESTART;
}

static gpuimg_status add_step(gi_plan *plan, gi_step step, gpuimg_error *error)
{
    gi_step *grown = gi_grow(plan->steps, &plan->capacity, plan->count + 1, sizeof step);
    if (!grown)
        return GI_NO_MEMORY(error);
    plan->steps = grown;
    grown[plan->count++] = step;
    plan->cost += step.action == GI_LENGTHEN ? 2 * TAPS : TAPS / 2;
    return GPUIMG_OK;
}

static gpuimg_status add_band(gi_boxes *band, const gi_limits *limits, gi_plan *plan,
                              gpuimg_error *error)
{
    qsort(band->items, band->count, sizeof *band->items, compare_boxes);
    gi_step step = {.column = round_down(hull(band).left * limits->channels, limits->alignment)};
    for (const gi_box *box = band->items; box < band->items + band->count; box++) {
        step.action = choose_action(box > band->items ? box - 1 : NULL, box, limits, plan);
        step.top = box->top;
        step.bottom = box->bottom;
        step.left = box->left * limits->channels - step.column;
        step.run = step.action == GI_KEEP ? step.run : 1;
        const int width = box->right - box->left + 1;
        for (step.width = 0; step.run * TAPS < width; step.run *= TAPS) {
            if (step.action != GI_KEEP)
                GI_TRY(add_step(plan, step, error));
            step.action = GI_LENGTHEN;
        }
        step.width = width;
        GI_TRY(add_step(plan, step, error));
        plan->halo = max(plan->halo, box->right * limits->channels - step.column);
    }
    return GPUIMG_OK;
}

/* `band` is scratch space for the parts of the boxes that lie in one band. */
static gpuimg_status add_bands(const gi_boxes *boxes, const gi_limits *limits, gi_boxes *band,
                               gi_plan *plan, gpuimg_error *error)
{
    const gi_box all = hull(boxes);
    const int bands = (all.right - all.left) / limits->band_width + 1;
    const int width = (all.right - all.left) / bands + 1;
    for (int left = all.left; left <= all.right; left += width) {
        band->count = 0;
        for (size_t i = 0; i < boxes->count; i++) {
            gi_box part = boxes->items[i];
            part.left = max(part.left, left);
            part.right = min(part.right, left + width - 1);
            if (part.left <= part.right)
                GI_TRY(gi_boxes_add(band, part, error));
        }
        if (band->count > 0)
            GI_TRY(add_band(band, limits, plan, error));
    }
    return GPUIMG_OK;
}

gpuimg_status gi_plan_boxes(const gi_boxes *boxes, gi_layer layer, const gi_limits *limits,
                            gi_plan *plan, gpuimg_error *error)
{
    const size_t first = plan->count;
    gi_boxes band = {0};
    const gpuimg_status status = add_bands(boxes, limits, &band, plan, error);
    free(band.items);
    for (size_t i = first; i < plan->count; i++) {
        plan->steps[i].front = layer.front;
        plan->steps[i].back = layer.back;
    }
    return status;
}

bool gi_boxes_nest(const gi_boxes *boxes, int largest_radius)
{
    const gi_box *items = boxes->items;
    for (size_t i = 0; i < boxes->count; i++) {
        const gi_box box = items[i];
        const gi_box mirror = items[boxes->count - 1 - i];
        if (box.top != -box.bottom || box.bottom != mirror.bottom || box.left != -mirror.right)
            return false;
        if (i > 0 && (box.left != items[i - 1].right + 1 ||
                      (box.left <= 0 && box.bottom < items[i - 1].bottom)))
            return false;
    }
    if (boxes->count < 3)
        return false;
    const gi_box all = hull(boxes);
    return all.right <= largest_radius &&
           (size_t)all.right + (size_t)all.bottom <= 2 * boxes->count;
}

gpuimg_status gi_plan_nested(const gi_boxes *boxes, gi_plan *plan, gpuimg_error *error)
{
    plan->is_nested = true;
    plan->halo = -2 * boxes->items->left;
    for (const gi_box *box = boxes->items; box->left <= 0; box++)
        for (int x = box->left; x <= min(box->right, 0); x++)
            GI_TRY(
                add_step(plan, (gi_step){GI_GROW, .top = box->top, .bottom = box->bottom}, error));
    return GPUIMG_OK;
}

/*
 * Adds single pixels in one direction, which stretch the rectangle's edge there from `*done`
 * towards `whole`. Pixels outside the image are ignored, so the last one inside must itself reach
 * the border. They therefore stand one radius apart, though two would cover the line.
 */
static gpuimg_status add_teeth(int *done, int whole, int dx, int dy, gi_boxes *boxes,
                               gpuimg_error *error)
{
    const int sign = dx + dy;
    const int radius = *done * sign;
    const int spacing = radius < TOOTH_GRAIN ? radius + 1 : round_down(radius + 1, TOOTH_GRAIN);
    int offset = 0;
    for (int tooth = 0; tooth < COMB_TEETH && radius + offset < whole * sign; tooth++) {
        offset += min(spacing, whole * sign - radius - offset);
        GI_TRY(gi_boxes_add(boxes, (gi_box){dx * offset, dx * offset, dy * offset, dy * offset},
                            error));
    }
    *done = (radius + offset) * sign;
    return GPUIMG_OK;
}

/* A radius of about `limit` or less, from which the fewest passes of teeth get to `whole`. */
static int first_radius(int whole, int limit)
{
    int radius = whole;
    while (radius > limit && radius > 4 * TOOTH_GRAIN) {
        const int shorter = radius / (COMB_TEETH + 1) + TOOTH_GRAIN;
        radius -= round_down(radius - shorter, TOOTH_GRAIN);
    }
    return radius;
}

gpuimg_status gi_next_rectangle_pass(gi_box whole, const gi_limits *limits, gi_box *done,
                                     gi_boxes *boxes, gpuimg_error *error)
{
    boxes->count = 0;
    if (!done->left && !done->right && !done->top && !done->bottom) {
        const int across = (limits->band_width - 1) / 2;
        const int down = limits->box_height / 2;
        *done = (gi_box){-first_radius(-whole.left, across), first_radius(whole.right, across),
                         -first_radius(-whole.top, down), first_radius(whole.bottom, down)};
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
