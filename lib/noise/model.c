#include "noise/model.h"

#include <math.h>

gi_noise gi_white_noise(unsigned channels, double deviation)
{
    const gi_basis grey = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    const gi_basis opponent = {{
        {1 / sqrt(3), 1 / sqrt(3), 1 / sqrt(3)},
        {1 / sqrt(2), 0, -1 / sqrt(2)},
        {1 / sqrt(6), -2 / sqrt(6), 1 / sqrt(6)},
    }};
    gi_noise noise = {GI_WHITE_NOISE, channels, channels == 1 ? grey : opponent};
    for (unsigned c = 0; c < channels; c++)
        for (int level = 0; level < GI_NOISE_LEVELS; level++)
            noise.spectrum[c][level] = deviation * deviation;
    for (int k = 0; k < GI_KNOTS; k++)
        noise.curve.values[k] = 1;
    return noise;
}

/* Most correlated noise has levelled off at four pixels. */
double gi_noise_deviation(const gi_noise *noise)
{
    return sqrt(noise->spectrum[0][2]);
}

void gi_noise_amplify(gi_noise *noise, double factor)
{
    for (unsigned c = 0; c < noise->components; c++)
        for (int level = 0; level < GI_NOISE_LEVELS; level++)
            noise->spectrum[c][level] *= factor * factor;
    noise->gain *= factor * factor;
    noise->offset *= factor * factor;
}

double gi_luminance_gain(const gi_basis *basis)
{
    return basis->rows[0][0] + basis->rows[0][1] + basis->rows[0][2];
}

double gi_curve_at(const gi_curve *curve, double brightness)
{
    const double *knots = curve->knots;
    const double *values = curve->values;
    if (!(brightness > knots[0]))
        return values[0];
    for (int k = 1; k < GI_KNOTS; k++)
        if (brightness < knots[k])
            return values[k - 1] + (values[k] - values[k - 1]) * (brightness - knots[k - 1]) /
                                       (knots[k] - knots[k - 1]);
    return values[GI_KNOTS - 1];
}
