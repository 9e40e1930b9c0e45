/* A mesh's lists hold three numbers for each item. PoCL would call vload3 and vstore3. */

#define triple_at(type, list, item) \
    ((type)((list)[3 * (long)(item)], (list)[3 * (long)(item) + 1], (list)[3 * (long)(item) + 2]))

#define put_triple(list, item, triple)                                                 \
    ((list)[3 * (long)(item)] = (triple).x, (list)[3 * (long)(item) + 1] = (triple).y, \
     (list)[3 * (long)(item) + 2] = (triple).z)

/* The drivers' own dot, cross and normalize guard against ranges that never occur here. */
INLINE float inner(float3 a, float3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

INLINE float3 outer(float3 a, float3 b)
{
    return a.yzx * b.zxy - a.zxy * b.yzx;
}

INLINE float3 unit(float3 a)
{
    return a / sqrt(inner(a, a));
}

/* `a` with its largest part made 1 in size, or `otherwise` if it is zero or not finite. */
INLINE float3 max_normalised(float3 a, float3 otherwise)
{
    const float3 size = fabs(a);
    const float larger = size.x > size.y ? size.x : size.y;
    const float3 result = a / (larger > size.z ? larger : size.z);
    return inner(result, result) > 0.5f ? result : otherwise;
}
