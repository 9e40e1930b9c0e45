/*
 * Heat flow with a conductivity for each pixel. The plane of conductivities marks a fixed pixel by
 * its sign bit.
 */

/* The weight of the link between two neighbours: half of it lies in each, so they act in series. */
#define CONDUCTANCE(a, b) (fabs(a) * (fabs(b) / (fabs(a) + fabs(b) + FLT_MIN)) * ((real)2 / 3))
