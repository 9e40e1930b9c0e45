/*
 * A function of two angles, and its derivatives by each. A group takes one circle of latitude;
 * the first and the last are the poles. The host defines the expression.
 */
#include "device/prelude.cl"
#include "expr/language.cl"
#include "expr/pixels.cl"

#include "expr/harmonic.cl"

/* As `parts` in lib/ops/harmonics.c. */
#define WHOLE 0
#define IMAGINARY_PART 2

NOINLINE number evaluate(const direction *at, constant float4 *numbers,
                         number *derivative){EXPRESSION}

INLINE void store_part(global uchar *row, int vector, form f, number w, int part)
{
    const pair z = narrowed(number_if(is_undefined(w), UNDEFINED, w));
    const real x = part == IMAGINARY_PART ? z.y : z.x;
    store_pixels(row, vector, F32, 2, f, pixels_of(x, 0, 0, part == WHOLE ? z.y : 0));
}

/* There are `steps` from pole to pole, and twice as many around. */
KERNEL tabulate(long first, constant float4 *numbers, global uchar *values, global uchar *by_theta,
                global uchar *by_phi, form f, int steps, int part)
{
    const int row = first + get_group_id(0);
    const float from_pole = (float)min(row, steps - row) / steps;
    const pair angles = circular_pi(OWN_LANES == 0 ? (real)from_pole : (real)(0.5f * from_pole));
    direction at;
    at.theta = M_PI_F * row / steps;
    at.cosine = 2 * row > steps ? -angles.x.s0 : angles.x.s0;
    at.sine = angles.y.s0;
    at.gap = 2 * row == steps ? 1 : 2 * angles.y.s1 * angles.y.s1;

    for (int vector = get_local_id(0); vector * WIDTH < 2 * steps; vector += GROUP) {
        const real half_turns = to_real(vector * WIDTH + OWN_LANES) / steps;
        at.phi = M_PI_F * half_turns;
        at.turn = circular_pi(half_turns);
        for (int angle = 0; angle < 2; angle++) {
            at.theta_derivative = 1 - angle;
            at.phi_derivative = angle;
            number derivative;
            const number value = evaluate(&at, numbers, &derivative);
            store_part((angle ? by_phi : by_theta) + row * f.stride, vector, f, derivative, part);
            if (angle == 0)
                store_part(values + row * f.stride, vector, f, value, part);
        }
    }
}
