/*
 * Reading a plane around a vector of pixels. Beyond the edge lie ghost pixels: the mirror image,
 * times a factor for each axis. That is 1 for no flux, 0 for a cold border, and negative on the
 * coarse grids of a cold border, whose pixels are larger than the distance to it.
 *
 * The host defines STORED, the type in memory, and CODES: the fixed-point code of 1, or 0 for
 * floats.
 */

#if CODES
#define DECODE(v) ((v) * ((real)1 / CODES))
#define ENCODE(v) PASTE(convert_, PASTE(STORED, WIDTH))(rint(clamp(v, -1.0f, 1.0f) * CODES))
#else
#define DECODE(v) (v)
#define ENCODE(v) (v)
#endif

typedef PASTE(STORED, WIDTH) stored_vector;

INLINE real ghost_factor(int i, int size, real ghost)
{
    if (i >= 0 && i < size)
        return 1;
    return i >= -size && i < 2 * size ? ghost : fabs(ghost); /* reflected twice, on a tiny grid */
}

/* Whether everything within the radius of the vector at (x, y) lies in the image. */
INLINE bool is_inner(grid g, int x, int y, int radius_x, int radius_y)
{
    return x >= radius_x && x + WIDTH + radius_x <= g.width && y >= radius_y &&
           y + radius_y < g.height;
}

INLINE vector lanes_from(const real *line)
{
#if WIDTH == 4
    return (vector)(line[0], line[1], line[2], line[3]);
#elif WIDTH == 8
    return (vector)(line[0], line[1], line[2], line[3], line[4], line[5], line[6], line[7]);
#else
    return (vector)(line[0], line[1], line[2], line[3], line[4], line[5], line[6], line[7], line[8],
                    line[9], line[10], line[11], line[12], line[13], line[14], line[15]);
#endif
}

/* A GPU loads a vector at once only if it knows it to be aligned, as there it always is. */
#if STRIPS
#define VECTOR_FROM LOAD
#else
#define VECTOR_FROM(type, at) (*(global const VECTOR(type) *)(at))
#endif

/* On a CPU the border's code is called: a copy at each use would take seconds to compile. */
#if STRIPS
#define AT_BORDER NOINLINE
#else
#define AT_BORDER INLINE
#endif

/*
 * Defines name(plane, g, ghost, x, y, inner, shifted), which sets shifted[radius + d] to the vector
 * at (x + d, y) for every d within the radius. `inner` promises that these lie in the image.
 */
#define DEFINE_ROW_READER(name, type, decode, radius)                                             \
    INLINE real name##_ghost(global const type *row, grid g, real ghost, int x)                   \
    {                                                                                             \
        return decode(row[mirror(x, g.width)]) * ghost_factor(x, g.width, ghost);                 \
    }                                                                                             \
                                                                                                  \
    AT_BORDER void name##_by_lanes(global const type *plane, grid g, real2 ghost, int x, int y,   \
                                   const bool inner, vector *shifted)                             \
    {                                                                                             \
        global const type *row = AT(plane, g, 0, inner ? y : mirror(y, g.height));                \
        vector middle;                                                                            \
        if (inner || (x >= 0 && x + WIDTH <= g.width)) {                                          \
            middle = decode(to_vector(VECTOR_FROM(type, row + x)));                               \
        } else {                                                                                  \
            real lanes[WIDTH];                                                                    \
            ROLLED_ON_CPU                                                                         \
            for (int i = 0; i < WIDTH; i++)                                                       \
                lanes[i] = name##_ghost(row, g, ghost.x, x + i);                                  \
            middle = lanes_from(lanes);                                                           \
        }                                                                                         \
        real line[WIDTH + 2 * (radius)];                                                          \
        UNROLL                                                                                    \
        for (int i = 0; i < WIDTH; i++)                                                           \
            line[(radius) + i] = LANE(const real, middle, i);                                     \
        ROLLED_ON_CPU                                                                             \
        for (int side = 0; side < 2 * (radius); side++) {                                         \
            const int i = side < (radius) ? side - (radius) : side - (radius) + WIDTH;            \
            line[(radius) + i] =                                                                  \
                inner ? decode(row[x + i]) : name##_ghost(row, g, ghost.x, x + i);                \
        }                                                                                         \
        UNROLL                                                                                    \
        for (int d = 0; d <= 2 * (radius); d++)                                                   \
            shifted[d] = lanes_from(line + d) * (inner ? 1 : ghost_factor(y, g.height, ghost.y)); \
    }                                                                                             \
                                                                                                  \
    INLINE void name(global const type *plane, grid g, real2 ghost, int x, int y,                 \
                     const bool inner, vector *shifted)                                           \
    {                                                                                             \
        if (!inner || !STRIPS) {                                                                  \
            name##_by_lanes(plane, g, ghost, x, y, inner && !STRIPS, shifted);                    \
            return;                                                                               \
        }                                                                                         \
        UNROLL                                                                                    \
        for (int d = -(radius); d <= (radius); d++)                                               \
            shifted[(radius) + d] = decode(to_vector(VECTOR_FROM(type, AT(plane, g, x + d, y)))); \
    }

#define AS_IS(v) (v)
