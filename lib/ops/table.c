/* Every operation, in the order in which help lists them. */
#include "base/size.h"

#include <gpuimg/operation.h>

#define OPERATIONS(ROW) \
    ROW(blur)           \
    ROW(dilate)         \
    ROW(erode)          \
    ROW(open)           \
    ROW(close)          \
    ROW(gradient)       \
    ROW(tophat)         \
    ROW(blackhat)       \
    ROW(median)         \
    ROW(threshold)      \
    ROW(fill)           \
    ROW(reconstruct)    \
    ROW(distance)       \
    ROW(label)          \
    ROW(watershed)      \
    ROW(measure)        \
    ROW(kurtosis)       \
    ROW(iris_segment)   \
    ROW(pupil)          \
    ROW(denoise)        \
    ROW(heat)           \
    ROW(solve)          \
    ROW(domaincolor)    \
    ROW(calc)           \
    ROW(harmonics)      \
    ROW(project)        \
    ROW(isosurface)     \
    ROW(stats)

#define DECLARE(name) extern const gpuimg_operation gi_op_##name;
OPERATIONS(DECLARE)

const gpuimg_operation *gpuimg_operation_at(size_t index)
{
#define ADDRESS(name) &gi_op_##name,
    static const gpuimg_operation *const table[] = {OPERATIONS(ADDRESS)};
    return index < GI_COUNT(table) ? table[index] : NULL;
}
