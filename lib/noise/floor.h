/* The noise floor: the energy of the flattest blocks, which hold noise and little else. */
#ifndef GI_NOISE_FLOOR_H
#define GI_NOISE_FLOOR_H

#include "noise/blocks.h"

/* One component of one block. Energies are the variances of white noise that would give them. */
typedef struct gi_reading {
    float brightness;
    float energies[GI_BANDS];
    float retained; /* the fraction of the noise's variance that clipping has left */
} gi_reading;

typedef struct gi_floor {
    gi_reading mean; /* of the blocks on the floor */
    size_t count;
} gi_floor;

/* Takes at least one reading. `scratch` has room for as many floats. */
gi_floor gi_find_floor(const gi_reading *readings, size_t count, float *scratch);

/* The energy of the top octave. */
static inline double gi_octave_energy(const gi_reading *reading)
{
    return (26.0 * reading->energies[GI_MIDDLE_BAND] + 22.0 * reading->energies[GI_CORNER_BAND]) /
           48;
}

/* The value that would have this index if the values were sorted. It reorders them. */
float gi_order_statistic(float *values, size_t count, size_t index);

#endif
