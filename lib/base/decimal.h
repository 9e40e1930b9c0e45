/* Floats to and from decimal text in bulk: exact, quick, and alike in every locale. */
#ifndef GI_BASE_DECIMAL_H
#define GI_BASE_DECIMAL_H

#include <stdbool.h>

/* Room for any float as text, with its terminator. */
#define GI_FLOAT_TEXT_SIZE 24

/*
 * Reads the number at the very start of `text` as C or Fortran writes it: 1.5e-3, .5, 1.0D-3,
 * 0.33004-101, Inf or NaN. Returns its end, or NULL if there is none. Nothing is read beyond the
 * next space or terminator. A float is the nearest there is, and infinite beyond the largest.
 * `is_whole` tells whether the number was written with digits alone, after any sign.
 */
const char *gi_scan_float(const char *text, float *number, bool *is_whole);
const char *gi_scan_double(const char *text, double *number, bool *is_whole);

/* Writes few digits that read back as the same float. Returns their end, which it terminates. */
char *gi_print_float(char *text, float number);

/* The same for a whole number, which takes up to 21 bytes. */
char *gi_print_whole(char *text, unsigned long long number);

#endif
