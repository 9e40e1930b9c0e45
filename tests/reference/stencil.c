#include "reference/stencil.h"

#include <math.h>
#include <stdlib.h>

/* A row of A. Entries of one column add up. */
typedef struct row {
    int count;
    int columns[(2 * GI_MAX_RADIUS + 1) * (2 * GI_MAX_RADIUS + 1)];
    double values[(2 * GI_MAX_RADIUS + 1) * (2 * GI_MAX_RADIUS + 1)];
} row;

static void add_entry(row *r, int column, double value)
{
    r->columns[r->count] = column;
    r->values[r->count++] = value;
}

static int reflect(int i, int size)
{
    const int place = (i % (2 * size) + 2 * size) % (2 * size);
    return place < size ? place : 2 * size - 1 - place;
}

static bool is_inside(const reference_system *s, int x, int y)
{
    return x >= 0 && x < s->width && y >= 0 && y < s->height;
}

/* The pixel at (x, y), or the one whose mirror image lies there. */
static int pixel_at(const reference_system *s, int x, int y)
{
    return reflect(y, s->height) * s->width + reflect(x, s->width);
}

static double link_between(const reference_system *s, int x, int y, int dx, int dy)
{
    const int own = pixel_at(s, x, y);
    const int other = pixel_at(s, x + dx, y + dy);
    if (s->kind == GI_CONDUCTION) {
        const double a = fabs(s->coefficients[own]);
        const double b = fabs(s->coefficients[other]);
        return a * b > 0 ? 2 * a * b / (a + b) / 3 : 0;
    }
    if (!is_inside(s, x + dx, y + dy))
        return 0;
    const int direction = dy == 0 ? 0 : dx == 0 ? 1 : dx == dy ? 2 : 3;
    return s->coefficients[direction * s->width * s->height + (own < other ? own : other)];
}

static void find_row(const reference_system *s, int pixel, row *r)
{
    const int x = pixel % s->width;
    const int y = pixel / s->width;
    r->count = 0;
    if (s->kind == GI_STENCIL) {
        GI_FOR_OFFSETS (&s->stencil, dx, dy)
            if (s->reflects || is_inside(s, x + dx, y + dy))
                add_entry(r, pixel_at(s, x + dx, y + dy), GI_WEIGHT(&s->stencil, dx, dy));
        return;
    }
    const double leak = s->kind == GI_LINKS ? s->coefficients[4 * s->width * s->height + pixel] : 0;
    add_entry(r, pixel, s->mass + s->scale * leak);
    for (int i = 0; i < 9; i++) {
        const int dx = i % 3 - 1;
        const int dy = i / 3 - 1;
        const double link = dx || dy ? s->scale * link_between(s, x, y, dx, dy) : 0;
        add_entry(r, pixel, link);
        if (s->reflects || is_inside(s, x + dx, y + dy))
            add_entry(r, pixel_at(s, x + dx, y + dy), -link);
    }
}

bool reference_is_fixed(const reference_system *system, int pixel)
{
    return system->kind == GI_CONDUCTION && signbit(system->coefficients[pixel]);
}

static bool has_colour(const reference_system *s, const reference_step *step, int pixel)
{
    const int x = pixel % s->width;
    const int y = pixel / s->width;
    if (step->colours <= 2)
        return step->colours == 0 || (x + y) % 2 == step->colour;
    const int side = (int)sqrt(step->colours);
    return y % side * side + x % side == step->colour;
}

static double at(const double *vector, int pixel)
{
    return vector ? vector[pixel] : 0;
}

/* (b - A x) / D at one pixel. */
static double correction(const reference_system *s, const reference_step *step, int pixel)
{
    row r;
    find_row(s, pixel, &r);
    double residual = at(step->b, pixel);
    double divisor = 0;
    for (int i = 0; i < r.count; i++) {
        residual -= r.values[i] * at(step->x, r.columns[i]);
        if (r.columns[i] == pixel || (step->divisor == GI_BY_BOUND && r.values[i] > 0))
            divisor += r.values[i];
    }
    if (step->divisor == GI_BY_ONE)
        return residual;
    return divisor > 0 ? residual / divisor : 0;
}

void reference_sweep(const reference_system *system, const reference_step *step, double *out)
{
    for (int pixel = 0; pixel < system->width * system->height; pixel++) {
        out[pixel] = step->keep * at(step->x, pixel) + step->carry * at(step->y, pixel);
        if (has_colour(system, step, pixel) && !reference_is_fixed(system, pixel))
            out[pixel] += step->step * correction(system, step, pixel);
    }
}

/* Each of the n rows ends with its right side. The diagonal serves as the pivot. */
static void eliminate(double *matrix, size_t n, double *x)
{
    for (size_t k = 0; k < n; k++) {
        const double *pivot = matrix + k * (n + 1);
        for (size_t i = k + 1; i < n; i++) {
            double *below = matrix + i * (n + 1);
            const double factor = below[k] / pivot[k];
            for (size_t j = k; factor != 0 && j <= n; j++)
                below[j] -= factor * pivot[j];
        }
    }
    for (size_t i = n; i-- > 0;) {
        const double *equation = matrix + i * (n + 1);
        x[i] = equation[n];
        for (size_t j = i + 1; j < n; j++)
            x[i] -= equation[j] * x[j];
        x[i] /= equation[i];
    }
}

static double mean_of(const double *vector, size_t n)
{
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += vector[i];
    return sum / (double)n;
}

bool reference_solve(const reference_system *system, bool is_singular, const double *b, double *x)
{
    const size_t n = (size_t)system->width * (size_t)system->height;
    double *matrix = calloc(n * (n + 1), sizeof *matrix);
    if (!matrix)
        return false;
    for (size_t pixel = 0; pixel < n; pixel++) {
        double *equation = matrix + pixel * (n + 1);
        if (reference_is_fixed(system, (int)pixel) || (is_singular && pixel == 0)) {
            equation[pixel] = 1;
            equation[n] = x[pixel];
            continue;
        }
        row r;
        find_row(system, (int)pixel, &r);
        for (int i = 0; i < r.count; i++)
            equation[r.columns[i]] += r.values[i];
        equation[n] = b[pixel];
    }
    const double wanted = mean_of(x, n);
    eliminate(matrix, n, x);
    free(matrix);
    const double shift = is_singular ? wanted - mean_of(x, n) : 0;
    for (size_t i = 0; i < n; i++)
        x[i] += shift;
    return true;
}

double reference_interpolation(int fine, int coarse, double ghost, int i, int j)
{
    const double place = (i + 0.5) * coarse / fine - 0.5;
    double weight = fmax(1 - fabs(place - j), 0);
    if (j == 0)
        weight += ghost * fmax(-place, 0);
    if (j == coarse - 1)
        weight += ghost * fmax(place - j, 0);
    return weight;
}
