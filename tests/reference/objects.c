#include "reference/objects.h"

#include <math.h>
#include <stdlib.h>

int scene_size(scene s)
{
    return s.width * s.height * s.depth;
}

scene scene_like(scene other)
{
    other.at = calloc((size_t)scene_size(other), sizeof *other.at);
    return other;
}

void scene_position(scene s, int index, int position[3])
{
    position[0] = index % s.width;
    position[1] = index / s.width % s.height;
    position[2] = index / s.width / s.height;
}

/* -1 outside. */
static int index_of(scene s, int x, int y, int z)
{
    const bool is_inside = x >= 0 && x < s.width && y >= 0 && y < s.height && z >= 0 && z < s.depth;
    return is_inside ? (z * s.height + y) * s.width + x : -1;
}

int scene_neighbours(scene s, int index, bool corners, int neighbours[26])
{
    int p[3];
    int count = 0;
    scene_position(s, index, p);
    for (int n = 0; n < 27; n++) {
        const int d[3] = {n % 3 - 1, n / 3 % 3 - 1, n / 9 - 1};
        const int steps = abs(d[0]) + abs(d[1]) + abs(d[2]);
        const int other = index_of(s, p[0] + d[0], p[1] + d[1], p[2] + d[2]);
        if (other >= 0 && steps > 0 && (corners || steps == 1))
            neighbours[count++] = other;
    }
    return count;
}

bool scene_is_border(scene s, int index)
{
    int neighbours[26];
    return scene_neighbours(s, index, false, neighbours) < (s.depth > 1 ? 6 : 4);
}

scene reference_components(scene s, bool corners)
{
    const scene labels = scene_like(s);
    int *stack = malloc((size_t)scene_size(s) * sizeof *stack);
    int count = 0;
    for (int first = 0; first < scene_size(s); first++) {
        if (!(s.at[first] > 0) || labels.at[first] > 0)
            continue;
        labels.at[first] = ++count;
        stack[0] = first;
        for (int waiting = 1; waiting > 0;) {
            int near[26];
            for (int n = scene_neighbours(s, stack[--waiting], corners, near); n-- > 0;) {
                if (s.at[near[n]] == s.at[first] && labels.at[near[n]] == 0) {
                    labels.at[near[n]] = count;
                    stack[waiting++] = near[n];
                }
            }
        }
    }
    free(stack);
    return labels;
}

double reference_distance(scene s, int a, int b, const double spacing[3])
{
    int p[3];
    int q[3];
    double square = 0;
    scene_position(s, a, p);
    scene_position(s, b, q);
    for (int i = 0; i < 3; i++)
        square += (p[i] - q[i]) * spacing[i] * (p[i] - q[i]) * spacing[i];
    return sqrt(square);
}

scene reference_distances(scene s, const double spacing[3])
{
    const scene result = scene_like(s);
    for (int i = 0; i < scene_size(s); i++)
        result.at[i] = s.at[i] > 0 ? INFINITY : 0;
    for (int site = 0; site < scene_size(s); site++)
        for (int i = 0; !(s.at[site] > 0) && i < scene_size(s); i++)
            if (result.at[i] > 0)
                result.at[i] = fmin(result.at[i], reference_distance(s, i, site, spacing));
    return result;
}

scene reference_reconstruction(scene marker, scene limit, bool corners)
{
    const int size = scene_size(limit);
    const scene result = scene_like(limit);
    for (int i = 0; i < size; i++)
        result.at[i] = fmin(marker.at[i], limit.at[i]);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (int step = 0; step < 2 * size; step++) {
            const int i = step < size ? step : 2 * size - 1 - step;
            int near[26];
            for (int n = scene_neighbours(limit, i, corners, near); n-- > 0;) {
                const double value = fmin(result.at[near[n]], limit.at[i]);
                has_changed |= value > result.at[i];
                result.at[i] = fmax(result.at[i], value);
            }
        }
    }
    return result;
}

scene reference_watershed(scene relief, scene markers)
{
    const scene labels = scene_like(relief);
    int *queue = malloc((size_t)scene_size(relief) * sizeof *queue);
    int waiting = 0;
    for (int i = 0; i < scene_size(relief); i++) {
        if (markers.at[i] > 0 && !isnan(relief.at[i])) {
            labels.at[i] = markers.at[i];
            queue[waiting++] = i;
        }
    }
    while (waiting > 0) {
        int lowest = 0;
        for (int k = 1; k < waiting; k++)
            lowest = relief.at[queue[k]] < relief.at[queue[lowest]] ? k : lowest;
        const int pixel = queue[lowest];
        queue[lowest] = queue[--waiting];
        int near[26];
        for (int n = scene_neighbours(relief, pixel, false, near); n-- > 0;) {
            if (labels.at[near[n]] == 0 && !isnan(relief.at[near[n]])) {
                labels.at[near[n]] = labels.at[pixel];
                queue[waiting++] = near[n];
            }
        }
    }
    free(queue);
    return labels;
}

static int compare(const void *a, const void *b)
{
    const double left = *(const double *)a;
    const double right = *(const double *)b;
    return isnan(left) || isnan(right) ? !!isnan(left) - !!isnan(right)
                                       : (left > right) - (left < right);
}

static int clamped(int position, int length)
{
    return position < 0 ? 0 : position >= length ? length - 1 : position;
}

static int mirrored(int position, int length)
{
    while (length > 1 && clamped(position, length) != position)
        position = 2 * clamped(position, length) - position;
    return clamped(position, length);
}

static void gather(scene s, int index, const int sides[3], int (*bring_in)(int, int),
                   double *window)
{
    int p[3];
    scene_position(s, index, p);
    for (int z = 0; z < sides[2]; z++)
        for (int y = 0; y < sides[1]; y++)
            for (int x = 0; x < sides[0]; x++)
                *window++ = s.at[index_of(s, bring_in(p[0] + x - sides[0] / 2, s.width),
                                          bring_in(p[1] + y - sides[1] / 2, s.height),
                                          bring_in(p[2] + z - sides[2] / 2, s.depth))];
}

scene reference_rank(scene s, const int sides[3], int rank)
{
    const size_t count = (size_t)sides[0] * (size_t)sides[1] * (size_t)sides[2];
    const scene result = scene_like(s);
    double *window = calloc(count, sizeof *window);
    for (int i = 0; i < scene_size(s); i++) {
        gather(s, i, sides, clamped, window);
        qsort(window, count, sizeof *window, compare);
        result.at[i] = window[rank];
    }
    free(window);
    return result;
}

scene reference_sauvola(scene s, const int radii[3], double k, double half_range)
{
    const int sides[3] = {2 * radii[0] + 1, 2 * radii[1] + 1, 2 * radii[2] + 1};
    const int count = sides[0] * sides[1] * sides[2];
    const scene levels = scene_like(s);
    double *window = calloc((size_t)count, sizeof *window);
    for (int i = 0; i < scene_size(s); i++) {
        double mean = 0;
        double variance = 0;
        gather(s, i, sides, mirrored, window);
        for (int n = 0; n < count; n++)
            mean += window[n] / count;
        for (int n = 0; n < count; n++)
            variance += (window[n] - mean) * (window[n] - mean) / count;
        levels.at[i] = mean * (1 + k * (sqrt(variance) / half_range - 1));
    }
    free(window);
    return levels;
}

static bool has_label(scene labels, int x, int y, double label)
{
    const int index = index_of(labels, x, y, 0);
    return index >= 0 && labels.at[index] == label;
}

static bool is_outline(scene s, int x, int y, double label)
{
    return has_label(s, x, y, label) &&
           !(has_label(s, x - 1, y, label) && has_label(s, x + 1, y, label) &&
             has_label(s, x, y - 1, label) && has_label(s, x, y + 1, label));
}

double reference_perimeter(scene labels, double label)
{
    double length = 0;
    for (int i = 0; i < scene_size(labels); i++) {
        const int x = i % labels.width;
        const int y = i / labels.width;
        if (!is_outline(labels, x, y, label))
            continue;
        int sides = 0;
        int corners = 0;
        for (int n = 0; n < 9; n++)
            if (n != 4 && is_outline(labels, x + n % 3 - 1, y + n / 3 - 1, label))
                ++*(n % 2 ? &sides : &corners);
        if ((sides == 2 || sides == 3) && corners <= 2)
            length += 1;
        else if (sides <= 1 && corners == sides + 2)
            length += sqrt(2);
        else if (sides == 1 && corners > 0 && corners < 3)
            length += (1 + sqrt(2)) / 2;
    }
    return length;
}
