#include "noise/floor.h"

#include "base/size.h"

/* Hoare's quickselect. */
float gi_order_statistic(float *values, size_t count, size_t index)
{
    const ptrdiff_t wanted = (ptrdiff_t)index;
    for (ptrdiff_t first = 0, last = (ptrdiff_t)count - 1; first < last;) {
        const float pivot = values[wanted];
        ptrdiff_t up = first;
        ptrdiff_t down = last;
        while (up <= down) {
            while (values[up] < pivot)
                up++;
            while (values[down] > pivot)
                down--;
            if (up <= down) {
                const float value = values[up];
                values[up++] = values[down];
                values[down--] = value;
            }
        }
        first = down < wanted ? up : first;
        last = up > wanted ? down : last;
    }
    return values[index];
}

/* The low band has the fewest coefficients, but a picture shows there first. */
static float roughness(const gi_reading *reading)
{
    const float *energies = reading->energies;
    return 37 * energies[GI_LOW_BAND] + 26 * energies[GI_MIDDLE_BAND] +
           22 * energies[GI_CORNER_BAND];
}

static gi_floor average_up_to(const gi_reading *readings, size_t count, float limit)
{
    double brightness = 0;
    double energies[GI_BANDS] = {0};
    double retained = 0;
    size_t chosen = 0;
    for (const gi_reading *reading = readings; reading < readings + count; reading++) {
        if (roughness(reading) > limit)
            continue;
        brightness += reading->brightness;
        retained += reading->retained;
        for (int band = 0; band < GI_BANDS; band++)
            energies[band] += reading->energies[band];
        chosen++;
    }
    const double n = (double)chosen;
    return (gi_floor){
        .mean = {(float)(brightness / n),
                 {(float)(energies[0] / n), (float)(energies[1] / n), (float)(energies[2] / n)},
                 (float)(retained / n)},
        .count = chosen,
    };
}

/*
 * The very flattest blocks are so partly by chance, and understate the noise. Two steps of a mean
 * shift admit all blocks that noise of their strength explains, which leaves a bias of about 1%.
 */
gi_floor gi_find_floor(const gi_reading *readings, size_t count, float *scratch)
{
    for (size_t i = 0; i < count; i++)
        scratch[i] = roughness(&readings[i]);
    const size_t flattest = gi_min(count, gi_max(4, count * 7 / 100));
    gi_floor floor =
        average_up_to(readings, count, gi_order_statistic(scratch, count, flattest - 1));
    for (int step = 0; step < 2; step++)
        floor = average_up_to(readings, count, 1.5F * roughness(&floor.mean));
    return floor;
}
