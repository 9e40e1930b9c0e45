/*
 * A complex expression over a rectangle of the plane. A group takes one row.
 *
 * The host defines the expression. For a picture it adds SCHEME, the samples' TYPE and HAS_LEGEND;
 * without them the kernel writes the values themselves.
 */
#include "device/prelude.cl"
#include "expr/language.cl"
#include "expr/pixels.cl"

/* As either member of gi_kernel_view in lib/render/view.h. */
typedef struct {
    PASTE(SCALAR, 2) centre;
    PASTE(SCALAR, 2) step; /* from a pixel to the next, rightwards and downwards */
    int width, height;
} view;

/* Positions are in pixels from the middle of the picture, which keeps it exactly symmetric. */
INLINE pair position_of(view v, int vector, int row)
{
    return pair_of((vector * WIDTH - 0.5f * (v.width - 1)) + to_real(OWN_LANES),
                   row - 0.5f * (v.height - 1));
}

ARITHMETIC number evaluate(view v, pair position, constant scalar4 *numbers)
{
    const pair z =
        pair_of(fused(position.x, v.step.x, v.centre.x), fused(position.y, v.step.y, v.centre.y));
    EXPRESSION
}

#ifndef SCHEME

KERNEL tabulate(long first, constant scalar4 *numbers, global uchar *result, form f, view v)
{
    const int row = first + get_group_id(0);
    for (int vector = get_local_id(0); vector * WIDTH < v.width; vector += GROUP) {
        const number w = evaluate(v, position_of(v, vector, row), numbers);
        const pair value = narrowed(number_if(is_undefined(w), UNDEFINED, w));
        store_pixels(result + row * f.stride, vector, F32, 2, f, pixels_of(value.x, 0, 0, value.y));
    }
}

#else

#include "render/schemes.cl"

/* As gi_disc in lib/render/legend.h: the disc that shows the colours of the unit disc. */
typedef struct {
    float x, y, radius;
} disc;

INLINE number with_key(number w, pair position, disc key)
{
    const pair inside =
        pair_of((position.x - key.x) / key.radius, (key.y - position.y) / key.radius);
    return number_if(pair_norm(inside) < 1, widened(inside), w);
}

/* `legend` has two channels: how much white ink, on how much black shade. `undefined` starts as
 * zeros, and counts for each row the pixels whose last sample is NaN. */
KERNEL paint(long first, constant scalar4 *numbers, global uchar *result, form f, view v,
             int samples, global const float4 *texels, int texture_width, int texture_height,
             global const uchar *legend, form legend_form, disc key, global uint *undefined)
{
    mask nan_counts = 0;
    const picture t = {texels, texture_width, texture_height};
    const int row = first + get_group_id(0);
    const float spacing = 1.0f / samples;
    for (int vector = get_local_id(0); vector * WIDTH < v.width; vector += GROUP) {
        const pair middle = position_of(v, vector, row);
        colour total = colour_of(0, 0, 0);
        mask is_nan = 0;
        for (int down = 1 - samples; down < samples; down += 2) {
            for (int across = 1 - samples; across < samples; across += 2) {
                const pair position =
                    pair_sum(middle, pair_scaled(pair_of(across, down), 0.5f * spacing));
                const number w = evaluate(v, position, numbers);
                is_nan = is_undefined(w);
                const colour c = colour_for(HAS_LEGEND ? with_key(w, position, key) : w, t);
                total = colour_of(total.r + c.r, total.g + c.g, total.b + c.b);
            }
        }
        nan_counts -= is_nan & CONVERT(BITS, vector * WIDTH + OWN_LANES < v.width);
        colour c = dimmed(total, spacing * spacing);
        if (HAS_LEGEND) {
            const pixels marks =
                load_pixels(legend + row * legend_form.stride, vector, U8, 2, legend_form);
            c = blended(dimmed(c, 1 - marks.alpha), colour_of(1, 1, 1), marks.r);
        }
        store_pixels(result + row * f.stride, vector, TYPE, 3, f, pixels_of(c.r, c.g, c.b, 1));
    }
    int nan_count = 0;
    for (int lane = 0; lane < WIDTH; lane++)
        nan_count += LANE(BITS, nan_counts, lane);
    if (nan_count > 0)
        atomic_add(&undefined[row], nan_count);
}

#endif
