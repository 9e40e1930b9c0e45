#include "base/number.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *gi_parse_number(const char *text, double *number)
{
    locale_t plain = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0);
    if (!plain)
        return NULL;
    locale_t previous = uselocale(plain);
    char *end = NULL;
    *number = strtod(text, &end);
    uselocale(previous);
    freelocale(plain);

    /* strtod also takes leading space, hexadecimal, "inf" and "nan". */
    const size_t length = (size_t)(end - text);
    if (length == 0 || strspn(text, "0123456789+-.eE") < length || !isfinite(*number))
        return NULL;
    return end;
}
