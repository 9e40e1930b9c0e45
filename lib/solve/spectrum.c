/* Fourier analysis of a stencil: its symbol, and bounds on its eigenvalues. */
#include "solve/stencil.h"

#include "base/size.h"

#include <complex.h>
#include <math.h>

enum {
    MAX_WAVES = 64, /* that are sampled along an axis */
};

/* A wave along one axis: e^(i frequency d) - 1 at each offset, which is accurate for long waves
 * too. */
typedef struct wave {
    double frequency;
    double complex change[2 * GI_MAX_RADIUS + 1];
} wave;

static wave wave_of(double frequency, int radius)
{
    wave w = {frequency};
    for (int d = 1; d <= radius; d++) {
        const double half = sin(frequency * d / 2);
        w.change[GI_MAX_RADIUS + d] = -2 * half * half + I * sin(frequency * d);
        w.change[GI_MAX_RADIUS - d] = conj(w.change[GI_MAX_RADIUS + d]);
    }
    return w;
}

/* `turn` is -1 for the wave that runs the other way down the image. */
static double complex response(const gi_stencil *stencil, double sum, const wave *across,
                               const wave *down, int turn)
{
    double complex total = sum;
    GI_FOR_OFFSETS (stencil, dx, dy) {
        const double complex a = across->change[GI_MAX_RADIUS + dx];
        const double complex b = down->change[GI_MAX_RADIUS + turn * dy];
        total += GI_WEIGHT(stencil, dx, dy) * (a + b + a * b);
    }
    return total;
}

double complex gi_symbol(const gi_stencil *stencil, double across, double down)
{
    const wave a = wave_of(across, stencil->radius_x);
    const wave b = wave_of(down, stencil->radius_y);
    return response(stencil, gi_stencil_sum(stencil), &a, &b, 1);
}

/* Samples the cosines or sines that fit a side: the two longest, the shortest, and some between. */
static size_t waves_along(size_t side, int radius, bool reflects, wave *waves)
{
    const size_t count = gi_min(side, radius > 1 ? MAX_WAVES : MAX_WAVES / 6);
    for (size_t i = 0; i < count; i++) {
        const size_t k = count == side || i < 2 ? i : (i - 1) * (side - 1) / (count - 2);
        waves[i] = wave_of(M_PI * (double)(k + !reflects) / (double)(side + !reflects), radius);
    }
    return count;
}

gi_spectrum gi_spectrum_of(const gi_stencil *stencil, size_t width, size_t height, bool reflects,
                           bool halves_x, bool halves_y)
{
    wave across[MAX_WAVES];
    wave down[MAX_WAVES];
    const size_t columns = waves_along(width, stencil->radius_x, reflects, across);
    const size_t rows = waves_along(height, stencil->radius_y, reflects, down);
    const double sum = gi_stencil_sum(stencil);
    const int last_turn = gi_stencil_mirrors(stencil, false, true) ? 1 : -1;

    gi_spectrum s = {INFINITY, -INFINITY, INFINITY, INFINITY};
    for (size_t i = reflects && sum == 0; i < columns * rows; i++) {
        const wave *a = &across[i % columns];
        const wave *b = &down[i / columns];
        for (int turn = 1; turn >= last_turn; turn -= 2) {
            const double complex symbol = response(stencil, sum, a, b, turn);
            s.lambda_min = fmin(s.lambda_min, creal(symbol));
            s.lambda_max = fmax(s.lambda_max, creal(symbol));
            s.safe_step = fmin(s.safe_step, 2 * creal(symbol) / creal(symbol * conj(symbol)));
            if ((halves_x && a->frequency > 0.45 * M_PI) ||
                (halves_y && b->frequency > 0.45 * M_PI))
                s.lambda_min_rough = fmin(s.lambda_min_rough, creal(symbol));
        }
    }
    if (s.lambda_min > s.lambda_max) /* one pixel, and that in the null space */
        return (gi_spectrum){1, 1, 1, 2};
    s.lambda_min_rough = isinf(s.lambda_min_rough) ? s.lambda_min : s.lambda_min_rough;
    return s;
}
