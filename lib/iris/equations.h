/* Linear least squares in the five unknowns of an oval or an ellipse. */
#ifndef GI_IRIS_EQUATIONS_H
#define GI_IRIS_EQUATIONS_H

enum {
    GI_UNKNOWNS = 5,
};

/* The normal equations, with their right sides in the last column. Only the upper triangle is kept.
 */
typedef double gi_equations[GI_UNKNOWNS][GI_UNKNOWNS + 1];

/* `terms` holds the factor of each unknown, and then the right side. Rows start at an even column,
 * so that the compiler adds pairs. */
static inline void gi_add_equation(gi_equations e, const double terms[GI_UNKNOWNS + 1],
                                   double weight)
{
    for (int i = 0; i < GI_UNKNOWNS; i++)
        for (int k = i & ~1; k <= GI_UNKNOWNS; k++)
            e[i][k] += weight * terms[i] * terms[k];
}

/* The equations are positive definite, so no pivot need be chosen. They are overwritten. */
static inline void gi_solve_equations(gi_equations e, float solution[GI_UNKNOWNS])
{
    double inverses[GI_UNKNOWNS];
    for (int pivot = 0; pivot < GI_UNKNOWNS; pivot++) {
        inverses[pivot] = 1 / e[pivot][pivot];
        for (int i = pivot + 1; i < GI_UNKNOWNS; i++)
            for (int k = i; k <= GI_UNKNOWNS; k++)
                e[i][k] -= e[pivot][i] * inverses[pivot] * e[pivot][k];
    }
    for (int i = GI_UNKNOWNS - 1; i >= 0; i--) {
        const double value = e[i][GI_UNKNOWNS] * inverses[i];
        for (int k = 0; k < i; k++)
            e[k][GI_UNKNOWNS] -= e[k][i] * value;
        solution[i] = (float)value;
    }
}

#endif
