#include "morph/element.h"

#include "base/image.h"
#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"

#include <math.h>
#include <stdlib.h>

bool gi_element_is_empty(const gi_element *element)
{
    if (element->shape != GI_MASK)
        return false;
    for (size_t y = 0; y < element->mask->layout.height; y++)
        for (size_t x = 0; x < element->mask->layout.width; x++)
            if (!gi_is_black(element->mask, x, y))
                return false;
    return true;
}

/* The element's bounding box, cut to the offsets that can stay within the image. */
typedef struct bounds {
    int64_t left, right, top, bottom;
} bounds;

static bounds bounds_of(const gi_element *element, const gpuimg_layout *layout)
{
    size_t width = element->width;
    size_t height = element->height;
    if (element->shape == GI_MASK) {
        width = element->mask->layout.width;
        height = element->mask->layout.height;
    } else if (element->shape != GI_RECTANGLE) {
        width = height = 2 * (size_t)fmin(element->radius, 1e18) + 1;
    }
    return (bounds){
        .left = -(int64_t)gi_min(width / 2, layout->width - 1),
        .right = (int64_t)gi_min((width - 1) / 2, layout->width - 1),
        .top = -(int64_t)gi_min(height / 2, layout->height - 1),
        .bottom = (int64_t)gi_min((height - 1) / 2, layout->height - 1),
    };
}

void gi_element_radii(const gi_element *element, const gpuimg_layout *layout, size_t *x, size_t *y)
{
    const bounds all = bounds_of(element, layout);
    *x = (size_t)-all.left;
    *y = (size_t)-all.top;
}

gpuimg_status gi_boxes_add(gi_boxes *boxes, gi_box box, gpuimg_error *error)
{
    gi_box *grown = gi_grow(boxes->items, &boxes->capacity, boxes->count + 1, sizeof box);
    if (!grown)
        return GI_NO_MEMORY(error);
    boxes->items = grown;
    grown[boxes->count++] = box;
    return GPUIMG_OK;
}

/*
 * Adds a run in column x, or widens the box that ends beside it with the same rows. Such a box is
 * sought only among the last few, which finds it in all but ragged elements.
 */
static gpuimg_status add_run(gi_boxes *boxes, int64_t x, int64_t top, int64_t bottom,
                             gpuimg_error *error)
{
    for (size_t back = 1; back <= gi_min(boxes->count, 32); back++) {
        gi_box *box = &boxes->items[boxes->count - back];
        if (box->right == x - 1 && box->top == top && box->bottom == bottom) {
            box->right++;
            return GPUIMG_OK;
        }
    }
    return gi_boxes_add(boxes, (gi_box){(int)x, (int)x, (int)top, (int)bottom}, error);
}

/* How far a round shape extends above and below the origin in column x. */
static double half_height(const gi_element *element, double x)
{
    const double radius = element->radius;
    if (element->shape == GI_DIAMOND)
        return floor(radius - fabs(x));
    if (element->shape == GI_CROSS)
        return x == 0 ? floor(radius) : 0;
    /* The root of a number just below a square can round up to a whole number. */
    const double y = floor(sqrt(radius * radius - x * x));
    return x * x + y * y > radius * radius ? y - 1 : y;
}

static gpuimg_status add_mask_column(const gpuimg_image *mask, const bounds *all, int64_t x,
                                     gi_boxes *boxes, gpuimg_error *error)
{
    const size_t column = mask->layout.width / 2 + (size_t)x;
    int64_t top = all->top;
    for (int64_t y = all->top; y <= all->bottom + 1; y++) {
        if (y <= all->bottom && !gi_is_black(mask, column, mask->layout.height / 2 + (size_t)y))
            continue;
        if (top < y)
            GI_TRY(add_run(boxes, x, top, y - 1, error));
        top = y + 1;
    }
    return GPUIMG_OK;
}

gpuimg_status gi_element_boxes(const gi_element *element, const gpuimg_layout *layout,
                               gi_boxes *boxes, gpuimg_error *error)
{
    const bounds all = bounds_of(element, layout);
    if (element->shape == GI_SQUARE || element->shape == GI_RECTANGLE) {
        const gi_box box = {(int)all.left, (int)all.right, (int)all.top, (int)all.bottom};
        return gi_boxes_add(boxes, box, error);
    }
    for (int64_t x = all.left; x <= all.right; x++) {
        if (element->shape == GI_MASK) {
            GI_TRY(add_mask_column(element->mask, &all, x, boxes, error));
        } else {
            const int64_t half = (int64_t)fmin(half_height(element, (double)x), (double)all.bottom);
            GI_TRY(add_run(boxes, x, -half, half, error));
        }
    }
    return GPUIMG_OK;
}
