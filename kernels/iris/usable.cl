/* Finding lashes and glints, in a patch where the iris always has the same size. */
#include "device/prelude.cl"
#include "iris/grid.cl"

#include "iris/eye.cl"
#include "iris/levels.cl"

/* `shades` gets (value - black) * scale in bytes. So does `exposed`, with 0 only where hidden. */
KERNEL sample_patch(global const float *values, global const pyramid *p, eye e, float black,
                    float scale, global uchar *shades, global uchar *exposed)
{
    const float step = e.limbus.r / PATCH_RADIUS;
    EACH_PLACE (column, row, PATCH_SIDE, PATCH_SIDE, WIDTH) {
        const floats x = e.limbus.x + step * (CONVERT(float, OWN_LANES + column) - PATCH_SIDE / 2);
        const floats y = e.limbus.y + step * (row - PATCH_SIDE / 2);
        const floats grey = (sample_pyramid(values, p, x, y, 1.4f * step) - black) * scale;
        const floats shown = is_exposed(e, x, y) ? on_image(larger(grey, 1 / 255.0f), p, x, y) : 0;
        STORE(uchar, shades + row * PATCH_STRIDE + column, to_bytes(grey));
        STORE(uchar, exposed + row * PATCH_STRIDE + column, to_bytes(shown));
    }
}

typedef struct {
    int darkest, brightest; /* shades that the iris itself may have */
    int groove;             /* what a closing brightens by more is a lash */
    int faint_groove; /* near a lid, so is a line that is darker than both its sides by more */
} limits;

#define LINE_REACH 4      /* the pixels on each side of a line's middle */
#define LINE_WIDTH 3      /* from a line to its sides */
#define LASH_LENGTH 0.35f /* of faint lashes, in radii of the iris */

INLINE ints shade_at(global const uchar *shade)
{
    return CONVERT(int, LOAD(uchar, shade));
}

/* To the pixel that is nearest to a short step. */
INLINE int offset_of(float2 step)
{
    const int2 whole = convert_int2(step + 8.5f) - 8;
    return whole.y * PATCH_STRIDE + whole.x;
}

/*
 * Whether each pixel lies on a dark line, of five that point away from the lids. The steps along a
 * line measure the noise, from which it must stand out too.
 */
INLINE ints is_on_line(global const uchar *middle, eye e, int faint_groove)
{
    ints is_on = 0;
    for (int lean = -2; lean <= 2; lean++) {
        const float2 way =
            (float2)(0.45f * lean * e.along_x - e.along_y, 0.45f * lean * e.along_y + e.along_x) /
            sqrt(1 + 0.2025f * lean * lean);
        const int aside = offset_of(LINE_WIDTH * (float2)(way.y, -way.x));
        ints left = 0, right = 0, steps = 0;
        ints last = shade_at(middle + offset_of(-LINE_REACH * way));
        for (int i = -LINE_REACH; i <= LINE_REACH; i++) {
            global const uchar *at = middle + offset_of(i * way);
            const ints own = shade_at(at);
            left += shade_at(at - aside) - own;
            right += shade_at(at + aside) - own;
            steps += max(own - last, last - own);
            last = own;
        }
        const ints depth = min(left, right);
        is_on = is_on || (2 * depth > 3 * steps && depth > (2 * LINE_REACH + 1) * faint_groove);
    }
    return is_on;
}

/* `clear` gets 0 for a lash or a glint, else 1. `exposed` becomes 1 where it was not 0. */
KERNEL find_flaws(global const uchar *shades, global const uchar *closed, eye e, limits l,
                  global uchar *exposed, global uchar *clear)
{
    EACH_PLACE (column, row, PATCH_SIDE, PATCH_SIDE, WIDTH) {
        const int at = row * PATCH_STRIDE + column;
        const ints shade = shade_at(shades + at);
        const ints depth = shade_at(closed + at) - shade;
        const ints counts = CONVERT(int, LOAD(uchar, exposed + at)) > 0;
        ints is_flaw = shade < l.darkest || shade > l.brightest || depth > l.groove;
        const floats x = CONVERT(float, OWN_LANES + column - PATCH_SIDE / 2) / PATCH_RADIUS;
        const floats y = (float)(row - PATCH_SIDE / 2) / PATCH_RADIUS;
        const ints is_near_lid = counts && within_lids(e, x, y) < LASH_LENGTH;
        const int margin = PATCH_SIDE / 2 - PATCH_RADIUS;
        if (min(column, row) >= margin && max(column, row) < PATCH_SIDE - margin &&
            any(is_near_lid ? (ints)-1 : 0))
            is_flaw = is_flaw || (is_near_lid && is_on_line(shades + at, e, l.faint_groove));
        STORE(uchar, exposed + at, CONVERT(uchar, counts ? (ints)1 : 0));
        STORE(uchar, clear + at, CONVERT(uchar, counts && is_flaw ? (ints)0 : 1));
    }
}
