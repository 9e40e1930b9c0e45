/*
 * Compiled programs on disk. An entry holds its whole key and a checksum, because a driver that is
 * given a stale or damaged binary may crash. Every failure here is just a miss.
 */
#ifndef GI_DEVICE_CACHE_H
#define GI_DEVICE_CACHE_H

#include <gpuimg/status.h>

#include <stddef.h>
#include <stdint.h>

/* The folder to use, as gpuimg_device_params describes it, or NULL for none. The caller frees it.
 */
char *gi_cache_dir(const char *chosen);

/* The bytes that a cache may take: $GPUIMG_CACHE_SIZE, or the default. */
gpuimg_status gi_cache_limit(uint64_t *limit, gpuimg_error *error);

/*
 * Returns the binary stored under `key` in `dir`, which may be NULL, or else in the system cache.
 * The caller frees it. Returns NULL if neither has it.
 */
unsigned char *gi_cache_load(const char *dir, const char *key, size_t *size);

void gi_cache_store(const char *dir, const char *key, const unsigned char *binary, size_t size);

/* Removes the entries that were loaded or stored longest ago, and no other files. Returns the bytes
 * that remain. */
uint64_t gi_cache_evict(const char *dir, uint64_t limit);

/* Makes the folders above `path`, for the user alone: what they hold is run as code. */
void gi_make_parents(char *path);

#endif
