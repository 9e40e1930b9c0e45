/* Square roots that are rounded correctly, and so are the same on every device. */
#include "parallel/grid.cl"

INLINE floats exact_root(floats square)
{
    floats root = sqrt(square);
#if !CLANG_VECTORS
    /* A step of Newton's method comes within one place, and Tuckerman's test decides that one. */
    floats better = fma(fma(-root, root, square), 0.5f / root, root);
    const floats below = AS(float, AS(int, better) - 1);
    const floats above = AS(float, AS(int, better) + 1);
    better = fma(better, below, -square) >= 0  ? below
             : fma(better, above, -square) < 0 ? above
                                               : better;
    root = square > 0 && square < INFINITY ? better : root;
#endif
    return root;
}
