/* Complex functions and their colours, in doubles, and by other methods than the kernels'. */
#ifndef TESTS_REFERENCE_EXPRESSIONS_H
#define TESTS_REFERENCE_EXPRESSIONS_H

#include <gpuimg/gpuimg.h>

#include <complex.h>

/* These four are meant for |z| up to about 5. */
double complex reference_gamma(double complex z);
double complex reference_zeta(double complex s);
double complex reference_erf(double complex z);
double complex reference_lambert(double complex z, int branch);

/* sRGB from 0 to 1, for a finite w other than 0. */
void reference_colour(const char *scheme, double complex w, double rgb[3]);
void reference_texture(const gpuimg_image *picture, double complex w, double rgb[3]);

#endif
