/* Choosing a device by "auto", "gpu", "cpu", an index or a name. */
#include "device/discover.h"

#include <stdlib.h>
#include <string.h>

static bool matches(const gi_candidate *candidate, const char *choice)
{
    if (strcasecmp(choice, "auto") == 0)
        return true;
    if (strcasecmp(choice, "gpu") == 0 || strcasecmp(choice, "cpu") == 0)
        return strcasecmp(choice, candidate->info.kind) == 0;
    if (choice[strspn(choice, "0123456789")] == '\0')
        return strtoull(choice, NULL, 10) == candidate->info.index;
    return strcasestr(candidate->name, choice) || strcasestr(candidate->platform, choice);
}

/* A card with its own memory, then an integrated GPU, then a CPU, then anything else. */
static int rank(const gi_candidate *candidate)
{
    if (candidate->type & CL_DEVICE_TYPE_GPU)
        return candidate->info.shares_memory ? 2 : 3;
    return candidate->type & CL_DEVICE_TYPE_CPU ? 1 : 0;
}

static bool better(const gi_candidate *a, const gi_candidate *b)
{
    if (!a->info.unusable != !b->info.unusable)
        return !a->info.unusable;
    if (rank(a) != rank(b))
        return rank(a) > rank(b);
    return a->info.compute_units > b->info.compute_units;
}

gpuimg_status gi_choose(const gpuimg_device_list *list, const char *choice, gi_candidate **chosen,
                        gpuimg_error *error)
{
    gi_candidate *best = NULL;
    for (size_t i = 0; i < list->count; i++) {
        gi_candidate *candidate = &list->candidates[i];
        if (matches(candidate, choice) && (!best || better(candidate, best)))
            best = candidate;
    }
    if (!best)
        return GI_FAIL(error, GPUIMG_ERROR_DEVICE,
                       "no device matches '%s'; 'gpuimg devices' lists them", choice);
    if (best->info.unusable)
        return GI_FAIL(error, GPUIMG_ERROR_DEVICE,
                       "cannot use %s: %s; 'gpuimg devices' lists the others", best->name,
                       best->info.unusable);
    *chosen = best;
    return GPUIMG_OK;
}
