#include "reference/label.h"

#include "support/images.h"

#include <stdlib.h>

typedef struct flood {
    const gpuimg_image *mask, *labels;
    size_t label;
    size_t *stack;
    size_t depth;
} flood;

/* Coordinates of -1 arrive wrapped around. */
static void reach(flood *f, size_t x, size_t y)
{
    const gpuimg_layout *layout = &f->mask->layout;
    if (x >= layout->width || y >= layout->height || image_get(f->mask, x, y) == 0 ||
        image_get(f->labels, x, y) != 0)
        return;
    image_set(f->labels, x, y, (double)f->label);
    f->stack[f->depth++] = y * layout->width + x;
}

static void add_pixel(gpuimg_object *object, uint64_t x, uint64_t y)
{
    object->area++;
    object->left = x < object->left ? x : object->left;
    object->right = x > object->right ? x : object->right;
    object->top = y < object->top ? y : object->top;
    object->bottom = y > object->bottom ? y : object->bottom;
    object->x += x;
    object->y += y;
    object->xx += x * x;
    object->xy += x * y;
    object->yy += y * y;
}

static gpuimg_object spread(flood *f, bool four_connected)
{
    gpuimg_object object = {.left = UINT64_MAX, .top = UINT64_MAX};
    while (f->depth > 0) {
        const size_t index = f->stack[--f->depth];
        const size_t x = index % f->mask->layout.width;
        const size_t y = index / f->mask->layout.width;
        add_pixel(&object, x, y);
        for (size_t k = 0; k < 9; k++)
            if (!four_connected || k % 2 == 1)
                reach(f, x + k % 3 - 1, y + k / 3 - 1);
    }
    return object;
}

size_t reference_label(const gpuimg_image *mask, bool four_connected, const gpuimg_image *labels,
                       gpuimg_object *objects)
{
    const gpuimg_layout *layout = &mask->layout;
    flood f = {mask, labels, 1, malloc(layout->width * layout->height * sizeof(size_t))};
    for (size_t y = 0; y < layout->height; y++) {
        for (size_t x = 0; x < layout->width; x++) {
            reach(&f, x, y);
            if (f.depth > 0) {
                objects[f.label - 1] = spread(&f, four_connected);
                f.label++;
            }
        }
    }
    free(f.stack);
    return f.label - 1;
}
