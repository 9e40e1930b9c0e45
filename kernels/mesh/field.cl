/*
 * Reading a field: one value for each point of a grid, whose slices lie one below the other.
 * The host defines SAMPLE and FORM. A complex field's value is its modulus.
 */
#define WIDTH 8
#include "parallel/cursor.cl"
#include "parallel/lanes.cl"

/* As gi_field_form in lib/mesh/field.h. */
#define REAL 0
#define INTERLEAVED 1
#define CARTESIAN 2
#define POLAR 3

/* As gi_grid in lib/mesh/field.h. */
typedef struct {
    int4 size;
    long stride, second_stride; /* from row to row, in SAMPLE and in floats */
} grid;

typedef struct {
    global const SAMPLE *samples;
    global const float *second; /* the imaginary parts or the phases, if they lie apart */
    grid g;
} field;

/* A kernel's first arguments, and the field that they make. */
#define FIELD_ARGUMENTS global const SAMPLE *samples, global const float *second, grid g
#define FIELD ((field){samples, second, g})

/* Without squaring either part, which could overflow or vanish. */
#define DEFINE_MODULUS(name, type)                                                       \
    INLINE type name(type a, type b)                                                     \
    {                                                                                    \
        const type large = fabs(a) > fabs(b) ? fabs(a) : fabs(b);                        \
        const type ratio = (fabs(a) > fabs(b) ? b : a) / large;                          \
        return fabs(a) == fabs(b) ? M_SQRT2_F * large : large * sqrt(1 + ratio * ratio); \
    }

DEFINE_MODULUS(modulus, float)
DEFINE_MODULUS(moduli, floats)

INLINE long row_of(grid g, int3 point)
{
    return (long)point.z * g.size.y + point.y;
}

INLINE long row_count(grid g)
{
    return (long)g.size.y * g.size.z;
}

/* The point of a cursor that walks all the grid's points. */
INLINE int3 point_at(grid g, cursor c)
{
    return (int3)(c.column, (uint)c.row % g.size.y, (uint)c.row / g.size.y);
}

/* Writes to a field that gi_field_like made: two floats for each point, if it is complex. */
INLINE void put_value(global float *samples, grid g, int3 point, float2 value)
{
    global float *row = samples + row_of(g, point) * g.stride;
    if (FORM == REAL)
        row[point.x] = value.x;
    else
        ((global float2 *)row)[point.x] = value;
}

/* The two numbers that are stored for a point. A real field's second is 0. */
INLINE float2 parts_in_row(field f, long row, int x)
{
    if (FORM == INTERLEAVED)
        return ((global const float2 *)(f.samples + row * f.g.stride))[x];
    return (float2)(f.samples[row * f.g.stride + x],
                    FORM == REAL ? 0 : f.second[row * f.g.second_stride + x]);
}

/* The complex value is what is interpolated, never its angle. */
INLINE float2 complex_at(field f, int3 point)
{
    const float2 parts = parts_in_row(f, row_of(f.g, point), point.x);
    return FORM == POLAR ? parts.x * (float2)(cos(parts.y), sin(parts.y)) : parts;
}

INLINE float value_in_row(field f, long row, int x)
{
    const float2 parts = parts_in_row(f, row, x);
    return FORM == REAL ? parts.x : FORM == POLAR ? fabs(parts.x) : modulus(parts.x, parts.y);
}

INLINE float value_at(field f, int3 point)
{
    return value_in_row(f, row_of(f.g, point), point.x);
}

/* Eight values of a row, from 8 * eighth on. Those beyond its end are anything. */
INLINE floats values_at(field f, long row, int eighth)
{
    global const VECTOR(SAMPLE) *samples = (global const void *)(f.samples + row * f.g.stride);
    if (FORM == INTERLEAVED) {
        const float16 pairs = ((global const float16 *)samples)[eighth];
        return moduli(pairs.even, pairs.odd);
    }
    const floats first = CONVERT(float, samples[eighth]);
    if (FORM == CARTESIAN)
        return moduli(first, ((global const floats *)(f.second + row * f.g.second_stride))[eighth]);
    return FORM == POLAR ? fabs(first) : first;
}

INLINE int eighths_in_row(grid g)
{
    return (g.size.x + 7) / 8;
}
