#include "iris/quantile.h"

#include <math.h>

/* Hoare's selection. */
float gi_quantile(float *values, int count, float fraction)
{
    int high = -1;
    for (int i = 0; i < count; i++)
        if (!isnan(values[i]))
            values[++high] = values[i];
    if (high < 0)
        return NAN;
    const int wanted = (int)lroundf(fraction * (float)high);
    for (int low = 0; low < high;) {
        const float pivot = values[wanted];
        int i = low;
        int k = high;
        while (i <= k) {
            while (i < high && values[i] < pivot)
                i++;
            while (k > low && values[k] > pivot)
                k--;
            if (i <= k) {
                const float first = values[i];
                values[i++] = values[k];
                values[k--] = first;
            }
        }
        low = k < wanted ? i : low;
        high = wanted < i ? k : high;
    }
    return values[wanted];
}
