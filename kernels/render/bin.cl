/*
 * Projects meshes onto the screen, and sorts their triangles into the tiles' bins: count, scan,
 * write.
 */
#include "device/prelude.cl"
#include "parallel/group.cl"
#include "render/buffers.cl"
#include "render/triples.cl"

DEFINE_GROUP_REDUCE(group_min, float, fmin)

/* As gi_kernel_camera in lib/render/camera.h. */
typedef struct {
    float4 target;
    float4 right, up, back;
    float4 scale, shift; /* from those three directions to a place */
} camera;

INLINE float3 seen(camera c, float3 direction)
{
    return (float3)(inner(direction, c.right.xyz), inner(direction, c.up.xyz),
                    inner(direction, c.back.xyz));
}

/* Each group writes the minima of its vertices' three coordinates, then of their negatives. */
KERNEL bound(global const float *positions, long count, camera c, global float *bounds)
{
    local float scratch[GROUP];
    float8 minimum = INFINITY;
    const span block = group_range(count, GROUP);
    for (long i = block.begin + get_local_id(0); i < block.end; i += GROUP) {
        const float3 p = seen(c, triple_at(float3, positions, i) - c.target.xyz);
        const float8 both = (float8)(p, -p, 0, 0);
        minimum = both < minimum ? both : minimum;
    }
    for (int k = 0; k < 6; k++) {
        const float all = group_min(((float *)&minimum)[k], scratch);
        if (get_local_id(0) == 0)
            bounds[6 * get_group_id(0) + k] = all;
    }
}

/* Takes `count` of a mesh's vertices from `first` on, and puts them `offset` further on in the
 * buffers.
 */
KERNEL project(global const float *positions, global const float *normals,
               global const uchar *colours, long first, long count, long offset, float opacity,
               camera c, global float4 *places, global uint4 *attributes)
{
    const span block = group_range(count, GROUP);
    for (long i = first + block.begin + get_local_id(0); i < first + block.end; i += GROUP) {
        const float3 p = seen(c, triple_at(float3, positions, i) - c.target.xyz);
        const float3 normal = seen(c, triple_at(float3, normals, i));
        const uint3 colour = triple_at(uint3, colours, i);
        places[offset + i] = (float4)(p * c.scale.xyz + c.shift.xyz, opacity);
        attributes[offset + i] =
            (uint4)(as_uint3(normal), colour.x | colour.y << 8 | colour.z << 16);
    }
}

INLINE int4 tiles_around(global const float4 *places, uint4 triangle, canvas c)
{
    const int4 box =
        pixels_around(corners_of(places, triangle), (int4)(0, 0, c.width - 1, c.height - 1));
    return box.x <= box.z && box.y <= box.w ? box / TILE : (int4)(0, 0, -1, -1);
}

/* The same for its triangles, each of which is counted in its bins. */
KERNEL count_bins(global const uint *indices, long first, long count, long offset,
                  uint vertex_offset, int is_flat, global const float4 *places, canvas c,
                  global uint4 *triangles, global uint *counts)
{
    const span block = group_range(count, GROUP);
    for (long i = first + block.begin + get_local_id(0); i < first + block.end; i += GROUP) {
        const uint4 triangle = (uint4)(triple_at(uint3, indices, i) + vertex_offset, is_flat);
        const int4 tiles = tiles_around(places, triangle, c);
        triangles[offset + i] = triangle;
        for (int y = tiles.y; y <= tiles.w; y++)
            for (int x = tiles.x; x <= tiles.z; x++)
                atomic_inc(&counts[y * c.tiles_across + x]);
    }
}

/* The order within a bin is left to chance, and the picture does not depend on it. */
KERNEL fill_bins(global const uint4 *triangles, long count, global const float4 *places, canvas c,
                 global uint *counts, global const uint *firsts, global uint *bins)
{
    const span block = group_range(count, GROUP);
    for (long i = block.begin + get_local_id(0); i < block.end; i += GROUP) {
        const int4 tiles = tiles_around(places, triangles[i], c);
        for (int y = tiles.y; y <= tiles.w; y++) {
            for (int x = tiles.x; x <= tiles.z; x++) {
                const int bin = y * c.tiles_across + x;
                bins[firsts[bin] + atomic_dec(&counts[bin]) - 1] = i;
            }
        }
    }
}
