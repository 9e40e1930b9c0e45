/*
 * PoCL's cache. That driver compiles into a folder, cannot work without one, and never removes
 * anything from it. gpuimg_claim_driver_cache gives it a folder that only gpuimg uses, and the
 * functions here tidy no other.
 */
#ifndef GI_DEVICE_POCL_H
#define GI_DEVICE_POCL_H

#include "device/discover.h"

bool gi_is_pocl(const gi_candidate *hardware);

/* Removes the empty file that PoCL leaves as it starts. */
void gi_pocl_sweep(void);

/*
 * PoCL reads a program's files again when it first launches a kernel. This spares all that are used
 * from now on, until the descriptor that it returns is closed. Returns -1 for another's folder.
 */
int gi_pocl_hold(void);

/* `hold` is from gi_pocl_hold. Returns the bytes that remain. */
uint64_t gi_pocl_evict(int hold, uint64_t limit);

/*
 * Fails, naming the folder, if it has no space for a compilation. The first is quick. The second
 * tries to write, and so finds quotas and limits too.
 */
gpuimg_status gi_pocl_check_space(gpuimg_error *error);
gpuimg_status gi_pocl_check_writing(gpuimg_error *error);

#endif
