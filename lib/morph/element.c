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

/* A round shape, with its defaults spelled out. */
typedef struct metric {
    gi_shape shape;
    double radius, step_y, step_z;
} metric;

static metric metric_of(const gi_element *element)
{
    metric m = {element->shape, element->radius, element->step_y > 0 ? element->step_y : 1,
                element->step_z > 0 ? element->step_z : 1};
    /* Files hold their spacing in single precision, which must not drop a point of the surface. */
    if (m.step_y != 1 || m.step_z != 1)
        m.radius *= 1 + 1e-6;
    return m;
}

/* The element's bounding box, cut to the offsets that can stay within the image. */
typedef struct bounds {
    int64_t left, right, top, bottom, front, back;
} bounds;

static size_t diameter(double radius)
{
    return 2 * (size_t)fmin(radius, 1e18) + 1;
}

static bounds bounds_of(const gi_element *element, const gpuimg_layout *layout, size_t depth)
{
    size_t width = element->width;
    size_t height = element->height;
    size_t slices = gi_max(element->depth, 1);
    if (element->shape == GI_MASK) {
        width = element->mask->layout.width;
        height = element->mask->layout.height / slices;
    } else if (element->shape != GI_RECTANGLE) {
        const metric m = metric_of(element);
        width = diameter(m.radius);
        height = diameter(m.radius / m.step_y);
        slices = diameter(m.radius / m.step_z);
    }
    return (bounds){
        .left = -(int64_t)gi_min(width / 2, layout->width - 1),
        .right = (int64_t)gi_min((width - 1) / 2, layout->width - 1),
        .top = -(int64_t)gi_min(height / 2, layout->height / depth - 1),
        .bottom = (int64_t)gi_min((height - 1) / 2, layout->height / depth - 1),
        .front = -(int64_t)gi_min(slices / 2, depth - 1),
        .back = (int64_t)gi_min((slices - 1) / 2, depth - 1),
    };
}

static gi_box section_of(const bounds *all)
{
    return (gi_box){(int)all->left, (int)all->right, (int)all->top, (int)all->bottom};
}

void gi_element_radii(const gi_element *element, const gpuimg_layout *layout, size_t depth,
                      size_t radii[3])
{
    const bounds all = bounds_of(element, layout, depth);
    radii[0] = (size_t)-all.left;
    radii[1] = (size_t)-all.top;
    radii[2] = (size_t)-all.front;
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

/* How many rows a round shape extends above and below the origin in a column; negative if none. */
static double half_height(const metric *m, int64_t column, int64_t slice)
{
    const double x = fabs((double)column);
    const double z = fabs((double)slice) * m->step_z;
    if (m->shape == GI_DIAMOND)
        return floor((m->radius - x - z) / m->step_y);
    if (m->shape == GI_CROSS && (column || slice))
        return column && slice ? -1 : 0;
    if (m->shape == GI_CROSS)
        return floor(m->radius / m->step_y);
    const double rest = m->radius * m->radius - (x * x + z * z);
    if (rest < 0)
        return -1;
    /* The root of a number just below a square can round up to a whole number. */
    const double rows = floor(sqrt(rest) / m->step_y);
    const double y = rows * m->step_y;
    return y * y > rest ? rows - 1 : rows;
}

static bool fills_bounds(const gi_element *element, const bounds *all)
{
    if (element->shape == GI_MASK)
        return false;
    const metric m = metric_of(element);
    return m.shape == GI_SQUARE || m.shape == GI_RECTANGLE ||
           half_height(&m, all->right, all->back) >= (double)all->bottom;
}

bool gi_element_is_block(const gi_element *element, const gpuimg_layout *layout, size_t depth,
                         gi_box *section, gi_layer *ends)
{
    const bounds all = bounds_of(element, layout, depth);
    *section = section_of(&all);
    *ends = (gi_layer){(int)all.front, (int)all.back};
    return fills_bounds(element, &all);
}

/* Only a mask can differ between the two sides of its origin. */
size_t gi_element_layers(const gi_element *element, const gpuimg_layout *layout, size_t depth)
{
    const bounds all = bounds_of(element, layout, depth);
    return (size_t)((element->shape == GI_MASK ? all.back : 0) - all.front + 1);
}

static gpuimg_status add_mask_column(const gi_element *element, const bounds *all, int64_t x,
                                     int64_t z, gi_boxes *boxes, gpuimg_error *error)
{
    const gpuimg_image *mask = element->mask;
    const size_t slices = gi_max(element->depth, 1);
    const size_t height = mask->layout.height / slices;
    const size_t column = mask->layout.width / 2 + (size_t)x;
    const size_t row = (slices / 2 + (size_t)z) * height + height / 2;
    int64_t top = all->top;
    for (int64_t y = all->top; y <= all->bottom + 1; y++) {
        if (y <= all->bottom && !gi_is_black(mask, column, row + (size_t)y))
            continue;
        if (top < y)
            GI_TRY(add_run(boxes, x, top, y - 1, error));
        top = y + 1;
    }
    return GPUIMG_OK;
}

gpuimg_status gi_element_boxes(const gi_element *element, const gpuimg_layout *layout, size_t depth,
                               size_t index, gi_layer *layer, gi_boxes *boxes, gpuimg_error *error)
{
    const bounds all = bounds_of(element, layout, depth);
    const metric m = metric_of(element);
    const int64_t z = all.front + (int64_t)index;
    *layer = (gi_layer){(int)z, (int)(element->shape == GI_MASK || -z > all.back ? z : -z)};
    boxes->count = 0;
    if (fills_bounds(element, &all))
        return gi_boxes_add(boxes, section_of(&all), error);
    for (int64_t x = all.left; x <= all.right; x++) {
        if (element->shape == GI_MASK) {
            GI_TRY(add_mask_column(element, &all, x, z, boxes, error));
            continue;
        }
        const double half = fmin(half_height(&m, x, z), (double)all.bottom);
        if (half >= 0)
            GI_TRY(add_run(boxes, x, -(int64_t)half, (int64_t)half, error));
    }
    return GPUIMG_OK;
}
