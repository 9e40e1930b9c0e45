/*
 * The positions and the numbering of vertices, for both the surface and its caps.
 *
 * A cell's corners are numbered dx + 2 dy + 4 dz. Its corner 0 owns the seven edges to the others,
 * which take those corners' numbers, and is active if the surface crosses any of them. Vertices
 * are numbered by their owners, in the grid's order, then by their edges. The host defines CUBES
 * as 1 for marching cubes, in which only the three edges along the axes have vertices.
 */
#define EDGES_WITH_VERTICES (CUBES ? 0x16 : 0xfe)

/* As in lib/mesh/march.c. */
typedef struct {
    float4 origin, axes[3];
    float4 duals[3];   /* the gradients of the three indices, to a common factor */
    float sign, level; /* a point is inside if sign * value >= level */
    float margin;      /* the minimum fraction of an edge between a vertex and either end */
    uint colour;       /* red in the low byte */
} surface;

typedef struct {
    uint word;
    uchar bit;
    uchar edges;   /* a bit for each that has a vertex */
    uchar corners; /* a bit for each that is inside; none if the point has no cell */
    uchar unused;
    uint first_vertex, first_triangle;
} active_point;

/* The points of each row are taken 32 to a word. */
typedef struct {
    global const uint *bits;   /* which of a word's points are active */
    global const uint *firsts; /* how many are, in the words before it */
    global const uint4 *points;
} directory;

typedef struct {
    global float *positions, *normals;
    global uchar *colours;
    global uint *triangles;
} mesh;

/* For kernels that write: the directory, then the mesh, and where in it this surface begins. */
#define MESH_ARGUMENTS                                                                \
    global const uint *active, global const uint *firsts, global const uint4 *points, \
        global float *positions, global float *normals, global uchar *colours,        \
        global uint *triangles, uint first_vertex, uint first_triangle
#define DIRECTORY ((directory){active, firsts, points})
#define MESH ((mesh){positions, normals, colours, triangles})

INLINE int words_in_row(grid g)
{
    return (g.size.x + 31) / 32;
}

INLINE int3 offset_of(int corner)
{
    return (int3)(corner, corner >> 1, corner >> 2) & 1;
}

INLINE uint bits_below(uint bits, int bit)
{
    return popcount(bits & ((1u << bit) - 1));
}

/* A point is packed with shifts, since Mesa miscompiles a union of it and a vector. */
INLINE uint4 packed(active_point p)
{
    return (uint4)(p.word, p.bit | p.edges << 8 | p.corners << 16, p.first_vertex,
                   p.first_triangle);
}

INLINE active_point point_numbered(directory d, uint number)
{
    const uint4 p = d.points[number];
    return (active_point){p.x, (uchar)p.y, (uchar)(p.y >> 8), (uchar)(p.y >> 16), 0, p.z, p.w};
}

/* How many active points come before this one. */
INLINE uint number_of(directory d, grid g, int3 point)
{
    const long word = row_of(g, point) * words_in_row(g) + point.x / 32;
    return d.firsts[word] + bits_below(d.bits[word], point.x % 32);
}

INLINE uint vertex_on(active_point owner, int edge)
{
    return owner.first_vertex + bits_below(owner.edges, edge);
}

INLINE bool is_inside(surface s, float value)
{
    return s.sign * value >= s.level;
}

/* Values made safe to subtract from each other. They rise towards the inside. */
INLINE float4 heights_of(surface s, float4 values)
{
    const float4 below_infinity = values > FLT_MAX ? FLT_MAX : values;
    return 0.25f * s.sign * (below_infinity < -FLT_MAX ? -FLT_MAX : below_infinity);
}

/*
 * How far along an edge the surface crosses it. Keeping clear of both ends keeps the vertices
 * apart where the level equals a sample, so that no triangle collapses.
 */
INLINE float crossing(surface s, float from, float to)
{
    const float fraction = (0.25f * s.level - from) / (to - from);
    const float late_enough = s.margin > fraction ? s.margin : fraction;
    return fraction != fraction ? 0.5f : 1 - s.margin < late_enough ? 1 - s.margin : late_enough;
}

INLINE float3 combined(const float4 vectors[3], float3 weights)
{
    return weights.x * vectors[0].xyz + weights.y * vectors[1].xyz + weights.z * vectors[2].xyz;
}

INLINE float3 position_of(const surface *s, int3 point)
{
    return s->origin.xyz + combined(s->axes, convert_float3(point));
}

INLINE void put_vertex(mesh m, long vertex, float3 position, float3 normal, uint colour)
{
    put_triple(m.positions, vertex, position);
    put_triple(m.normals, vertex, normal);
    put_triple(m.colours, vertex, as_uchar4(colour));
}
