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
} limits;

/* `clear` gets 0 for a lash or a glint, else 1. `exposed` becomes 1 where it was not 0. */
KERNEL find_flaws(global const uchar *shades, global const uchar *closed, limits l,
                  global uchar *exposed, global uchar *clear)
{
    EACH_PLACE (column, row, PATCH_SIDE, PATCH_SIDE, WIDTH) {
        const int at = row * PATCH_STRIDE + column;
        const ints shade = CONVERT(int, LOAD(uchar, shades + at));
        const ints depth = CONVERT(int, LOAD(uchar, closed + at)) - shade;
        const ints counts = CONVERT(int, LOAD(uchar, exposed + at)) > 0;
        const ints is_flaw = shade < l.darkest || shade > l.brightest || depth > l.groove;
        STORE(uchar, exposed + at, CONVERT(uchar, counts ? (ints)1 : 0));
        STORE(uchar, clear + at, CONVERT(uchar, counts && is_flaw ? (ints)0 : 1));
    }
}
