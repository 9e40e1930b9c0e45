/* Ovals, which approximate ellipses, and fitting one robustly to points with outliers. */
#ifndef GI_IRIS_OVAL_H
#define GI_IRIS_OVAL_H

#include <stdbool.h>
#include <stddef.h>

/*
 * As in kernels/iris/oval.cl. At the angle t from the x axis, its distance from the centre is
 * r (1 + wide cos 2t + skew sin 2t): very nearly an ellipse, with the mean radius r.
 */
typedef struct gi_oval {
    float x, y, r;
    float wide, skew;
} gi_oval;

typedef struct gi_point {
    double x, y;
    double weight;
} gi_point;

typedef struct gi_radii {
    double minimum, maximum;
} gi_radii;

static inline bool gi_is_within(gi_radii radii, gi_oval oval)
{
    return oval.r >= radii.minimum && oval.r <= radii.maximum;
}

/* The distance from the centre to the outline, in the direction of a unit vector. */
double gi_oval_radius(gi_oval oval, double x, double y);

/* Whether the centres and the radii differ by less than `tolerance` times the larger radius. */
bool gi_ovals_agree(gi_oval a, gi_oval b, double tolerance);

/* How far a point lies outside the outline, along its ray from the centre. */
double gi_excess(gi_oval oval, gi_point point);

/* 1 for a point on the outline, falling to 0 at a distance of `tolerance` times the radius. */
double gi_closeness(gi_oval oval, gi_point point, double tolerance);

/* The weights are comparable to the sum of the points'. */
typedef struct gi_fit {
    double tolerance;
    gi_oval expected; /* decides where the points are too few or too one-sided to */
    double centre_weight, shape_weight;
} gi_fit;

/* Moves an oval to the points near it, by least squares that weigh each by its closeness. */
gi_oval gi_fit_oval(gi_oval oval, const gi_point *points, size_t count, const gi_fit *fit);

#endif
