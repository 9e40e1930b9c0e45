#include "iris/oval.h"

#include "iris/equations.h"

#include <math.h>

enum {
    ROUNDS = 5,
};

/* A point as seen from the centre. */
typedef struct polar_point {
    double x, y;   /* a unit vector */
    double excess; /* of its distance over the outline's */
} polar_point;

double gi_oval_radius(gi_oval oval, double x, double y)
{
    return oval.r * (1 + oval.wide * (x * x - y * y) + oval.skew * 2 * x * y);
}

static polar_point polar_point_of(gi_oval oval, gi_point point)
{
    const double x = point.x - oval.x;
    const double y = point.y - oval.y;
    const double distance = sqrt(x * x + y * y) + 1e-12;
    const double scale = 1 / distance;
    return (polar_point){x * scale, y * scale,
                         distance - gi_oval_radius(oval, x * scale, y * scale)};
}

double gi_excess(gi_oval oval, gi_point point)
{
    return polar_point_of(oval, point).excess;
}

bool gi_ovals_agree(gi_oval a, gi_oval b, double tolerance)
{
    const double limit = tolerance * fmaxf(a.r, b.r);
    return fabsf(a.r - b.r) < limit &&
           (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) < limit * limit;
}

/* Tukey's biweight. */
static double biweight(double fraction_of_limit)
{
    const double rest = 1 - fraction_of_limit * fraction_of_limit;
    return rest > 0 ? rest * rest : 0;
}

double gi_closeness(gi_oval oval, gi_point point, double tolerance)
{
    return biweight(gi_excess(oval, point) / (tolerance * oval.r));
}

/* The unknowns are steps in x, y, r, and in r times `wide` and `skew`. */
static void add_point(gi_equations e, polar_point s, double weight)
{
    const double terms[] = {s.x, s.y, 1, s.x * s.x - s.y * s.y, 2 * s.x * s.y, s.excess};
    gi_add_equation(e, terms, weight);
}

static void add_expectations(gi_equations e, gi_oval oval, const gi_fit *fit,
                             double unseen_evidence)
{
    /* With hardly any point, this keeps the oval where it is. */
    const double damping = 0.002;
    const gi_oval to = fit->expected;
    const double weights[] = {fit->centre_weight, fit->centre_weight, 0, fit->shape_weight,
                              fit->shape_weight};
    const double steps[] = {to.x - oval.x, to.y - oval.y, 0, oval.r * (to.wide - oval.wide),
                            oval.r * (to.skew - oval.skew)};
    for (int i = 0; i < GI_UNKNOWNS; i++) {
        e[i][i] += unseen_evidence * weights[i] + damping;
        e[i][GI_UNKNOWNS] += unseen_evidence * weights[i] * steps[i];
    }
}

static gi_oval take_step(gi_equations e, gi_oval oval)
{
    float steps[GI_UNKNOWNS];
    gi_solve_equations(e, steps);
    return (gi_oval){oval.x + steps[0], oval.y + steps[1], oval.r + steps[2],
                     oval.wide + steps[3] / oval.r, oval.skew + steps[4] / oval.r};
}

/* The closer the points keep to one outline, the weaker the prior and the tighter the tolerance. */
gi_oval gi_fit_oval(gi_oval oval, const gi_point *points, size_t count, const gi_fit *fit)
{
    double doubt = 1;
    for (int round = 0; round < ROUNDS; round++) {
        gi_equations e = {0};
        add_expectations(e, oval, fit, doubt * doubt);
        const double scale = 1 / (fit->tolerance * oval.r);
        double squares = 0;
        double total = 1e-9;
        for (size_t i = 0; i < count; i++) {
            if (points[i].weight <= 0)
                continue;
            const polar_point s = polar_point_of(oval, points[i]);
            const double weight = points[i].weight * biweight(s.excess * scale / doubt);
            add_point(e, s, weight);
            squares += weight * s.excess * s.excess;
            total += weight;
        }
        oval = take_step(e, oval);
        doubt = fmin(fmax(7 * scale * sqrt(squares / total), 0.25), 1);
    }
    return oval;
}
