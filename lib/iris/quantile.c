#include "iris/quantile.h"

#include <math.h>

/* Moves the values below `limit` to the front, with no branch to mispredict. Returns their end. */
static int partition(float *values, int first, int end, float limit)
{
    int below = first;
    for (int i = first; i < end; i++) {
        const float value = values[i];
        values[i] = values[below];
        values[below] = value;
        below += value < limit;
    }
    return below;
}

/* Quickselect. */
float gi_quantile(float *values, int count, float fraction)
{
    int end = 0;
    for (int i = 0; i < count; i++)
        if (!isnan(values[i]))
            values[end++] = values[i];
    if (end == 0)
        return NAN;
    const int wanted = (int)lroundf(fraction * (float)(end - 1));
    for (int first = 0; end - first > 1;) {
        const float pivot = values[wanted];
        int split = partition(values, first, end, pivot);
        if (split == first) {
            /* The pivot is the minimum, so all that equal it are set aside. */
            split = partition(values, first, end, nextafterf(pivot, INFINITY));
            if (wanted < split || split == first)
                return pivot;
        }
        if (wanted < split)
            end = split;
        else
            first = split;
    }
    return values[wanted];
}
