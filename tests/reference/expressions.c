#include "reference/expressions.h"

#include "support/images.h"

#include <math.h>
#include <string.h>

/* Far to the right, where two terms of Stirling's series do. */
double complex reference_gamma(double complex z)
{
    double complex factors = 1;
    for (int i = 0; i < 60; i++)
        factors *= z + i;
    const double complex w = z + 60;
    return cexp((w - 0.5) * clog(w) - w + 1 / (12 * w)) * sqrt(2 * M_PI) / factors;
}

/* The alternating series, by Euler's transform: its partial sums, averaged again and again. */
double complex reference_zeta(double complex s)
{
    long double complex sums[48];
    const int count = sizeof sums / sizeof *sums;
    for (int n = 0; n < count; n++)
        sums[n] = (n ? sums[n - 1] : 0) + (n % 2 ? -1 : 1) * cpowl(n + 1, -s);
    for (int left = count - 1; left > 0; left--)
        for (int n = 0; n < left; n++)
            sums[n] = (sums[n] + sums[n + 1]) / 2;
    return (double complex)sums[0] / (1 - cpow(2, 1 - s));
}

double complex reference_erf(double complex z)
{
    long double complex term = z;
    long double complex sum = z;
    for (int n = 1; n < 150; n++) {
        term *= -z * z / n;
        sum += term / (2 * n + 1);
    }
    return M_2_SQRTPI * (double complex)sum;
}

/* Follows the branch in from far out along z's own ray, which crosses no cut. */
double complex reference_lambert(double complex z, int branch)
{
    double complex w = clog(z * 0x1p20) + 2 * M_PI * I * branch;
    for (int step = 20 * 16; step >= 0; step--) {
        const double complex target = z * exp2(step / 16.0);
        for (int i = 0; i < 8; i++)
            w -= (w - target * cexp(-w)) / (w + 1);
    }
    return w;
}

static double unit(double x)
{
    return fmin(fmax(x, 0), 1);
}

static double fraction(double x)
{
    return x - floor(x);
}

static void shaded_oklab(const double lab[3], double level, double rgb[3])
{
    static const double to_cones[3][2] = {{0.3963377774, 0.2158037573},
                                          {-0.1055613458, -0.0638541728},
                                          {-0.0894841775, -1.2914855480}};
    static const double to_primaries[3][3] = {{4.0767416621, -3.3077115913, 0.2309699292},
                                              {-1.2684380046, 2.6097574011, -0.3413193965},
                                              {-0.0041960863, -0.7034186147, 1.7076147010}};
    const double fade = 1 / (level > 0 ? 1.1 + 70 / (level * level) : 1.4 + 18 / (level * level));
    const double white = level > 0 ? fade : 0;
    const double step = 1 - 0.13 * (1 - white) * (1 - fraction(level));
    for (int c = 0; c < 3; c++) {
        double light = 0;
        for (int k = 0; k < 3; k++) {
            const double cone = lab[0] + to_cones[k][0] * lab[1] + to_cones[k][1] * lab[2];
            light += to_primaries[c][k] * pow(step * (cone * (1 - fade) + white), 3);
        }
        rgb[c] = unit(light > 0.0031308 ? 1.055 * pow(light, 1 / 2.4) - 0.055 : 12.92 * light);
    }
}

void reference_colour(const char *scheme, double complex w, double rgb[3])
{
    const double level = log2(cabs(w));
    const double phase = carg(w);
    const double turn = fraction(phase / (2 * M_PI));
    if (strcmp(scheme, "perceptual") == 0) {
        const double hue = phase + 29 * M_PI / 180;
        shaded_oklab((double[]){0.73 - 0.065 * cos(hue) + 0.07 * sin(hue), 0.028 + 0.158 * cos(hue),
                                0.158 * sin(hue)},
                     level, rgb);
        return;
    }
    if (strcmp(scheme, "colorblind") == 0) {
        shaded_oklab((double[]){0.7 + 0.2 * cos(phase) + 0.11 * sin(phase), -0.016 * sin(phase),
                                0.15 * sin(phase)},
                     level, rgb);
        return;
    }
    for (int c = 0; c < 3; c++) {
        const double from_primary = fabs(fraction(turn - c / 3.0 + 0.5) - 0.5);
        rgb[c] = unit(2 - 6 * from_primary);
        if (strcmp(scheme, "spectrum") == 0)
            rgb[c] *= 0.6 + 0.4 * fraction(level);
        if (strcmp(scheme, "tiles") == 0)
            rgb[c] *= (3 + fraction(2 * level)) * (3 + fraction(18 * turn)) / 16;
        if (strcmp(scheme, "fire") == 0)
            rgb[c] = 1 - (1 - unit(2 * turn - c)) * (1 - 0.35 * fraction(level));
    }
}

void reference_texture(const gpuimg_image *picture, double complex w, double rgb[3])
{
    const gpuimg_layout *layout = &picture->layout;
    const double width = (double)layout->width;
    const double height = (double)layout->height;
    const double x = (width - 1 + creal(w) * fmin(width, height)) / 2;
    const double y = (height - 1 - cimag(w) * fmin(width, height)) / 2;
    memset(rgb, 0, 3 * sizeof *rgb);
    for (int corner = 0; corner < 4; corner++) {
        const double column = floor(x) + (corner & 1);
        const double row = floor(y) + (corner >> 1);
        const double weight = (1 - fabs(x - column)) * (1 - fabs(y - row));
        const size_t pixel = (size_t)(column - width * floor(column / width));
        for (size_t c = 0; c < 3; c++)
            rgb[c] += weight / gpuimg_full_scale(layout) *
                      image_get(picture, pixel * layout->channels + (layout->channels > 2 ? c : 0),
                                (size_t)(row - height * floor(row / height)));
    }
}
