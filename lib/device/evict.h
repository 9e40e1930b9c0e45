/* Keeps a cache within its size, by removing the entries that were used least recently. */
#ifndef GI_DEVICE_EVICT_H
#define GI_DEVICE_EVICT_H

#include <stdint.h>

/*
 * An entry is a file or a folder whose path below `dir` matches the shell pattern, and it was last
 * used when anything in it last changed. One that was used at or after `spared_ms` stays. Failures
 * are ignored: the next call will try again. Returns the bytes of the entries that remain.
 */
uint64_t gi_evict(const char *dir, const char *pattern, uint64_t limit, int64_t spared_ms);

/* Milliseconds since 1970, on the clock that dates files. */
int64_t gi_file_clock_ms(void);

#endif
