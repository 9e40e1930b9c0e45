/* As gi_oval. */
typedef struct {
    float x, y, r;
    float wide, skew;
} oval;

/* The distance from the centre to the outline, in the direction of a unit vector. */
INLINE float oval_radius(oval o, float2 u)
{
    return o.r * (1 + o.wide * (u.x * u.x - u.y * u.y) + o.skew * 2 * u.x * u.y);
}
