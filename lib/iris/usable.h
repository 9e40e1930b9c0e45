/* The occlusion mask: the part of an iris that no lid, lash or glint hides. */
#ifndef GI_IRIS_USABLE_H
#define GI_IRIS_USABLE_H

#include "iris/lids.h"
#include "iris/rim.h"
#include "morph/filter.h"

typedef struct gi_usable {
    gi_eye eye;
    gpuimg_array *clear; /* a patch around the iris: 0 where a lash or a glint lies, else 1 */
    double fraction;     /* of the area between the two circles */
} gi_usable;

/* Lasts as long as the work that planned it. */
typedef struct gi_usable_plan {
    gi_curves lids;
    gi_filter dilation, erosion; /* which together close a lash */
    gi_filter rim;               /* widens each flaw */
} gi_usable_plan;

gpuimg_status gi_plan_usable(gi_work *work, gi_usable_plan *plan);

gpuimg_status gi_find_usable(gi_work *work, const gi_usable_plan *plan, const gi_pyramid *pyramid,
                             const gi_rim *pupil, const gi_outline *limbus, gi_usable *usable);

#endif
