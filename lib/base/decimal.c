/*
 * A double is so much finer than a float that one inexact product nearly always shows which float
 * a decimal number rounds to. The rest go to the C library, spelled without a decimal point.
 */
#include "base/decimal.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    QUICK_DIGITS = 19, /* fit in 64 bits */
    MAX_DIGITS = 400,
    SPELLING_SIZE = MAX_DIGITS + 16,
    LARGEST_POWER = 69, /* beyond which, either way, QUICK_DIGITS leave the range of floats */
    HUGE_EXPONENT = 100000,
    ROUND_TRIP_DIGITS = 9,
};

#define DECADE(n)                                                                             \
    1e##n##0, 1e##n##1, 1e##n##2, 1e##n##3, 1e##n##4, 1e##n##5, 1e##n##6, 1e##n##7, 1e##n##8, \
        1e##n##9

static const double powers[LARGEST_POWER + 1] = {DECADE(0), DECADE(1), DECADE(2), DECADE(3),
                                                 DECADE(4), DECADE(5), DECADE(6)};

/* The digits, read as a whole number, times ten to the exponent. */
struct decimal {
    const char *text; /* the digits, perhaps with a point among them */
    long count;
    uint64_t digits; /* valid up to QUICK_DIGITS */
    int exponent;
    bool is_whole;
};

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_sign(char c)
{
    return (c == '-') | (c == '+');
}

static inline const char *scan_digits(const char *c, uint64_t *digits)
{
    uint64_t sum = *digits;
    for (; is_digit(*c); c++)
        sum = sum * 10 + (uint64_t)(*c - '0');
    *digits = sum;
    return c;
}

/* Fortran drops the E before three digits. With more behind them, they begin the next number. */
static inline bool is_bare_exponent(const char *c)
{
    return is_sign(c[0]) && is_digit(c[1]) && is_digit(c[2]) && is_digit(c[3]) &&
           (c[4] <= ' ' || is_sign(c[4]));
}

static inline const char *scan_exponent(const char *c, bool has_point, int *exponent)
{
    const int letter = *c | ('a' - 'A');
    if ((letter == 'e' || letter == 'd') && is_digit(c[1 + is_sign(c[1])]))
        c++;
    else if (!has_point || !is_bare_exponent(c))
        return c;
    const int sign = *c == '-' ? -1 : 1;
    int size = 0;
    for (c += is_sign(*c); is_digit(*c); c++)
        size = size < HUGE_EXPONENT ? size * 10 + (*c - '0') : size;
    *exponent += sign * size;
    return c;
}

static inline const char *scan_decimal(const char *text, struct decimal *decimal)
{
    *decimal = (struct decimal){.text = text};
    const char *point = scan_digits(text, &decimal->digits);
    const bool has_point = *point == '.';
    const char *end = has_point ? scan_digits(point + 1, &decimal->digits) : point;
    decimal->count = end - text - has_point;
    if (decimal->count == 0 || decimal->count > MAX_DIGITS)
        return NULL;
    decimal->exponent = (int)(point + has_point - end);
    end = scan_exponent(end, has_point, &decimal->exponent);
    decimal->is_whole = end == point;
    return end;
}

static const char *scan_name(const char *text, double *number)
{
    static const char *const names[] = {"nan", "infinity", "inf"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        size_t length = 0;
        while (names[i][length] && (text[length] | ('a' - 'A')) == names[i][length])
            length++;
        if (!names[i][length]) {
            *number = i == 0 ? NAN : INFINITY;
            return text + length;
        }
    }
    return NULL;
}

static const char *spell(struct decimal decimal, char spelling[SPELLING_SIZE])
{
    long length = 0;
    for (const char *c = decimal.text; length < decimal.count; c++)
        if (*c != '.')
            spelling[length++] = *c;
    snprintf(spelling + length, (size_t)(SPELLING_SIZE - length), "e%d", decimal.exponent);
    return spelling;
}

static inline double times_ten_to(double number, int exponent)
{
    if (exponent < 0)
        return exponent < -LARGEST_POWER ? 0 : number / powers[-exponent];
    return number * powers[exponent < LARGEST_POWER ? exponent : LARGEST_POWER];
}

/* Returns false if the three roundings on the way leave a doubt. */
static inline bool round_quickly(uint64_t digits, int exponent, float *number)
{
    const double near = times_ten_to((double)digits, exponent);
    *number = (float)(near * (1 - 0x1p-50));
    return *number == (float)(near * (1 + 0x1p-50));
}

const char *gi_scan_float(const char *text, float *number, bool *is_whole)
{
    struct decimal decimal;
    const char *end = scan_decimal(text + is_sign(*text), &decimal);
    float size = 0;
    if (!end) {
        double named = 0;
        end = scan_name(decimal.text, &named);
        size = (float)named;
    } else if (decimal.count > QUICK_DIGITS ||
               !round_quickly(decimal.digits, decimal.exponent, &size)) {
        char spelling[SPELLING_SIZE];
        size = strtof(spell(decimal, spelling), NULL);
    }
    /* Not a branch, which the signs of an orbital would mislead. */
    *number = copysignf(size, (float)(1 - 2 * (*text == '-')));
    *is_whole = decimal.is_whole;
    return end;
}

const char *gi_scan_double(const char *text, double *number, bool *is_whole)
{
    struct decimal decimal;
    char spelling[SPELLING_SIZE];
    const char *end = scan_decimal(text + is_sign(*text), &decimal);
    double size = 0;
    if (end)
        size = strtod(spell(decimal, spelling), NULL);
    else
        end = scan_name(decimal.text, &size);
    *number = *text == '-' ? -size : size;
    *is_whole = decimal.is_whole;
    return end;
}

char *gi_print_whole(char *text, unsigned long long number)
{
    char *end = text + 1;
    for (unsigned long long rest = number; rest >= 10; rest /= 10)
        end++;
    *end = '\0';
    for (char *c = end; c > text; number /= 10)
        *--c = (char)('0' + number % 10);
    return end;
}

/* Finds digits and an exponent for a positive, finite float. */
static uint64_t shorten(float size, int *exponent)
{
    /* The place of the first digit, or else of the second. */
    int place = (int)floor(ilogbf(size) * (M_LN2 / M_LN10));
    place += times_ten_to(size, -place) >= 10;
    uint64_t digits = 0;
    for (int count = ROUND_TRIP_DIGITS - 2; count <= ROUND_TRIP_DIGITS; count++) {
        *exponent = place + 1 - count;
        digits = (uint64_t)llrint(times_ten_to(size, -*exponent));
        float back = 0;
        if (round_quickly(digits, *exponent, &back) && back == size)
            break;
    }
    for (; digits % 10 == 0; digits /= 10)
        ++*exponent;
    return digits;
}

char *gi_print_float(char *text, float number)
{
    if (isnan(number))
        return stpcpy(text, "nan");
    *text = '-';
    text += signbit(number) != 0;
    if (number == 0 || isinf(number))
        return stpcpy(text, number == 0 ? "0" : "inf");

    int exponent = 0;
    const uint64_t digits = shorten(fabsf(number), &exponent);
    if (exponent >= 0 && exponent < 6)
        return gi_print_whole(text, digits * (uint64_t)powers[exponent]);
    if (exponent > 0 || exponent < -12) {
        text = stpcpy(gi_print_whole(text, digits), exponent < 0 ? "e-" : "e");
        return gi_print_whole(text, (unsigned)abs(exponent));
    }
    /* A leading 1 keeps the fraction's zeros, and then gives way to the point. */
    const uint64_t one = (uint64_t)powers[-exponent];
    char *point = gi_print_whole(text, digits / one);
    char *end = gi_print_whole(point, one + digits % one);
    *point = '.';
    return end;
}
