/* Connected components by flood fill. */
#ifndef TESTS_REFERENCE_LABEL_H
#define TESTS_REFERENCE_LABEL_H

#include <gpuimg/parallel.h>

/* Fills in `labels`, which starts as zeros, and `objects`, which has room. Returns their number. */
size_t reference_label(const gpuimg_image *mask, bool four_connected, const gpuimg_image *labels,
                       gpuimg_object *objects);

#endif
