/* Evidence for the edges of the eyelids. */
#include "device/prelude.cl"
#include "iris/grid.cl"

#include "iris/eye.cl"
#include "iris/levels.cl"

/*
 * Each lid has a sheet, with a row for each step across the eye, and places that run from `lowest`
 * towards that lid. Lengths are in radii of the iris.
 */
typedef struct {
    int rows, places, stride;
    float row_step, step, lowest;
    float scale; /* makes 1 of a slope that counts for little */
} sheet_shape;

/* Places at each end of a row that only serve to measure slopes. */
#define MARGIN 4

/* Where some places lie in the image: their x, and `y`. */
INLINE floats sheet_points(sheet_shape s, eye e, int row, int place, floats *y)
{
    const float u = e.limbus.r * s.row_step * (row % s.rows - (s.rows - 1) / 2.0f);
    const floats height = s.lowest + s.step * CONVERT(float, OWN_LANES + place);
    const floats v = (row < s.rows ? -e.limbus.r : e.limbus.r) * height;
    *y = e.limbus.y + e.along_y * u + e.along_x * v;
    return e.limbus.x + e.along_x * u - e.along_y * v;
}

KERNEL sample_sheets(global const float *values, global const pyramid *p, sheet_shape s, eye e,
                     global float *sheets)
{
    EACH_PLACE (place, row, s.places + 2 * MARGIN, 2 * s.rows, WIDTH) {
        floats y;
        const floats x = sheet_points(s, e, row, place - MARGIN, &y);
        const floats value = sample_pyramid(values, p, x, y, 1.8f * s.step * e.limbus.r);
        STORE(float, sheets + row * s.stride + place, on_image(value * s.scale, p, x, y));
    }
}

/* Near 1 on a clear edge that runs across the eye, unless it is the pupil's or the iris's own. */
KERNEL weigh_lids(global const float *sheets, sheet_shape s, eye e, global float *evidence)
{
    EACH_PLACE (place, row, s.places, 2 * s.rows, WIDTH) {
        global const float *own = sheets + row * s.stride + place + MARGIN;
        global const float *before = row % s.rows > 0 ? own - s.stride : own;
        global const float *after = (row + 1) % s.rows > 0 ? own + s.stride : own;
        floats slope = 0;
        floats across = LOAD(float, after) - LOAD(float, before);
        UNROLL
        for (int i = 1; i <= 2; i++) {
            slope += LOAD(float, before + i) + LOAD(float, own + i) + LOAD(float, after + i);
            slope -= LOAD(float, before - i) + LOAD(float, own - i) + LOAD(float, after - i);
            across += LOAD(float, after - i) - LOAD(float, before - i);
            across += LOAD(float, after + i) - LOAD(float, before + i);
        }
        slope /= 6;
        across /= 5;
        const floats weight = slope * slope / (slope * slope + across * across + 1);

        floats unused, y;
        const floats x = sheet_points(s, e, row, place, &y);
        const floats from_outlines = smaller(fabs(beyond_oval(e.pupil, x, y, &unused)),
                                             fabs(beyond_oval(e.limbus, x, y, &unused)));
        STORE(float, evidence + row * s.stride + place,
              from_outlines > 0.07f * e.limbus.r ? weight : 0);
    }
}
