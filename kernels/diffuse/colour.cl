/* A change of colour basis, in place. */
#include "device/prelude.cl"
#include "solve/plane.cl"

/* Each of the three rows holds the factors of the old channels, then a shift. */
KERNEL change_basis(global real *first, global real *second, global real *third, grid g, real8 row0,
                    real8 row1, real8 row2)
{
    FOR_EACH (column, y, g.stride / WIDTH, g.height) {
        const int x = column * WIDTH;
        const vector a = VECTOR_AT(first, g, x, y);
        const vector b = VECTOR_AT(second, g, x, y);
        const vector c = VECTOR_AT(third, g, x, y);
        VECTOR_AT(first, g, x, y) = within(row0.s0 * a + row0.s1 * b + row0.s2 * c + row0.s3, g, x);
        VECTOR_AT(second, g, x, y) =
            within(row1.s0 * a + row1.s1 * b + row1.s2 * c + row1.s3, g, x);
        VECTOR_AT(third, g, x, y) = within(row2.s0 * a + row2.s1 * b + row2.s2 * c + row2.s3, g, x);
    }
}
